import { CLOTH_PARAMETERS, resolveFabric, type SolverSettings } from "../../kernel/core.js";
import { toTuple } from "../vectors.js";
import type { ClothBehaviorOptions } from "./clothOptions.js";

const { max } = Math;

/** The height, in metres, of the figure that the default thickness suits. */
export const NOMINAL_HEIGHT = 1.7;
/** A flat face cuts into the curved body that it spans, so a coarse garment keeps this share of an edge clear. */
const CLEARANCE_PER_EDGE = 0.13;
/**
 * A mesh cannot show folds smaller than its edges, and crumples into spikes when it tries. So a garment's bending
 * length, the cube root of rigidity over weight, is at least this share of an edge.
 */
const BENDING_LENGTH_PER_EDGE = 0.4;
const EARTH_GRAVITY = 9.81;

/** The sizes, in metres, that a garment's defaults follow. */
export interface GarmentSize {
  height: number;
  edge: number;
}

/** The solver's settings for a Behavior's options. `size` is missing for cloth that no one wears. */
export function settingsOf(options: ClothBehaviorOptions, size: GarmentSize | undefined): SolverSettings {
  const given = options as Required<ClothBehaviorOptions>;
  const fabric = { ...resolveFabric(given.fabric) };
  let thickness = CLOTH_PARAMETERS.thickness.default!;
  if (size) {
    thickness = max((thickness * size.height) / NOMINAL_HEIGHT, CLEARANCE_PER_EDGE * size.edge);
    fabric.bendStiffness = max(fabric.bendStiffness, fabric.density * EARTH_GRAVITY * (BENDING_LENGTH_PER_EDGE * size.edge) ** 3);
  }
  return { ...given, fabric, thickness: given.thickness === "auto" ? thickness : given.thickness, gravity: toTuple(given.gravity), wind: toTuple(given.wind) };
}
