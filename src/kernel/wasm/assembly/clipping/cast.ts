import { FACING_ANY, FACING_COSINE } from "../../clippingLayout";
import { floatAt, pointAt, setFloat, setInt } from "../memory";
import { findAlongRay } from "../spatial/ray";
import { hit } from "../spatial/traversal";
import { Tree } from "../spatial/tree";
import { addScaled, dot, scale } from "../vector";
import { Layer } from "./layer";

/** Bounds the work on a ray that runs through ruffles or hair cards. */
export const MAX_SHEETS = 8;
/** A ray goes on from this share of its reach past a hit, so that it does not meet the same face again. */
export const STEP_PAST: f32 = 1e-3;

/** The distance to the next face between `from` and `reach`, which is left in `hit()`; or -1. */
@inline export function nextHit(tree: Tree, origin: v128, direction: v128, from: f32, reach: f32): f32 {
  return from < reach && findAlongRay(tree, addScaled(origin, direction, from), direction, reach - from)
    ? from + hit().measure
    : -1;
}

/**
 * From each point of `from` that `mask` does not give 0, casts a ray inward (`way` 1) or outward (-1) to the first face of
 * `onto` that has the wanted facing. Writes its distance (or infinity), its triangle, and the cosine between the normals.
 */
export function layerCast(
  from: Layer,
  onto: Layer,
  tree: Tree,
  mask: usize,
  way: f32,
  start: f32,
  reach: f32,
  facing: i32,
  distances: usize,
  triangles: usize,
  cosines: usize,
): void {
  for (let i = 0; i < from.count; i++) {
    setFloat(distances, i, Infinity);
    setInt(triangles, i, -1);
    setFloat(cosines, i, 0);
    const origin = pointAt(from.points, i),
      inward = pointAt(from.inward, i);
    if ((mask && floatAt(mask, i) == 0) || dot(inward, inward) < 0.5) continue;
    let t = start;
    for (let sheet = 0; sheet < MAX_SHEETS; sheet++, t += STEP_PAST * reach) {
      t = nextHit(tree, origin, scale(inward, way), t, reach);
      if (t < 0) break;
      const cosine = -dot(inward, onto.outwardOf(tree, hit().triangle));
      if (facing != FACING_ANY && cosine * <f32>facing < <f32>FACING_COSINE) continue;
      setFloat(distances, i, t);
      setInt(triangles, i, hit().triangle);
      setFloat(cosines, i, cosine);
      break;
    }
  }
}
