// The triangles that may reach into a box. It has a stack of its own, so other queries may run between its results.
import { intAt, item, setInt } from "../memory";
import { lane0, lane1, lane2 } from "../vector";
import { Boxes, Leaf, MAX_DEPTH, Tree } from "./tree";

/** Nodes, and ~index of triangles: three entries for each level, and the sixteen triangles of a node's leaves. */
const STACK = memory.data(4 * (3 * MAX_DEPTH + 20), 4);
let height = 0;

export function beginOverlap(): void {
  setInt(STACK, 0, 0);
  height = 1;
}

/** The next triangle of a leaf whose box meets this one; -1 after the last. */
export function nextOverlap(tree: Tree, min: v128, max: v128): i32 {
  while (height > 0) {
    const node = intAt(STACK, --height);
    if (node < 0) return ~node;
    const boxes = item<Boxes>(tree.boxes, node);
    const x = meets(boxes.minX, boxes.maxX, lane0(min), lane0(max));
    const y = meets(boxes.minY, boxes.maxY, lane1(min), lane1(max));
    const z = meets(boxes.minZ, boxes.maxZ, lane2(min), lane2(max));
    // Leaves go on top, so that their triangles are gone before the search goes deeper.
    for (let lanes = x & y & z; lanes; lanes &= lanes - 1) {
      const child = intAt(tree.children, 4 * node + ctz(lanes));
      if (child > 0) setInt(STACK, height++, child);
    }
    for (let lanes = x & y & z; lanes; lanes &= lanes - 1) {
      const child = intAt(tree.children, 4 * node + ctz(lanes));
      if (child < 0) pushTriangles(item<Leaf>(tree.leaves, ~child));
    }
  }
  return -1;
}


@inline function pushTriangles(leaf: Leaf): void {
  const triangles = changetype<usize>(leaf) + offsetof<Leaf>("triangles");
  for (let k = 0; k < 4; k++) {
    if (k == 0 || intAt(triangles, k) != intAt(triangles, k - 1)) setInt(STACK, height++, ~intAt(triangles, k));
  }
}


@inline function meets(low: v128, high: v128, min: v128, max: v128): i32 {
  return i32x4.bitmask(v128.and(f32x4.le(low, max), f32x4.ge(high, min)));
}
