// The four ways to find a point's place on a surface. Each leaves its answer in `hit()`.
import { BACKWARDS, FORWARDS, MATCH_NORMALS, NEAREST_SURFACE, NEAREST_VERTEX, PROJECT } from "../../fitLayout";
import { intAt, item, pointAt, setInt, setPoint } from "../memory";
import { findAlongLine } from "../spatial/ray";
import { castTogether } from "../spatial/rayBatch";
import { faceNormal, onBorder } from "../spatial/side";
import { squaredToSlabs } from "../spatial/slabs";
import { hit, hitPoint, loneWalk, restoreHit, savedHit } from "../spatial/traversal";
import { Boxes, Leaf, Tree } from "../spatial/tree";
import {
  add,
  addScaled,
  cross,
  dot,
  dots,
  lane0,
  lane1,
  lane2,
  least,
  length,
  lower,
  most,
  point,
  scale,
  splat,
  sub,
  upper,
  xOf,
  yOf,
  zero,
} from "../vector";
import { Surface } from "./surface";
import { closestPlace, spanned } from "./triangle";

/** Smooth normals that lean further than about 75° from their faces are not searched for. */
const NORMAL_LINE_REACH: f32 = 4;
const NEWTON_STEPS = 8;
const NEWTON_TOLERANCE: f32 = 1e-4;

/** `direction` is for PROJECT, and `normal` for MATCH_NORMALS; both are unit or zero. */
export function search(
  surface: Surface,
  method: i32,
  flags: i32,
  p: v128,
  direction: v128,
  normal: v128,
  reach: f32,
): bool {
  const facing = flags & MATCH_NORMALS ? normal : zero();
  if (method == PROJECT) return project(surface, flags, p, direction, facing, reach);
  if (method == NEAREST_VERTEX) return scan(surface, method, p, facing, reach);
  if (!surface.findClosest(p, reach)) return false;
  if (!faces(surface.tree, hit().triangle, facing) && !scan(surface, NEAREST_SURFACE, p, facing, reach)) return false;
  if (method == NEAREST_SURFACE) return true;

  // No normal passes through a point that lies beyond an open border.
  surface.pseudoNormal();
  if (onBorder) return true;
  const nearest = savedHit();
  if (!scan(surface, method, p, facing, least(reach, NORMAL_LINE_REACH * sqrt(hit().measure)))) restoreHit(nearest);
  return true;
}

/** Searches from each point along its normal. Writes the triangle, or -1, and moves the point to the place found. */
export function surfaceSearch(
  surface: Surface,
  method: i32,
  flags: i32,
  points: usize,
  normals: usize,
  count: i32,
  reach: f32,
  triangles: usize,
): void {
  const hits = method == PROJECT && flags & FORWARDS ? heap.alloc(16 * count) : 0;
  if (hits) {
    const facing: f32 = flags & MATCH_NORMALS ? 1 : 0;
    castTogether(
      surface.tree,
      points,
      normals,
      count,
      most(reach, surface.noise()),
      behindOf(surface, flags, reach),
      facing,
      hits,
      16,
    );
  }
  for (let i = 0; i < count; i++) {
    const normal = pointAt(normals, i);
    if (hits) restoreHit(pointAt(hits, i));
    const found = hits
      ? hit().triangle >= 0
      : search(surface, method, flags, pointAt(points, i), normal, normal, reach);
    setInt(triangles, i, found ? hit().triangle : -1);
    if (found) setPoint(points, i, hitPoint(surface.tree));
  }
  heap.free(hits);
}


@inline function faces(tree: Tree, triangle: i32, facing: v128): bool {
  return !v128.any_true(facing) || dot(faceNormal(tree, triangle), facing) >= 0;
}

function project(surface: Surface, flags: i32, p: v128, direction: v128, facing: v128, reach: f32): bool {
  if (dot(direction, direction) == 0) return false;
  const ahead = flags & FORWARDS ? direction : f32x4.neg(direction);
  return findAlongLine(surface.tree, p, ahead, facing, most(reach, surface.noise()), behindOf(surface, flags, reach));
}

/** Looking at least a hair behind lets a point that is already on the surface find it. */
@inline function behindOf(surface: Surface, flags: i32, reach: f32): f32 {
  return most(flags & FORWARDS && flags & BACKWARDS ? reach : 0, surface.noise());
}

