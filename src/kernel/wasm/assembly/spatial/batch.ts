// Many queries per call, since crossing from JavaScript costs as much as a short query.
import { HIT_DISTANCE, HIT_POINT, HIT_TRIANGLE, HIT_WEIGHTS, HIT_WORDS } from "../../layout";
import { pointAt, setFloat, setInt } from "../memory";
import { length, scale, xOf, yOf, zOf } from "../vector";
import { findClosest, hitLeaf } from "./closest";
import { findAlongRay } from "./ray";
import { hit, hitPoint } from "./traversal";
import { Tree } from "./tree";

export function treeClosestPoints(tree: Tree, points: usize, count: i32, reach: f32, hits: usize): void {
  let hint = -1;
  for (let i = 0; i < count; i++) {
    const p = pointAt(points, i);
    if (findClosest(tree, p, reach, hint)) hint = hitLeaf;
    writeHit(tree, hits + 4 * HIT_WORDS * i, p, sqrt(hit().measure));
  }
}

export function treeRaycasts(tree: Tree, origins: usize, directions: usize, count: i32, reach: f32, hits: usize): void {
  for (let i = 0; i < count; i++) {
    const origin = pointAt(origins, i), direction = pointAt(directions, i);
    if (length(direction) > 0) findAlongRay(tree, origin, scale(direction, 1 / length(direction)), reach);
    else hit().triangle = -1;
    writeHit(tree, hits + 4 * HIT_WORDS * i, origin, hit().measure);
  }
}

function writeHit(tree: Tree, record: usize, query: v128, distance: f32): void {
  const found = hit().triangle >= 0;
  const p = found ? hitPoint(tree) : query;
  setInt(record, HIT_TRIANGLE, hit().triangle);
  setFloat(record, HIT_DISTANCE, found ? distance : Infinity);
  setFloat(record, HIT_POINT, xOf(p));
  setFloat(record, HIT_POINT + 1, yOf(p));
  setFloat(record, HIT_POINT + 2, zOf(p));
  setFloat(record, HIT_WEIGHTS, found ? 1 - hit().v - hit().w : 0);
  setFloat(record, HIT_WEIGHTS + 1, found ? hit().v : 0);
  setFloat(record, HIT_WEIGHTS + 2, found ? hit().w : 0);
}
