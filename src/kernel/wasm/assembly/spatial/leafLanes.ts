import { intAt, pointAt } from "../memory";
import { lane0, lane1, lane2, sub, xs, ys, zs } from "../vector";
import { Leaf, Tree } from "./tree";

/** A leaf's four triangles as lanes: the sides ab and ac, and the query point p seen from a. */
@unmanaged export class LeafLanes {
  abX: v128;
  abY: v128;
  abZ: v128;
  acX: v128;
  acY: v128;
  acZ: v128;
  apX: v128;
  apY: v128;
  apZ: v128;
}

const LANES = memory.data(offsetof<LeafLanes>(), 16);

/** The result is overwritten by the next call. */
@inline export function loadLeaf(tree: Tree, leaf: Leaf, p: v128): LeafLanes {
  gather(tree.points, changetype<usize>(leaf), p, LANES);
  return changetype<LeafLanes>(LANES);
}

/** One corner at a time, so that it all fits in the registers. */
function gather(points: usize, leaf: usize, p: v128, out: usize): void {
  const a0 = cornerAt(points, leaf, 0),
    a1 = cornerAt(points, leaf, 1),
    a2 = cornerAt(points, leaf, 2),
    a3 = cornerAt(points, leaf, 3);
  const x = xs(a0, a1, a2, a3),
    y = ys(a0, a1, a2, a3),
    z = zs(a0, a1, a2, a3);
  v128.store(out, sub(lane0(p), x), 96);
  v128.store(out, sub(lane1(p), y), 112);
  v128.store(out, sub(lane2(p), z), 128);
  storeSide(points, leaf + 16, x, y, z, out);
  storeSide(points, leaf + 32, x, y, z, out + 48);
}


@inline function storeSide(points: usize, ends: usize, x: v128, y: v128, z: v128, out: usize): void {
  const e0 = cornerAt(points, ends, 0),
    e1 = cornerAt(points, ends, 1),
    e2 = cornerAt(points, ends, 2),
    e3 = cornerAt(points, ends, 3);
  v128.store(out, sub(xs(e0, e1, e2, e3), x));
  v128.store(out, sub(ys(e0, e1, e2, e3), y), 16);
  v128.store(out, sub(zs(e0, e1, e2, e3), z), 32);
}


@inline function cornerAt(points: usize, corners: usize, lane: i32): v128 {
  return pointAt(points, intAt(corners, lane));
}
