// Top-down build. Large ranges are cut where their cells' Morton codes part (Lauterbach et al. 2009), which needs one sort
// for all levels. Small ones are cut by count along their longest axis, so that leaves and nodes come out full.
import { allocate, create, floatAt, intAt, item, release, reserve, setInt, setPoint } from "../memory";
import { add, lower, upper } from "../vector";
import { FEW, sortAlongLongestAxis, sortByCell } from "./order";
import { allocateBoxes, Leaf, MAX_DEPTH, Tree, treeRefit } from "./tree";

/** The last levels are kept for halving by count, which bounds the depth and so the traversal stack. */
const MAX_SPATIAL_DEPTH = MAX_DEPTH - 14;

/** For each level, the five bounds of the four parts of the node being built. */
const CUTS = memory.data(20 * MAX_DEPTH, 4);

/** Twice the centre of each triangle's box. The fourth lane is the triangle's index, as a float. */
let centres: usize = 0;
let codes: usize = 0;
/** Where each leaf's triangles end among `centres`. */
let leafEnds: usize = 0;

export function treeCreate(points: usize, triangles: usize, triangleCount: i32): Tree {
  const tree = create<Tree>();
  tree.points = points;
  tree.triangles = triangles;
  tree.triangleCount = triangleCount;
  centres = heap.alloc(24 * triangleCount);
  codes = centres + 16 * triangleCount;
  leafEnds = codes + 4 * triangleCount;
  memory.fill(codes, 0, 4 * triangleCount);
  for (let t = 0; t < triangleCount; t++) {
    const a = tree.cornerOf(t, 0),
      b = tree.cornerOf(t, 1),
      c = tree.cornerOf(t, 2);
    setPoint(centres, t, f32x4.replace_lane(add(lower(a, lower(b, c)), upper(a, upper(b, c))), 3, <f32>t));
  }
  buildNode(tree, 0, triangleCount, 0);
  fillLeaves(tree);
  heap.free(centres);
  const roomy = tree.children;
  tree.children = allocate(16 * tree.nodeCount);
  memory.copy(tree.children, roomy, 16 * tree.nodeCount);
  release(roomy);
  tree.boxes = allocateBoxes(tree);
  treeRefit(tree);
  return tree;
}

function buildNode(tree: Tree, start: i32, end: i32, depth: i32): i32 {
  const node = tree.nodeCount++,
    cuts = CUTS + 20 * depth;
  tree.children = reserve(tree.children, 16 * tree.nodeCount);
  setInt(cuts, 0, start);
  setInt(cuts, 1, end);
  let parts = 1;
  for (; parts < 4; parts++) {
    const part = partToCut(cuts, parts, end - start);
    if (part < 0) break;
    const from = intAt(cuts, part),
      to = intAt(cuts, part + 1);
    for (let i = parts; i > part; i--) setInt(cuts, i + 1, intAt(cuts, i));
    setInt(cuts, part + 1, end - start <= FEW ? cutByCount(from, to) : cutBySpace(from, to, depth));
  }
  for (let part = 0; part < parts && end > start; part++) {
    const from = intAt(cuts, part),
      to = intAt(cuts, part + 1);
    const child = to - from > 4 ? buildNode(tree, from, to, depth + 1) : ~tree.leafCount++;
    if (child < 0) setInt(leafEnds, ~child, to);
    setInt(tree.children, 4 * node + part, child);
  }
  return node;
}

/** The largest part, or -1. Cutting a part that is one node of three or four leaves would only make two nodes of it. */
@inline function partToCut(cuts: usize, parts: i32, total: i32): i32 {
  let best = -1,
    largest = 4;
  for (let part = 0; part < parts; part++) {
    const size = intAt(cuts, part + 1) - intAt(cuts, part);
    if (size <= largest || (total > 16 && size > 8 && size <= 16)) continue;
    best = part;
    largest = size;
  }
  return best;
}

/** Reorders the range into two groups, and returns where the second starts. */
function cutByCount(start: i32, end: i32): i32 {
  const count = end - start,
    unit = count > 16 ? 4 : 2; // as a power of two: whole nodes of leaves, or whole leaves
  sortAlongLongestAxis(centres + 16 * start, count);
  return start + (((((count - 1) >> unit) + 1) >> 1) << unit);
}

function cutBySpace(start: i32, end: i32, depth: i32): i32 {
  const middle = (start + end) >> 1;
  if (depth > MAX_SPATIAL_DEPTH) return middle;
  if (intAt(codes, start) == intAt(codes, end - 1)) {
    // The range lies in one cell, or has not been sorted yet: it gets a grid of its own.
    if (end - start <= FEW) return cutByCount(start, end);
    sortByCell(centres + 16 * start, codes + 4 * start, end - start);
    if (intAt(codes, start) == intAt(codes, end - 1)) return middle;
  }
  const bit = 1 << (31 - clz(intAt(codes, start) ^ intAt(codes, end - 1)));
  let last = start; // of those without the bit
  for (let span = end - start; span > 1; span -= span >> 1)
    last += intAt(codes, last + (span >> 1)) & bit ? 0 : span >> 1;
  return last + 1;
}

function fillLeaves(tree: Tree): void {
  tree.leaves = allocate(tree.leafCount * offsetof<Leaf>());
  for (let index = 0, start = 0; index < tree.leafCount; start = intAt(leafEnds, index++)) {
    const leaf = changetype<usize>(item<Leaf>(tree.leaves, index));
    for (let lane = 0; lane < 4; lane++) {
      const triangle = <i32>floatAt(centres, 4 * min(start + lane, intAt(leafEnds, index) - 1) + 3);
      setInt(leaf, lane, intAt(tree.triangles, 3 * triangle));
      setInt(leaf, 4 + lane, intAt(tree.triangles, 3 * triangle + 1));
      setInt(leaf, 8 + lane, intAt(tree.triangles, 3 * triangle + 2));
      setInt(leaf, 12 + lane, triangle);
    }
  }
}
