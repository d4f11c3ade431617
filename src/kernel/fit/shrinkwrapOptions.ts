import { DrapeError } from "../errors.js";
import type { Vec3 } from "../mesh/meshData.js";
import {
  checkOnePerVertex,
  checkOptions,
  choiceParameter,
  flagParameter,
  numberParameter,
  type ParameterTable,
  perVertexParameter,
  vectorParameter,
  withDefaults,
} from "../parameters.js";
import { MAX_LENGTH } from "../mesh/limits.js";

export interface ShrinkwrapOptions {
  method?: "nearestSurface" | "nearestVertex" | "project" | "targetNormal";
  snap?: "auto" | "onSurface" | "inside" | "outside" | "outsideSurface" | "aboveSurface";
  offset?: number;
  maxDistance?: number;
  weights?: number | ArrayLike<number>;
  direction?: Vec3;
  positive?: boolean;
  negative?: boolean;
  matchNormals?: boolean;
  smoothing?: number;
  clearFaces?: boolean;
}

export const SHRINKWRAP_PARAMETERS: ParameterTable<ShrinkwrapOptions> = {
  method: choiceParameter<Required<ShrinkwrapOptions>["method"]>({
    default: "nearestSurface",
    choices: ["nearestSurface", "nearestVertex", "project", "targetNormal"],
    help: "How a vertex finds its place on the target.",
  }),
  snap: choiceParameter<Required<ShrinkwrapOptions>["snap"]>({
    default: "auto",
    choices: ["auto", "onSurface", "inside", "outside", "outsideSurface", "aboveSurface"],
    help:
      "Which side of the target a vertex ends on, and whether one that is already clear moves. " +
      '"auto" is "outsideSurface", and lifts any face through which the target would show.',
  }),
  offset: numberParameter({
    default: 0,
    unit: "m",
    min: -MAX_LENGTH,
    max: MAX_LENGTH,
    help: "The gap left to the target.",
  }),
  maxDistance: numberParameter({
    default: undefined,
    unit: "m",
    min: 0,
    max: MAX_LENGTH,
    help: "A vertex with no place this near stays where it is. Left out, there is no limit.",
  }),
  weights: perVertexParameter({ default: 1, min: 0, max: 1, help: "How much of the way each vertex goes." }),
  direction: vectorParameter({
    default: undefined,
    max: MAX_LENGTH,
    help: "The line to project along. Left out, each vertex's normal.",
  }),
  positive: flagParameter({ default: true, help: "Project along the direction." }),
  negative: flagParameter({
    default: false,
    help: "Project against the direction. With both ways, the nearer hit wins.",
  }),
  matchNormals: flagParameter({
    default: false,
    help: "Pass over target faces that point against the vertex's normal.",
  }),
  smoothing: numberParameter({
    default: 0,
    min: 0,
    max: 100,
    whole: true,
    help: "Rounds of evening out the displacement. It keeps faces from bunching up, and keeps hems and seams in relief.",
  }),
  clearFaces: flagParameter({ default: false, help: "Keep whole faces clear of the target, not only vertices." }),
};

/** The options with their defaults. `maxDistance` and `direction` may still be undefined. */
export function resolveShrinkwrapOptions(
  options: ShrinkwrapOptions,
  vertexCount: number,
  subject = "shrinkwrap",
): Required<ShrinkwrapOptions> {
  checkOptions(SHRINKWRAP_PARAMETERS, options, subject);
  checkOnePerVertex(options.weights, vertexCount, subject, "weights");
  const settings = withDefaults(SHRINKWRAP_PARAMETERS, options);
  if (settings.method !== "project") return settings;
  if (!settings.positive && !settings.negative) {
    throw new DrapeError(
      "INVALID_OPTION",
      `${subject}: positive and negative are both false, so nothing could hit. Set one to true.`,
    );
  }
  if (settings.direction?.every((component) => component === 0)) {
    throw new DrapeError(
      "INVALID_OPTION",
      `${subject}: direction is [0, 0, 0]. Give it a length, or leave it out to use the normals.`,
    );
  }
  return settings;
}
