import { pointAt } from "../memory";
import { lerp, storeAsLanes, sub } from "../vector";
import { Leaf, Tree } from "./tree";

/** A leaf's four triangles as lanes: the sides ab and ac, and the query point p seen from a. */
@unmanaged export class LeafLanes {
  abX: v128; abY: v128; abZ: v128;
  acX: v128; acY: v128; acZ: v128;
  apX: v128; apY: v128; apZ: v128;
}

const LANES = memory.data(offsetof<LeafLanes>(), 16);

/** The result is overwritten by the next call. */
@inline export function loadLeaf(tree: Tree, leaf: Leaf, p: v128): LeafLanes {
  const now = tree.points;
  let a0 = pointAt(now, leaf.a0), a1 = pointAt(now, leaf.a1), a2 = pointAt(now, leaf.a2), a3 = pointAt(now, leaf.a3);
  let b0 = pointAt(now, leaf.b0), b1 = pointAt(now, leaf.b1), b2 = pointAt(now, leaf.b2), b3 = pointAt(now, leaf.b3);
  let c0 = pointAt(now, leaf.c0), c1 = pointAt(now, leaf.c1), c2 = pointAt(now, leaf.c2), c3 = pointAt(now, leaf.c3);
  const t = tree.rewind;
  if (t != 0) {
    const before = tree.pointsBefore;
    a0 = lerp(a0, pointAt(before, leaf.a0), t); a1 = lerp(a1, pointAt(before, leaf.a1), t);
    a2 = lerp(a2, pointAt(before, leaf.a2), t); a3 = lerp(a3, pointAt(before, leaf.a3), t);
    b0 = lerp(b0, pointAt(before, leaf.b0), t); b1 = lerp(b1, pointAt(before, leaf.b1), t);
    b2 = lerp(b2, pointAt(before, leaf.b2), t); b3 = lerp(b3, pointAt(before, leaf.b3), t);
    c0 = lerp(c0, pointAt(before, leaf.c0), t); c1 = lerp(c1, pointAt(before, leaf.c1), t);
    c2 = lerp(c2, pointAt(before, leaf.c2), t); c3 = lerp(c3, pointAt(before, leaf.c3), t);
  }
  storeAsLanes(LANES, sub(b0, a0), sub(b1, a1), sub(b2, a2), sub(b3, a3));
  storeAsLanes(LANES + 48, sub(c0, a0), sub(c1, a1), sub(c2, a2), sub(c3, a3));
  storeAsLanes(LANES + 96, sub(p, a0), sub(p, a1), sub(p, a2), sub(p, a3));
  return changetype<LeafLanes>(LANES);
}
