// Finds a mesh collider's nearest point, and leaves it in `hit()`: by walking over the surface from the last answer,
// which is cheap, or by searching the chunks near the cloth, which is sure.
import { intAt, item, reserve, setFloat, setInt } from "../memory";
import { interior, pointToTriangle } from "../self/features";
import { weigh } from "../self/pairs";
import { findClosest } from "../spatial/closest";
import { findAlongRay } from "../spatial/ray";
import { hit } from "../spatial/traversal";
import { Boxes, FAR } from "../spatial/tree";
import { dot, dots, lane0, lane1, lane2, splat, sub, upper, wOf, xOf, yOf, zero, zOf } from "../vector";
import { beginRewind, CollisionMesh, rewindChunk } from "./collisionMesh";
import { CollisionPair } from "./collisionPair";

const LONGEST_WALK = 12;

/** Makes the queries see the pose `rewind` of the way back to the earlier one. */
export function rewindTo(pair: CollisionPair, rewind: f32): void {
  const mesh = pair.collider.mesh;
  beginRewind(mesh, rewind);
  const padded = (pair.chunkCount + 3) & ~3;
  pair.boxes = reserve(pair.boxes, (padded / 4) * offsetof<Boxes>());
  for (let c = 0; c < padded; c++) {
    let min = splat(FAR),
      max = splat(-FAR);
    if (c < pair.chunkCount) {
      const tree = rewindChunk(mesh, pair.chunk(c), rewind);
      min = tree.min;
      max = tree.max;
    }
    const lane = pair.boxes + (c / 4) * offsetof<Boxes>() + 4 * (c & 3);
    setFloat(lane, 0, xOf(min));
    setFloat(lane, 4, yOf(min));
    setFloat(lane, 8, zOf(min));
    setFloat(lane, 12, xOf(max));
    setFloat(lane, 16, yOf(max));
    setFloat(lane, 20, zOf(max));
  }
}


@inline function record(triangle: i32, squared: f32, v: f32, w: f32): void {
  hit().triangle = triangle;
  hit().measure = squared;
  hit().v = v;
  hit().w = w;
}

/** Goes downhill from a triangle to where the surface is nearest to `p`. False if it loses its way. */
export function walk(mesh: CollisionMesh, p: v128, triangle: i32): bool {
  const whole = mesh.whole;
  let best: f32 = Infinity;
  for (let step = 0; step < LONGEST_WALK && mesh.isRewound(triangle); step++) {
    const a = whole.cornerOf(triangle, 0),
      b = whole.cornerOf(triangle, 1),
      c = whole.cornerOf(triangle, 2);
    const weights = pointToTriangle(p, a, b, c),
      away = weigh(weights, p, a, b, c),
      squared = dot(away, away);
    if (!(squared < best)) return step > 0;
    record(triangle, squared, -zOf(weights), -wOf(weights));
    if (interior) return true;
    best = 0.9999 * squared;
    const used = i32x4.bitmask(f32x4.lt(weights, splat(-1e-5))) >> 1;
    triangle =
      used & (used - 1)
        ? across(mesh, 3 * triangle + (used == 3 ? 0 : used == 6 ? 1 : 2))
        : downhill(mesh, intAt(whole.triangles, 3 * triangle + ctz(used)), away);
    if (triangle < 0) return true;
  }
  return false;
}


@inline export function nextTo(corner: i32, by: i32): i32 {
  return corner - (corner % 3) + ((corner + by) % 3);
}

/** The other triangle on a side; -1 on a border. */
export function across(mesh: CollisionMesh, side: i32): i32 {
  if (intAt(mesh.across, side)) return intAt(mesh.across, side) - 2;
  const triangles = mesh.whole.triangles,
    from = intAt(triangles, side),
    to = intAt(triangles, nextTo(side, 1));
  let found = -1;
  for (let i = intAt(mesh.cornerStarts, from); i < intAt(mesh.cornerStarts, from + 1); i++) {
    const corner = intAt(mesh.corners, i);
    if (corner != side && (intAt(triangles, nextTo(corner, 1)) == to || intAt(triangles, nextTo(corner, 2)) == to))
      found = corner / 3;
  }
  setInt(mesh.across, side, found + 2);
  return found;
}

/** A triangle at `point` with an edge that leads along `away`; -1 if none does. */
function downhill(mesh: CollisionMesh, point: i32, away: v128): i32 {
  const whole = mesh.whole,
    centre = whole.pointOf(point);
  let found = -1,
    steepest: f32 = 0;
  for (let i = intAt(mesh.cornerStarts, point); i < intAt(mesh.cornerStarts, point + 1); i++) {
    const corner = intAt(mesh.corners, i),
      slope = dot(sub(whole.pointOf(intAt(whole.triangles, nextTo(corner, 1))), centre), away);
    if (slope <= steepest) continue;
    steepest = slope;
    found = corner / 3;
  }
  return found;
}


@inline function outside(p: v128, min: v128, max: v128): v128 {
  return upper(upper(sub(min, p), sub(p, max)), zero());
}

/** The nearest point within `reach`. If there is none, `hit()` stays as it was. */
export function search(pair: CollisionPair, p: v128, reach: f32): bool {
  let triangle = hit().triangle,
    squared = hit().measure,
    v = hit().v,
    w = hit().w,
    found = false;
  for (let first = 0; first < pair.chunkCount; first += 4) {
    const boxes = item<Boxes>(pair.boxes, first / 4);
    const x = outside(lane0(p), boxes.minX, boxes.maxX),
      y = outside(lane1(p), boxes.minY, boxes.maxY),
      z = outside(lane2(p), boxes.minZ, boxes.maxZ);
    for (let near = i32x4.bitmask(f32x4.lt(dots(x, y, z, x, y, z), splat(reach * reach))); near; near &= near - 1) {
      if (first + ctz(near) >= pair.chunkCount) break;
      const chunk = pair.chunk(first + ctz(near));
      if (!findClosest(chunk.tree!, p, reach, -1)) continue;
      triangle = chunk.firstTriangle + hit().triangle;
      reach = sqrt((squared = hit().measure));
      v = hit().v;
      w = hit().w;
      found = true;
    }
  }
  record(triangle, squared, v, w);
  return found;
}

/** Whether the later pose is met within `reach` along a unit direction. */
export function isInWay(pair: CollisionPair, from: v128, direction: v128, reach: f32): bool {
  for (let c = 0; c < pair.chunkCount; c++) {
    const chunk = pair.chunk(c),
      away = outside(from, chunk.minNow, chunk.maxNow);
    if (dot(away, away) > reach * reach) continue;
    const tree = chunk.tree!,
      points = tree.points,
      boxes = tree.boxes;
    tree.points = pair.collider.mesh.points;
    tree.boxes = chunk.boxesNow;
    const crosses = findAlongRay(tree, from, direction, reach);
    tree.points = points;
    tree.boxes = boxes;
    if (crosses) return true;
  }
  return false;
}
