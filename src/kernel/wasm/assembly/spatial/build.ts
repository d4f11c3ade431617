// Top-down build by the binned surface area heuristic (Wald 2007), on the longest axis only.
import { allocate, create, floatAt, intAt, item, pointAt, release, reserve, setFloat, setInt } from "../memory";
import { add, lower, mul, splat, sub, upper, xOf, yOf, zOf } from "../vector";
import { allocateBoxes, FAR, Leaf, Tree, treeRefit } from "./tree";

const BINS = 12;
/** Deeper than this, ranges are halved by count, which bounds the depth and so the traversal stack. */
const MAX_HEURISTIC_DEPTH = 24;

/** A triangle's box. The fourth lane of `min` is the triangle's index, as a float. */
@unmanaged class Item {
  min: v128;
  max: v128;
}

const BIN_BOXES = memory.data(BINS * 32, 16);
const BIN_COUNTS = memory.data(BINS * 4, 4);
const BIN_COSTS = memory.data(BINS * 4, 4);

export function treeCreate(points: usize, triangles: usize, triangleCount: i32): Tree {
  const tree = create<Tree>();
  tree.points = points;
  tree.triangles = triangles;
  tree.triangleCount = triangleCount;
  const items = allocate(triangleCount * offsetof<Item>());
  for (let t = 0; t < triangleCount; t++) {
    const a = tree.cornerOf(t, 0), b = tree.cornerOf(t, 1), c = tree.cornerOf(t, 2);
    item<Item>(items, t).min = f32x4.replace_lane(lower(a, lower(b, c)), 3, <f32>t);
    item<Item>(items, t).max = upper(a, upper(b, c));
  }
  buildNode(tree, items, 0, triangleCount, 0);
  release(items);
  tree.children = trimmed(tree.children, tree.nodeCount * 16);
  tree.leaves = trimmed(tree.leaves, tree.leafCount * offsetof<Leaf>());
  tree.boxes = allocateBoxes(tree);
  treeRefit(tree);
  return tree;
}

function trimmed(block: usize, bytes: usize): usize {
  const copy = allocate(bytes);
  memory.copy(copy, block, bytes);
  release(block);
  return copy;
}

function buildNode(tree: Tree, items: usize, start: i32, end: i32, depth: i32): i32 {
  const node = tree.nodeCount++;
  tree.children = reserve(tree.children, tree.nodeCount * 16);
  const middle = split(items, start, end, depth);
  const firstQuarter = split(items, start, middle, depth);
  const lastQuarter = split(items, middle, end, depth);
  buildChild(tree, 4 * node, items, start, firstQuarter, depth);
  buildChild(tree, 4 * node + 1, items, firstQuarter, middle, depth);
  buildChild(tree, 4 * node + 2, items, middle, lastQuarter, depth);
  buildChild(tree, 4 * node + 3, items, lastQuarter, end, depth);
  return node;
}

function buildChild(tree: Tree, slot: i32, items: usize, start: i32, end: i32, depth: i32): void {
  if (start == end) return;
  const child = end - start > 4 ? buildNode(tree, items, start, end, depth + 1) : ~buildLeaf(tree, items, start, end);
  setInt(tree.children, slot, child);
}

function buildLeaf(tree: Tree, items: usize, start: i32, end: i32): i32 {
  const index = tree.leafCount++;
  tree.leaves = reserve(tree.leaves, tree.leafCount * offsetof<Leaf>());
  const leaf = changetype<usize>(item<Leaf>(tree.leaves, index));
  for (let lane = 0; lane < 4; lane++) {
    const triangle = <i32>f32x4.extract_lane(item<Item>(items, min(start + lane, end - 1)).min, 3);
    for (let k = 0; k < 3; k++) setInt(leaf, 4 * k + lane, intAt(tree.triangles, 3 * triangle + k));
    setInt(leaf, 12 + lane, triangle);
  }
  return index;
}

