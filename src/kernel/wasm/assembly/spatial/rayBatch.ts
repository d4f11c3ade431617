// One ray is a chain of loads that wait for each other, and the rays of a batch may have nothing in common. So several take
// turns, a step each, and their cache misses overlap.
import { intAt, item, pointAt, setInt } from "../memory";
import { length, scale, splat } from "../vector";
import { distancesToBoxes, firstInLeaf, startRay } from "./ray";
import { Walk, WALK_BYTES } from "./traversal";
import { Boxes, Leaf, Tree } from "./tree";

const WIDTH = 24;

const WALKS = memory.data(WIDTH * WALK_BYTES, 16);
/** Lists of walks: those with a ray, and those whose next step is a node, or a leaf. */
const BUSY = memory.data(4 * WIDTH, 4);
const AT_NODES = memory.data(4 * WIDTH, 4);
const AT_LEAVES = memory.data(4 * WIDTH, 4);
/** WebAssembly has no prefetch. A load whose value ends up here does as well. */
const SINK = memory.data(4, 4);


@inline function walkAt(list: usize, i: i32): Walk {
  return changetype<Walk>(intAt(list, i));
}

/**
 * Saves each ray's hit, `stride` bytes apart. A direction of no length misses. `behind` is as for `findAlongLine`; and
 * `facing` is 1 or -1 to pass through faces that point against or along a ray, or 0.
 */
export function castTogether(
  tree: Tree,
  origins: usize,
  directions: usize,
  count: i32,
  reach: f32,
  behind: f32,
  facing: f32,
  hits: usize,
  stride: i32,
): void {
  let busy = min(WIDTH, count),
    next = 0;
  for (let i = 0; i < busy; i++) {
    setInt(BUSY, i, <i32>WALKS + i * WALK_BYTES);
    walkAt(BUSY, i).floor = -behind;
    begin(walkAt(BUSY, i), origins, directions, next++, reach, facing);
  }
  while (busy > 0) {
    step(tree, busy);
    for (let i = busy - 1; i >= 0; i--) {
      const walk = walkAt(BUSY, i);
      if (walk.height > 0) continue;
      v128.store(hits + stride * walk.query, v128.load(changetype<usize>(walk)));
      if (next < count) begin(walk, origins, directions, next++, reach, facing);
      else setInt(BUSY, i, intAt(BUSY, --busy));
    }
  }
}

function begin(walk: Walk, origins: usize, directions: usize, query: i32, reach: f32, facing: f32): void {
  const direction = pointAt(directions, query),
    size = length(direction);
  startRay(walk, pointAt(origins, query), scale(direction, 1 / size), size > 0 ? reach : -1);
  walk.facing = scale(direction, facing);
  walk.height = 1;
  walk.query = query;
}

function step(tree: Tree, busy: i32): void {
  let nodes = 0,
    leaves = 0;
  for (let i = 0; i < busy; i++) {
    const walk = walkAt(BUSY, i),
      height = --walk.height;
    const child = (walk.child = walk.childAt(height)),
      isWanted = <i32>walk.isInReach(height);
    setInt(AT_NODES, nodes, changetype<i32>(walk));
    setInt(AT_LEAVES, leaves, changetype<i32>(walk));
    nodes += isWanted & ~(child >> 31);
    leaves += isWanted & (child >> 31);
  }
  prefetch(tree, nodes, leaves);
  for (let i = 0; i < nodes; i++) {
    const walk = walkAt(AT_NODES, i),
      node = walk.child,
      distances = distancesToBoxes(tree, walk, node);
    walk.height = walk.push(tree, node, distances, f32x4.le(distances, splat(walk.measure)), walk.height);
  }
  for (let i = 0; i < leaves; i++) firstInLeaf(tree, walkAt(AT_LEAVES, i), ~walkAt(AT_LEAVES, i).child);
}


@inline function prefetch(tree: Tree, nodes: i32, leaves: i32): void {
  let touched = 0;
  for (let i = 0; i < leaves; i++) {
    const leaf = item<Leaf>(tree.leaves, ~walkAt(AT_LEAVES, i).child);
    touched ^= leaf.a0 ^ leaf.c3;
  }
  for (let i = 0; i < nodes; i++) {
    const node = walkAt(AT_NODES, i).child,
      boxes = changetype<usize>(item<Boxes>(tree.boxes, node));
    touched ^= intAt(boxes, 0) ^ intAt(boxes, 12) ^ intAt(boxes, 23) ^ intAt(tree.children, 4 * node);
  }
  for (let i = 0; i < leaves; i++) {
    const leaf = item<Leaf>(tree.leaves, ~walkAt(AT_LEAVES, i).child),
      points = tree.points;
    touched ^= intAt(points, 4 * leaf.a0) ^ intAt(points, 4 * leaf.b0) ^ intAt(points, 4 * leaf.c0);
    touched ^= intAt(points, 4 * leaf.a3) ^ intAt(points, 4 * leaf.b3) ^ intAt(points, 4 * leaf.c3);
  }
  setInt(SINK, 0, touched);
}
