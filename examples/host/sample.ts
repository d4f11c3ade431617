import type { Scene } from "@babylonjs/core/scene.js";
import type { Figure } from "babylon-drape";
import type { Model } from "../viewer/load.js";
import type { Panel } from "./panel.js";
import type { Studio } from "./studio.js";

export interface Stage {
  scene: Scene;
  studio: Studio;
  panel: Panel;
  /** Aborted when the sample is left. Pass it to addEventListener. */
  signal: AbortSignal;
  /** What the sample was opened with. It is in the scene already. */
  model?: Model;
  /** Opens files, as a drop does. */
  open(files: File[]): void;
  /** From now on, a garment that is dropped is loaded into this scene and given to `wear`. */
  takeGarments(figure: Figure, wear: (garments: Model) => Promise<void>): void;
  /** Makes a download wait for work that changes the scene. */
  beforeDownload(work: Promise<void>): void;
  /** Runs a search for clipping while the scene is in use. It is stopped if the user brings a fix of their own. */
  inBackground(search: (signal: AbortSignal) => Promise<void>): void;
}

/** One scene of the gallery. Add it to samples/index.ts, and name its file after its id, in camel case. */
export interface Sample {
  /** Selects it in the URL: #id. */
  id: string;
  title: string;
  hint: string;
  /** The lines that the sample is about. */
  code: string;
  /** Another file under examples/ to show after its own, if that is where the package is used. */
  moreSource?: string;
  /** Whether files dropped on the page open here, and not in "Your model". */
  opensFiles?: boolean;
  /** Whether any mesh with no rig that is opened is a garment. Otherwise it must be dropped on the figure. */
  wearsAnything?: boolean;
  /** Throws if it cannot show the model. The scene on show then stays. */
  checkModel?(model: Model): void;
  create(stage: Stage): void | Promise<void>;
}
