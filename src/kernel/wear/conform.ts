// Draws what was snug onto the body and lifts everything out of it, from broad moves down to fine ones.
// Only broad moves draw in, so cloth bridges hollows as it does in life, and does not take the print of each muscle.
import { vertexNormals } from "../mesh/measure.js";
import { dotAt } from "../mesh/polygons.js";
import type { Work } from "../work.js";
import type { BodySurface } from "./bodySurface.js";
import type { DeformationGraph } from "./deformationGraph.js";
import { Pokes } from "./pokes.js";
import type { Tailoring } from "./tailoring.js";

const { max, min } = Math;

/** The spacings of the deformation graphs. */
export const SPACINGS = [0.08, 0.04, 0.02, 0.01];
/** How much more a point under the surface counts than one that is too far over it. */
const PUSH = 12;

export interface Pass {
  level: number;
  pulls: boolean;
  /** What it lifts the garment off: the body under its points, under its faces too, or only where the body shows. */
  clears: "points" | "faces" | "visible";
}

const passes = (count: number, level: number, pulls: boolean, clears: Pass["clears"]): Pass[] =>
  Array.from({ length: count }, () => ({ level, pulls, clears }));

export const FITTING = [
  ...passes(3, 0, true, "points"),
  ...passes(4, 1, true, "points"),
  ...passes(2, 2, true, "points"),
];
export const CLEARING = [
  ...passes(2, 1, false, "faces"),
  ...passes(4, 2, false, "faces"),
  ...passes(3, 3, false, "faces"),
];

/** A morph only moves a garment that was clear already, so finer moves will do. */
export const RECLEARING = CLEARING.slice(4, -1);
/** On its own body, a turned hem or a lining that the artist left under the skin stays there. */
export const TOUCHING_UP = [...passes(2, 2, false, "visible"), ...passes(3, 3, false, "visible")];

export interface Fit {
  tailoring: Tailoring;
  graphs: DeformationGraph[];
  clearance: number;
  /** Per point: the height that it should have, and how much that matters, from 0 to 1. */
  gaps: Float32Array;
  snugness: Float32Array;
  /** Per point of the body. */
  layers: Uint8Array;
  /** Mends the faces that a pass has turned over, and with `creases` its lesser folds too. */
  unfold(points: Float32Array, creases: boolean): void;
}

export function* conform(points: Float32Array, body: BodySurface, fit: Fit, plan: Pass[]): Work<void> {
  const { tailoring, graphs, clearance, gaps, snugness, layers } = fit;
  const { cloth: triangles, isCloth, links } = tailoring;
  const demands = new Float32Array(4 * gaps.length);
  let finder: Pokes | undefined;
  for (const [done, { level, pulls, clears }] of plan.entries()) {
    const contacts = body.contactsOf(points, tailoring.regions, true);
    const { heights, normals, corners } = contacts;
    yield (done + 0.4) / plan.length;
    const lifts = heights.map((height, point) => (isCloth[point] && clears !== "visible" ? clearance - height : 0));
    if (clears !== "points")
      (finder ??= new Pokes(body, points)).lift(points, tailoring, clearance, clears === "visible", contacts, lifts);
    const facing = pulls ? vertexNormals(points, triangles) : normals;
    let isClear = !pulls;
    for (let point = 0; point < gaps.length; point++) {
      // Clothes under it take up some of the room that it had.
      const gap = max(clearance, gaps[point] - (layers[corners[3 * point]] ? 2 * clearance : 0));
      const pull = pulls && heights[point] < Infinity ? snugness[point] * dotAt(facing, point, normals, point) ** 2 : 0;
      const push =
        lifts[point] > 0 && dotAt(normals, point, normals, point) > 0
          ? PUSH * min(pulls ? 1 : 4, lifts[point] / (clearance + 1e-3) + 0.2)
          : 0;
      const demand =
        (pull && pull * (gap - heights[point])) + (push && push * (lifts[point] + (pulls ? 0 : 0.25 * clearance)));
      for (let k = 0; k < 3; k++) demands[4 * point + k] = demand * normals[3 * point + k];
      demands[4 * point + 3] = pull + push;
      isClear &&= !push || lifts[point] < 0.25 * clearance;
    }
    if (isClear) return;
    // What lies on a lining is lifted with it.
    for (let i = tailoring.edges.ends.length; !pulls && i < links.length; i += 2) {
      const [outer, under] = [4 * links[i], 4 * links[i + 1]];
      if (demands[under + 3] > demands[outer + 3]) demands.copyWithin(outer, under, under + 4);
    }
    graphs[level].move(points, demands, 0.25, pulls ? 0.01 : 0.1);
    fit.unfold(points, pulls || level < 2);
    yield (done + 1) / plan.length;
  }
}
