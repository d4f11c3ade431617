import { item } from "../memory";
import { add, clamp01, det, div, dots, lane0, lane1, lane2, leastLane, lerp, mul, splat, sub, TINY, upper, xOf, zero } from "../vector";
import { LeafLanes, loadLeaf } from "./leafLanes";
import { childAt, hit, measureAt, pushChildren, pushRoot, recordLane } from "./traversal";
import { Boxes, Leaf, Tree } from "./tree";

/** The leaf of the latest hit. Passed as a hint to a query nearby, it prunes most of the tree at once. */
export let hitLeaf: i32 = -1;

/** Finds the closest point within `reach` and leaves it in `hit()`. `hint` is a leaf to try first, or -1. */
export function findClosest(tree: Tree, p: v128, reach: f32, hint: i32): bool {
  hit().triangle = -1;
  hit().measure = reach * reach;
  if (hint >= 0) closestInLeaf(tree, hint, p);
  const px = lane0(p), py = lane1(p), pz = lane2(p);
  for (let height = pushRoot(); height > 0; ) {
    if (measureAt(--height) > hit().measure) continue;
    const child = childAt(height);
    if (child < 0) {
      if (~child != hint) closestInLeaf(tree, ~child, p);
      continue;
    }
    const now = item<Boxes>(tree.boxes, child);
    let minX = now.minX, minY = now.minY, minZ = now.minZ, maxX = now.maxX, maxY = now.maxY, maxZ = now.maxZ;
    const t = tree.rewind;
    if (t != 0) {
      const before = item<Boxes>(tree.boxesBefore, child);
      minX = lerp(minX, before.minX, t); minY = lerp(minY, before.minY, t); minZ = lerp(minZ, before.minZ, t);
      maxX = lerp(maxX, before.maxX, t); maxY = lerp(maxY, before.maxY, t); maxZ = lerp(maxZ, before.maxZ, t);
    }
    const x = outside(px, minX, maxX), y = outside(py, minY, maxY), z = outside(pz, minZ, maxZ);
    const squared = dots(x, y, z, x, y, z);
    height = pushChildren(tree, child, squared, f32x4.le(squared, splat(hit().measure)), height);
  }
  return hit().triangle >= 0;
}

/** The closest point of one leaf alone. */
@inline export function findClosestInLeaf(tree: Tree, p: v128, leaf: i32): bool {
  hit().triangle = -1;
  hit().measure = Infinity;
  closestInLeaf(tree, leaf, p);
  return hit().triangle >= 0;
}

@inline function outside(p: v128, min: v128, max: v128): v128 {
  return upper(upper(sub(min, p), sub(p, max)), zero());
}

/**
 * Takes the best of four candidates: the nearest point of each side, and the foot in the plane if it is inside.
 * Each is a point of the triangle, measured as such, so a needle or a collapsed triangle cannot give a wrong answer.
 */
function closestInLeaf(tree: Tree, index: i32, p: v128): void {
  const leaf = item<Leaf>(tree.leaves, index);
  const l = loadLeaf(tree, leaf, p);
  const tiny = splat(TINY), one = splat(1);

  let v = clamp01(div(dots(l.apX, l.apY, l.apZ, l.abX, l.abY, l.abZ), add(dots(l.abX, l.abY, l.abZ, l.abX, l.abY, l.abZ), tiny)));
  let w = zero();
  let best = squaredTo(l, v, w);

  const alongAc = clamp01(div(dots(l.apX, l.apY, l.apZ, l.acX, l.acY, l.acZ), add(dots(l.acX, l.acY, l.acZ, l.acX, l.acY, l.acZ), tiny)));
  let squared = squaredTo(l, zero(), alongAc);
  let better = f32x4.lt(squared, best);
  best = v128.bitselect(squared, best, better);
  v = v128.andnot(v, better);
  w = v128.and(alongAc, better);

  const bcX = sub(l.acX, l.abX), bcY = sub(l.acY, l.abY), bcZ = sub(l.acZ, l.abZ);
  const alongBc = clamp01(div(dots(sub(l.apX, l.abX), sub(l.apY, l.abY), sub(l.apZ, l.abZ), bcX, bcY, bcZ), add(dots(bcX, bcY, bcZ, bcX, bcY, bcZ), tiny)));
  squared = squaredTo(l, sub(one, alongBc), alongBc);
  better = f32x4.lt(squared, best);
  best = v128.bitselect(squared, best, better);
  v = v128.bitselect(sub(one, alongBc), v, better);
  w = v128.bitselect(alongBc, w, better);

  // n = ab x ac, q = n x ap; v = q.ac / n.n, w = -q.ab / n.n
  const nX = det(l.abY, l.acZ, l.abZ, l.acY), nY = det(l.abZ, l.acX, l.abX, l.acZ), nZ = det(l.abX, l.acY, l.abY, l.acX);
  const qX = det(nY, l.apZ, nZ, l.apY), qY = det(nZ, l.apX, nX, l.apZ), qZ = det(nX, l.apY, nY, l.apX);
  const inverse = div(one, add(dots(nX, nY, nZ, nX, nY, nZ), tiny));
  const footV = mul(dots(qX, qY, qZ, l.acX, l.acY, l.acZ), inverse);
  const footW = f32x4.neg(mul(dots(qX, qY, qZ, l.abX, l.abY, l.abZ), inverse));
  const inside = v128.and(v128.and(f32x4.gt(footV, zero()), f32x4.gt(footW, zero())), f32x4.lt(add(footV, footW), one));
  squared = squaredTo(l, footV, footW);
  better = v128.and(inside, f32x4.le(squared, best));
  best = v128.bitselect(squared, best, better);

  const nearest = leastLane(best);
  if (!(xOf(nearest) <= hit().measure)) return;
  recordLane(i32x4.bitmask(f32x4.eq(best, nearest)), leaf.triangles, best, v128.bitselect(footV, v, better), v128.bitselect(footW, w, better));
  hitLeaf = index;
}

/** |ap - v ab - w ac|² */
@inline function squaredTo(l: LeafLanes, v: v128, w: v128): v128 {
  const x = sub(l.apX, add(mul(v, l.abX), mul(w, l.acX)));
  const y = sub(l.apY, add(mul(v, l.abY), mul(w, l.acY)));
  const z = sub(l.apZ, add(mul(v, l.abZ), mul(w, l.acZ)));
  return dots(x, y, z, x, y, z);
}
