// Many queries per call, since crossing from JavaScript costs as much as a short query.
import { HIT_DISTANCE, HIT_POINT, HIT_TRIANGLE, HIT_WEIGHTS, HIT_WORDS } from "../../layout";
import { pointAt, setFloat, setInt, setPoint } from "../memory";
import { length, scale, wOf } from "../vector";
import { findClosest, hitLeaf } from "./closest";
import { weighDiscs } from "./discs";
import { sortByCell } from "./order";
import { findAlongRay } from "./ray";
import { castTogether } from "./rayBatch";
import { hit, hitPoint, restoreHit, savedHit } from "./traversal";
import { Tree } from "./tree";

/** Fewer queries than this lie too far apart to share much of the tree. */
const FEWEST_SORTED = 256;
const MOST_SORTED = 1 << 18;

export function treeClosestPoints(tree: Tree, points: usize, count: i32, reach: f32, hits: usize): void {
  findAll(tree, points, count, reach, hits, false);
}

/** An export of its own, so that the code that fits discs is not in a page that has only cloth. */
export function treeClosestPointsWithDiscs(tree: Tree, points: usize, count: i32, reach: f32, hits: usize): void {
  findAll(tree, points, count, reach, hits, true);
}


@inline function findAll(tree: Tree, points: usize, count: i32, reach: f32, hits: usize, withDiscs: bool): void {
  // Taken in the order of space, each query finds its part of the tree in the cache, and the hit before it nearby.
  const sorted = heap.alloc(20 * min(count, MOST_SORTED));
  for (let start = 0, hint = -1; start < count; start += MOST_SORTED) {
    const size = min(count - start, MOST_SORTED);
    for (let i = 0; i < size; i++) setPoint(sorted, i, f32x4.replace_lane(pointAt(points, start + i), 3, <f32>i));
    if (size >= FEWEST_SORTED) sortByCell(sorted, sorted + 16 * size, size);
    for (let i = 0; i < size; i++) {
      const p = pointAt(sorted, i);
      if (withDiscs) weighDiscs(tree);
      if (findClosest(tree, f32x4.replace_lane(p, 3, 0), reach, hint)) hint = hitLeaf;
      hit().measure = sqrt(hit().measure);
      v128.store(recordOf(hits, start + <i32>wOf(p)), savedHit());
    }
  }
  heap.free(sorted);
  finishRecords(tree, points, count, hits);
}

/** One after another, as suits the few that reading a figure casts. A direction of no length misses. */
export function treeRaycasts(tree: Tree, origins: usize, directions: usize, count: i32, reach: f32, hits: usize): void {
  for (let i = 0; i < count; i++) {
    const direction = pointAt(directions, i),
      size = length(direction);
    findAlongRay(tree, pointAt(origins, i), scale(direction, 1 / size), size > 0 ? reach : -1);
    v128.store(recordOf(hits, i), savedHit());
  }
  finishRecords(tree, origins, count, hits);
}

/** Quicker on a large tree, and not in a page that has only cloth. */
export function treeRaycastsTogether(
  tree: Tree,
  origins: usize,
  directions: usize,
  count: i32,
  reach: f32,
  hits: usize,
): void {
  castTogether(tree, origins, directions, count, reach, 0, 0, hits, 4 * HIT_WORDS);
  finishRecords(tree, origins, count, hits);
}


@inline function recordOf(hits: usize, i: i32): usize {
  return hits + 4 * HIT_WORDS * i;
}

/** Each record holds a saved hit. In a loop of their own, the cache misses on one hit's corners overlap with the next one's. */
function finishRecords(tree: Tree, queries: usize, count: i32, hits: usize): void {
  for (let i = 0; i < count; i++) {
    const record = recordOf(hits, i);
    restoreHit(v128.load(record));
    const found = hit().triangle >= 0;
    setInt(record, HIT_TRIANGLE, hit().triangle);
    setFloat(record, HIT_DISTANCE, found ? hit().measure : Infinity);
    v128.store(record + 4 * HIT_POINT, found ? hitPoint(tree) : pointAt(queries, i));
    setFloat(record, HIT_WEIGHTS, found ? 1 - hit().v - hit().w : 0);
    setFloat(record, HIT_WEIGHTS + 1, found ? hit().v : 0);
    setFloat(record, HIT_WEIGHTS + 2, found ? hit().w : 0);
  }
}