/** Reorders the range into two groups and returns where the second starts; `end` if the range fits a leaf. */
function split(items: usize, start: i32, end: i32, depth: i32): i32 {
  if (end - start <= 4) return end;
  // Centres are kept doubled, as min + max.
  let low = splat(FAR), high = splat(-FAR);
  for (let i = start; i < end; i++) {
    const centre = add(item<Item>(items, i).min, item<Item>(items, i).max);
    low = lower(low, centre);
    high = upper(high, centre);
  }
  const size = sub(high, low);
  const axis = xOf(size) >= max(yOf(size), zOf(size)) ? 0 : yOf(size) >= zOf(size) ? 1 : 2;
  const origin = axis == 0 ? xOf(low) : axis == 1 ? yOf(low) : zOf(low);
  const extent = max(xOf(size), max(yOf(size), zOf(size)));
  if (extent < 1e-20 || depth > MAX_HEURISTIC_DEPTH) return (start + end) >> 1;
  const binsPerUnit = <f32>BINS * 0.9999 / extent;

  fillBins(items, start, end, axis, origin, binsPerUnit);
  const lastLeftBin = cheapestCut();
  let left = start, right = end - 1;
  while (left <= right) {
    const here = item<Item>(items, left);
    if (binOf(here, axis, origin, binsPerUnit) <= lastLeftBin) {
      left++;
      continue;
    }
    const there = item<Item>(items, right--);
    const hereMin = here.min, hereMax = here.max;
    here.min = there.min;
    here.max = there.max;
    there.min = hereMin;
    there.max = hereMax;
  }
  return left;
}

@inline function binOf(box: Item, axis: i32, origin: f32, binsPerUnit: f32): i32 {
  const address = changetype<usize>(box);
  return <i32>((floatAt(address, axis) + floatAt(address, 4 + axis) - origin) * binsPerUnit);
}

function fillBins(items: usize, start: i32, end: i32, axis: i32, origin: f32, binsPerUnit: f32): void {
  for (let bin = 0; bin < BINS; bin++) {
    item<Item>(BIN_BOXES, bin).min = splat(FAR);
    item<Item>(BIN_BOXES, bin).max = splat(-FAR);
    setInt(BIN_COUNTS, bin, 0);
  }
  for (let i = start; i < end; i++) {
    const box = item<Item>(items, i);
    const bin = binOf(box, axis, origin, binsPerUnit);
    const total = item<Item>(BIN_BOXES, bin);
    total.min = lower(total.min, box.min);
    total.max = upper(total.max, box.max);
    setInt(BIN_COUNTS, bin, intAt(BIN_COUNTS, bin) + 1);
  }
}

/** The last bin of the left side. The first and last bins are never empty, so neither is a side. */
function cheapestCut(): i32 {
  let low = splat(FAR), high = splat(-FAR), count = 0;
  for (let bin = BINS - 1; bin > 0; bin--) {
    low = lower(low, pointAt(BIN_BOXES, 2 * bin));
    high = upper(high, pointAt(BIN_BOXES, 2 * bin + 1));
    count += intAt(BIN_COUNTS, bin);
    setFloat(BIN_COSTS, bin, costOf(sub(high, low), count));
  }
  let best = 0, bestCost: f32 = Infinity;
  low = splat(FAR);
  high = splat(-FAR);
  count = 0;
  for (let bin = 0; bin < BINS - 1; bin++) {
    low = lower(low, pointAt(BIN_BOXES, 2 * bin));
    high = upper(high, pointAt(BIN_BOXES, 2 * bin + 1));
    count += intAt(BIN_COUNTS, bin);
    const cost = costOf(sub(high, low), count) + floatAt(BIN_COSTS, bin + 1);
    if (cost < bestCost) {
      best = bin;
      bestCost = cost;
    }
  }
  return best;
}

/** Surface area times the number of leaves that the triangles would fill. */
@inline function costOf(size: v128, count: i32): f32 {
  const faces = mul(size, v128.shuffle<f32>(size, size, 1, 2, 0, 3));
  return (xOf(faces) + yOf(faces) + zOf(faces)) * <f32>((count + 3) >> 2);
}
