import type { Scene } from "@babylonjs/core/scene.js";
import type { Panel } from "./panel.js";
import type { Studio } from "./studio.js";

export interface Stage {
  scene: Scene;
  studio: Studio;
  panel: Panel;
  /** Aborted when the sample is left. Pass it to addEventListener. */
  signal: AbortSignal;
  /** The file that the sample was opened with. */
  file?: File;
  /** Starts the sample again, in a new scene, with that file. */
  reopenWith(file: File): void;
}

/** One scene of the gallery. Add it to samples/index.ts. */
export interface Sample {
  /** Selects it in the URL: #id. */
  id: string;
  title: string;
  hint: string;
  /** The line that the sample is about. */
  code: string;
  create(stage: Stage): void | Promise<void>;
}
