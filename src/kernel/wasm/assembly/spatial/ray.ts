import { item } from "../memory";
import { add, det, div, dots, lane0, lane1, lane2, leastLane, lower, mul, scale, splat, sub, upper, zero } from "../vector";
import { loadLeaf } from "./leafLanes";
import { childAt, hit, measureAt, pushChildren, pushRoot, recordLane } from "./traversal";
import { Boxes, Leaf, Tree } from "./tree";

/** Triangles overlap by this share of their size, so that rounding lets no ray slip between two of them. */
const OVERLAP: f32 = 1e-5;

/** Finds the first face, front or back, within `reach` along a unit direction, and leaves it in `hit()`. */
export function findAlongRay(tree: Tree, origin: v128, direction: v128, reach: f32): bool {
  hit().triangle = -1;
  hit().measure = reach;
  const inverse = div(splat(1), direction);
  for (let height = pushRoot(); height > 0; ) {
    if (measureAt(--height) > hit().measure) continue;
    const child = childAt(height);
    if (child < 0) {
      firstInLeaf(tree, item<Leaf>(tree.leaves, ~child), origin, direction);
      continue;
    }
    const box = item<Boxes>(tree.boxes, child);
    const backwards = i32x4.bitmask(inverse);
    // A ray in the plane of a box's side gives 0 × ∞ = NaN, which pmin and pmax drop as their second argument.
    let enter = upper(zero(), mul(sub(backwards & 1 ? box.maxX : box.minX, lane0(origin)), lane0(inverse)));
    enter = upper(enter, mul(sub(backwards & 2 ? box.maxY : box.minY, lane1(origin)), lane1(inverse)));
    enter = upper(enter, mul(sub(backwards & 4 ? box.maxZ : box.minZ, lane2(origin)), lane2(inverse)));
    let leave = lower(splat(hit().measure), mul(sub(backwards & 1 ? box.minX : box.maxX, lane0(origin)), lane0(inverse)));
    leave = lower(leave, mul(sub(backwards & 2 ? box.minY : box.maxY, lane1(origin)), lane1(inverse)));
    leave = lower(leave, mul(sub(backwards & 4 ? box.minZ : box.maxZ, lane2(origin)), lane2(inverse)));
    enter = scale(enter, 1 - OVERLAP);
    height = pushChildren(tree, child, enter, f32x4.le(enter, leave), height);
  }
  return hit().triangle >= 0;
}

/** Möller and Trumbore 1997, rearranged round the face normal. */
function firstInLeaf(tree: Tree, leaf: Leaf, origin: v128, direction: v128): void {
  const l = loadLeaf(tree, leaf, origin);
  const dX = lane0(direction), dY = lane1(direction), dZ = lane2(direction);
  // n = ab x ac, q = d x ap; t = -ap.n / d.n, v = q.ac / d.n, w = -q.ab / d.n
  const nX = det(l.abY, l.acZ, l.abZ, l.acY), nY = det(l.abZ, l.acX, l.abX, l.acZ), nZ = det(l.abX, l.acY, l.abY, l.acX);
  const qX = det(dY, l.apZ, dZ, l.apY), qY = det(dZ, l.apX, dX, l.apZ), qZ = det(dX, l.apY, dY, l.apX);
  const inverse = div(splat(1), dots(dX, dY, dZ, nX, nY, nZ));
  const t = f32x4.neg(mul(dots(l.apX, l.apY, l.apZ, nX, nY, nZ), inverse));
  const v = mul(dots(qX, qY, qZ, l.acX, l.acY, l.acZ), inverse);
  const w = f32x4.neg(mul(dots(qX, qY, qZ, l.abX, l.abY, l.abZ), inverse));
  const inside = v128.and(f32x4.ge(lower(v, w), splat(-OVERLAP)), f32x4.le(add(v, w), splat(1 + OVERLAP)));
  // The normal of three points in a line is rounding noise, and so is any hit worked out from it.
  const sides = mul(dots(l.abX, l.abY, l.abZ, l.abX, l.abY, l.abZ), dots(l.acX, l.acY, l.acZ, l.acX, l.acY, l.acZ));
  const hasArea = f32x4.gt(dots(nX, nY, nZ, nX, nY, nZ), scale(sides, 1e-12));
  const met = v128.and(v128.and(inside, hasArea), v128.and(f32x4.ge(t, zero()), f32x4.le(t, splat(hit().measure))));
  if (!v128.any_true(met)) return;
  const distances = v128.bitselect(f32x4.abs(t), splat(Infinity), met);
  recordLane(i32x4.bitmask(v128.and(met, f32x4.eq(distances, leastLane(distances)))), leaf.triangles, distances, v, w);
}
