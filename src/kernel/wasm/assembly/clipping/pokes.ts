// What a viewer would see of one layer through a garment, in one pose: faces in the open, with the garment just behind them.
import { floatAt, intAt, item, pointAt, setFloat, setPoint } from "../memory";
import { findAlongRay } from "../spatial/ray";
import { hit } from "../spatial/traversal";
import { FAR, Tree } from "../spatial/tree";
import { addScaled, cross, dot, least, length, most, normalize, sub } from "../vector";
import { addTo } from "./exposure";
import { gradientOf, Layer, Sample } from "./layer";

/** Surfaces at a wider angle than this merely meet. */
const LEAST_COSINE: f32 = 0.4;
const MOST_SAMPLES: f32 = 64;
/** Steps of a sequence that fills the unit square evenly (Roberts 2018). */
const STEP_U: f32 = 0.7548777;
const STEP_V: f32 = 0.5698403;

/**
 * Looks at the faces of `inner` that have a corner in `mask`, or at all if it is 0, in places about `size` apart. Per point of
 * `inner`, it adds to `areas` what shows, and raises `depths` to how far through that is, up to `reach`. If `lifts` is not 0, it
 * has a vector per point of the garment, in its own space, and gets added to it what would cover those places; at rest, to the last.
 * It is not lifted for what is further than `slide` from it at rest.
 * With `seesThrough`, only the garment close over a place hides it, and a lining counts like any face.
 */
export function layerPokes(
  inner: Layer,
  innerTree: Tree,
  garment: Layer,
  garmentTree: Tree,
  mask: usize,
  size: f32,
  reach: f32,
  clearance: f32,
  slide: f32,
  isAtRest: bool,
  seesThrough: bool,
  areas: usize,
  depths: usize,
  lifts: usize,
): void {
  let startU: f32 = 0,
    startV: f32 = 0;
  for (let face = 0, corners = innerTree.triangles; face < innerTree.triangleCount; face++) {
    const a = intAt(corners, 3 * face),
      b = intAt(corners, 3 * face + 1),
      c = intAt(corners, 3 * face + 2);
    // Each face has places of its own, the same with or without a mask.
    startU += STEP_V - floor(startU + STEP_V);
    startV += STEP_U - floor(startV + STEP_U);
    if (mask && !isMasked(mask, innerTree, face)) continue;
    const corner = pointAt(inner.points, a),
      ab = sub(pointAt(inner.points, b), corner),
      ac = sub(pointAt(inner.points, c), corner);
    const area = length(cross(ab, ac)) / 2,
      up = inner.outwardOf(innerTree, face);
    if (!(dot(up, up) > 0.5)) continue;
    const count = ceil(least(MOST_SAMPLES, area / (size * size)));
    let u = startU,
      v = startV;
    for (let sample: f32 = 0; sample < count; sample++) {
      const toB: f32 = u + v > 1 ? 1 - u : u,
        toC: f32 = u + v > 1 ? 1 - v : v;
      const place = addScaled(addScaled(corner, ab, toB), ac, toC);
      u += STEP_U - floor(u + STEP_U);
      v += STEP_V - floor(v + STEP_V);
      if (!findAlongRay(garmentTree, place, f32x4.neg(up), reach)) continue;
      const under = hit().triangle,
        outward = garment.outwardOf(garmentTree, under);
      const agreement = dot(up, outward),
        cosine = seesThrough ? abs(agreement) : agreement;
      const through = hit().measure * cosine,
        underB = hit().v,
        underC = hit().w;
      if (cosine < LEAST_COSINE || findAlongRay(garmentTree, place, up, seesThrough ? 2 * reach : FAR)) continue;
      if (!seesThrough && findAlongRay(innerTree, addScaled(place, up, size / 100), up, FAR)) continue;
      // A knee against the chest is not the coat's to cover.
      const apart = length(sub(pointAt(inner.home, a), pointAt(garment.home, intAt(garmentTree.triangles, 3 * under))));
      for (let k = 0; k < 3; k++) {
        const point = intAt(corners, 3 * face + k);
        addTo(areas, point, area / count / 3);
        setFloat(depths, point, most(floatAt(depths, point), through));
        // A far corner of a long face would move much cloth to little effect.
        const share = least(1, 3 * (k == 0 ? <f32>1 - underB - underC : k == 1 ? underB : underC));
        if (lifts && apart < slide)
          lift(garment, lifts, intAt(garmentTree.triangles, 3 * under + k), outward, share * (through + clearance));
      }
    }
  }
  if (lifts && isAtRest) liftBuried(inner, innerTree, garment, mask, reach, clearance, lifts);
}

/** The places above miss the very deepest, which is often on an edge of the garment: the edge of a hem, or a crease. */
function liftBuried(
  inner: Layer,
  tree: Tree,
  garment: Layer,
  mask: usize,
  reach: f32,
  clearance: f32,
  lifts: usize,
): void {
  for (let i = 0; i < garment.sampleCount; i++) {
    const sample = item<Sample>(garment.samples, i),
      up = f32x4.neg(normalize(sample.of(garment.inward)));
    if (!(dot(up, up) > 0.5) || !findAlongRay(tree, sample.of(garment.points), up, reach)) continue;
    const face = hit().triangle,
      distance = hit().measure + clearance;
    if (dot(up, inner.outwardOf(tree, face)) < LEAST_COSINE || !isMasked(mask, tree, face)) continue;
    lift(garment, lifts, sample.a, up, distance);
    lift(garment, lifts, sample.b, up, distance);
  }
}


@inline function isMasked(mask: usize, tree: Tree, face: i32): bool {
  const corners = tree.triangles + 12 * face;
  return floatAt(mask, intAt(corners, 0)) + floatAt(mask, intAt(corners, 1)) + floatAt(mask, intAt(corners, 2)) > 0;
}

/** Adds the least to a point's lift that takes it `distance` along `outward`. In another pose, that is another way of its own. */
function lift(garment: Layer, lifts: usize, index: i32, outward: v128, distance: f32): void {
  const gradient = gradientOf(garment, index, outward),
    now = pointAt(lifts, index);
  const short = distance - dot(gradient, now),
    steepness = dot(gradient, gradient);
  if (short > 0 && steepness > 0) setPoint(lifts, index, addScaled(now, gradient, short / steepness));
}
