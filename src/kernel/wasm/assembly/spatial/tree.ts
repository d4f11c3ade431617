// A four-wide bounding volume hierarchy over triangles: one SIMD test covers a node's four boxes or a leaf's four
// triangles.
import { allocate, intAt, item, pointAt, release } from "../memory";
import { lower, splat, storeAsLanes, upper, ws, xs, ys, zs } from "../vector";
import { fitSlabs } from "./slabs";

/** Far enough to miss every query, and small enough that blending two of them stays finite. */
export const FAR: f32 = 1e18;

/** No node lies deeper. */
export const MAX_DEPTH = 40;

/** The boxes of a node's four children, as lanes. An unused lane is inside out. */
@unmanaged export class Boxes {
  minX: v128;
  minY: v128;
  minZ: v128;
  maxX: v128;
  maxY: v128;
  maxZ: v128;
}

/** A leaf with fewer than four triangles repeats its last one. */
@unmanaged export class Leaf {
  a0: i32;
  a1: i32;
  a2: i32;
  a3: i32;
  b0: i32;
  b1: i32;
  b2: i32;
  b3: i32;
  c0: i32;
  c1: i32;
  c2: i32;
  c3: i32;
  triangles: v128;
}


@unmanaged export class Tree {
  /** The box round everything, as of the last refit. */
  min: v128;
  max: v128;
  /** Borrowed: a v128 per point, and three point indices per triangle. */
  points: usize;
  triangles: usize;
  triangleCount: i32;
  /** Four per node: a node's index, ~index for a leaf, 0 for none. Children come after their parents. */
  children: usize;
  boxes: usize;
  nodeCount: i32;
  leaves: usize;
  leafCount: i32;
  /** See discs.ts: room for them or 0, whether they fit the points, and how many leaves they would have spared queries since. */
  discs: usize;
  hasDiscs: bool;
  spareLeaves: i32;
  /** See slabs.ts: three for each node, or 0. */
  slabs: usize;


  @inline pointOf(index: i32): v128 {
    return pointAt(this.points, index);
  }


  @inline cornerOf(triangle: i32, k: i32): v128 {
    return this.pointOf(intAt(this.triangles, 3 * triangle + k));
  }
}

export function allocateBoxes(tree: Tree): usize {
  return allocate(tree.nodeCount * offsetof<Boxes>());
}

export function treeDestroy(tree: Tree): void {
  release(tree.children);
  release(tree.boxes);
  release(tree.leaves);
  release(tree.discs);
  release(tree.slabs);
  release(changetype<usize>(tree));
}

/** Fits the boxes to `tree.points`, keeping the hierarchy. */
export function treeRefit(tree: Tree): void {
  const points = tree.points;
  const corners = memory.data(128, 16);
  for (let node = tree.nodeCount - 1; node >= 0; node--) {
    for (let lane = 0; lane < 4; lane++) {
      const child = intAt(tree.children, 4 * node + lane);
      let min = splat(FAR),
        max = splat(-FAR);
      if (child < 0) {
        const leaf = changetype<usize>(item<Leaf>(tree.leaves, ~child));
        for (let k = 0; k < 4; k++) {
          const a = pointAt(points, intAt(leaf, k)),
            b = pointAt(points, intAt(leaf, 4 + k)),
            c = pointAt(points, intAt(leaf, 8 + k));
          min = lower(min, lower(a, lower(b, c)));
          max = upper(max, upper(a, upper(b, c)));
        }
      } else if (child > 0) {
        min = minOf(item<Boxes>(tree.boxes, child));
        max = maxOf(item<Boxes>(tree.boxes, child));
      }
      v128.store(corners + 16 * lane, min);
      v128.store(corners + 16 * lane, max, 64);
    }
    const boxes = changetype<usize>(item<Boxes>(tree.boxes, node));
    storeAsLanes(boxes, pointAt(corners, 0), pointAt(corners, 1), pointAt(corners, 2), pointAt(corners, 3));
    storeAsLanes(boxes + 48, pointAt(corners, 4), pointAt(corners, 5), pointAt(corners, 6), pointAt(corners, 7));
  }
  if (tree.slabs) fitSlabs(tree);
  tree.hasDiscs = false;
  tree.spareLeaves = 0;
  tree.min = minOf(item<Boxes>(tree.boxes, 0));
  tree.max = maxOf(item<Boxes>(tree.boxes, 0));
}


@inline function minOf(boxes: Boxes): v128 {
  const x = boxes.minX,
    y = boxes.minY,
    z = boxes.minZ,
    w = splat(0);
  return lower(lower(xs(x, y, z, w), ys(x, y, z, w)), lower(zs(x, y, z, w), ws(x, y, z, w)));
}


@inline function maxOf(boxes: Boxes): v128 {
  const x = boxes.maxX,
    y = boxes.maxY,
    z = boxes.maxZ,
    w = splat(0);
  return upper(upper(xs(x, y, z, w), ys(x, y, z, w)), upper(zs(x, y, z, w), ws(x, y, z, w)));
}
