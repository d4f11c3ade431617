import type { Scene } from "@babylonjs/core/scene.js";
import type { Panel } from "./panel.js";
import type { Studio } from "./studio.js";

export interface Stage {
  scene: Scene;
  studio: Studio;
  panel: Panel;
  /** Aborted when the sample is left. Pass it to addEventListener. */
  signal: AbortSignal;
  /** Those that the sample was opened with. */
  files: readonly File[];
  /** Starts the sample again, in a new scene, with these. */
  reopenWith(files: File[]): void;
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
  create(stage: Stage): void | Promise<void>;
}
