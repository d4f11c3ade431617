import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { choiceParameter, flagParameter, type Parameter, type ParameterTable } from "../../kernel/core.js";
import { isNode } from "../mesh/findMeshes.js";
import type { SliceOptions } from "../scene/runInSlices.js";

/** "bind": skeletons are taken as they stand in their bind pose. "current": meshes are taken as they are drawn. */
export type FitPose = "auto" | "bind" | "current";

export function nodeParameter(help: string): Parameter<TransformNode | undefined> {
  return { default: undefined, help, expects: "a mesh, or the parent of a mesh's primitives", accepts: isNode };
}

export const POSE_PARAMETER = choiceParameter<FitPose>({
  default: "auto",
  choices: ["auto", "bind", "current"],
  help: 'The pose to fit in. "auto" is the bind pose if one figure moves both meshes, and otherwise the current one.',
});

export const SLICE_PARAMETERS: ParameterTable<SliceOptions> = {
  onProgress: {
    default: undefined,
    help: "Called as the work goes on, with the share done.",
    expects: "a function",
    accepts: (value) => typeof value === "function",
  },
  signal: {
    default: undefined,
    help: "Aborts the work, and leaves the mesh as it was.",
    expects: "an AbortSignal",
    accepts: (value) =>
      typeof (value as AbortSignal | null)?.aborted === "boolean" && "addEventListener" in (value as object),
  },
};

/** How a fit is computed. None of these changes its result. */
export interface FitRunOptions extends SliceOptions {
  worker?: boolean;
}

export const FIT_RUN_PARAMETERS: ParameterTable<FitRunOptions> = {
  worker: flagParameter({
    default: false,
    help: "Search on a worker, or in the page if none can start. The result is the same.",
  }),
  ...SLICE_PARAMETERS,
};