/** Offers `consider` every triangle that may hold something nearer than the best so far, nearest boxes first. */
function scan(surface: Surface, method: i32, p: v128, facing: v128, reach: f32): bool {
  const tree = surface.tree,
    walk = loneWalk();
  walk.start(p, reach * reach);
  for (let height = 1; height > 0;) {
    if (!walk.isInReach(--height)) continue;
    const child = walk.childAt(height);
    if (child < 0) {
      for (let lane = 0; lane < 4; lane++) {
        const triangle = triangleInLeaf(tree, ~child, lane);
        if (triangle >= 0 && faces(tree, triangle, facing)) consider(surface, method, triangle, p);
      }
    } else {
      const squared = squaredGaps(tree, child, p, p, p);
      height = walk.push(tree, child, squared, f32x4.le(squared, splat(hit().measure)), height);
    }
  }
  return hit().triangle >= 0;
}

/** -1 for a lane that only repeats the one before. */
@inline export function triangleInLeaf(tree: Tree, leaf: i32, lane: i32): i32 {
  const triangles = changetype<usize>(item<Leaf>(tree.leaves, leaf)) + offsetof<Leaf>("triangles");
  return lane > 0 && intAt(triangles, lane) == intAt(triangles, lane - 1) ? -1 : intAt(triangles, lane);
}

/** No more than the squared distance from each of a node's children to the triangle abc, which may be one point. */
@inline export function squaredGaps(tree: Tree, node: i32, a: v128, b: v128, c: v128): v128 {
  const boxes = item<Boxes>(tree.boxes, node),
    min = lower(a, lower(b, c)),
    max = upper(a, upper(b, c));
  const x = sub(upper(boxes.minX, lane0(min)), lower(boxes.maxX, lane0(max)));
  const y = sub(upper(boxes.minY, lane1(min)), lower(boxes.maxY, lane1(max)));
  const z = sub(upper(boxes.minZ, lane2(min)), lower(boxes.maxZ, lane2(max)));
  const squared = dots(upper(x, zero()), upper(y, zero()), upper(z, zero()), x, y, z);
  return tree.slabs ? upper(squared, squaredToSlabs(tree, node, a, b, c)) : squared;
}

function consider(surface: Surface, method: i32, triangle: i32, p: v128): void {
  const tree = surface.tree,
    a = tree.cornerOf(triangle, 0);
  const ab = sub(tree.cornerOf(triangle, 1), a),
    ac = sub(tree.cornerOf(triangle, 2), a),
    ap = sub(p, a);
  if (method == NEAREST_VERTEX) {
    offer(triangle, ap, ab, ac, point(0, 0, 0));
    offer(triangle, ap, ab, ac, point(1, 0, 0));
    offer(triangle, ap, ab, ac, point(0, 1, 0));
    return;
  }
  const closest = closestPlace(ap, ab, ac);
  if (method == NEAREST_SURFACE) offer(triangle, ap, ab, ac, closest);
  else if (length(sub(ap, spanned(ab, ac, closest))) <= sqrt(hit().measure))
    offerNormalLine(surface, triangle, ap, ab, ac, closest);
}


@inline function offer(triangle: i32, ap: v128, ab: v128, ac: v128, place: v128): void {
  const away = sub(ap, spanned(ab, ac, place));
  if (!(dot(away, away) <= hit().measure)) return;
  hit().triangle = triangle;
  hit().measure = dot(away, away);
  hit().v = xOf(place);
  hit().w = yOf(place);
}

/** Newton's method on x(v, w) + t n(v, w) = p, where n blends the corners' normals. */
function offerNormalLine(surface: Surface, triangle: i32, ap: v128, ab: v128, ac: v128, place: v128): void {
  const atA = surface.normalOf(triangle, 0);
  const towardsB = sub(surface.normalOf(triangle, 1), atA),
    towardsC = sub(surface.normalOf(triangle, 2), atA);
  let t = dot(sub(ap, spanned(ab, ac, place)), add(atA, spanned(towardsB, towardsC, place)));
  for (let step = 0; step < NEWTON_STEPS; step++) {
    const normal = add(atA, spanned(towardsB, towardsC, place));
    const error = sub(sub(ap, spanned(ab, ac, place)), scale(normal, t));
    const byV = addScaled(ab, towardsB, t),
      byW = addScaled(ac, towardsC, t);
    // Cramer's rule
    const inverse = <f32>1 / dot(cross(byV, byW), normal);
    const dv = dot(cross(error, byW), normal) * inverse,
      dw = dot(cross(byV, error), normal) * inverse;
    t += dot(cross(byV, byW), error) * inverse;
    place = add(place, point(dv, dw, 0));
    if (!(abs(dv) + abs(dw) < NEWTON_TOLERANCE)) continue;
    const v = xOf(place),
      w = yOf(place);
    if (least(least(v, w), 1 - v - w) > -NEWTON_TOLERANCE) offer(triangle, ap, ab, ac, place);
    return;
  }
}
