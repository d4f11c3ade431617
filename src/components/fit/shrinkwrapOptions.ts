import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import {
  flagParameter,
  type ParameterTable,
  SHRINKWRAP_PARAMETERS,
  type ShrinkwrapOptions,
} from "../../kernel/core.js";
import { orVector3, type VectorLike } from "../scene/vectors.js";
import { FIT_RUN_PARAMETERS, type FitPose, type FitRunOptions, nodeParameter, POSE_PARAMETER } from "./fitOptions.js";

/** {@link SHRINKWRAP_BEHAVIOR_PARAMETERS} gives units, ranges and defaults. Lengths and `direction` are the world's. */
export interface ShrinkwrapBehaviorOptions extends Omit<ShrinkwrapOptions, "direction">, FitRunOptions {
  target?: TransformNode;
  direction?: VectorLike;
  live?: boolean;
  pose?: FitPose;
}

export const SHRINKWRAP_BEHAVIOR_PARAMETERS: ParameterTable<ShrinkwrapBehaviorOptions> = {
  target: nodeParameter("The mesh to wrap onto."),
  ...SHRINKWRAP_PARAMETERS,
  direction: orVector3(SHRINKWRAP_PARAMETERS.direction),
  live: flagParameter({
    default: false,
    help: "Wrap again, in the current pose, in each frame in which either mesh has changed.",
  }),
  pose: POSE_PARAMETER,
  ...FIT_RUN_PARAMETERS,
};
