import { item } from "../memory";
import {
  add,
  det,
  div,
  dots,
  lane0,
  lane1,
  lane2,
  leastLane,
  lower,
  mul,
  scale,
  splat,
  sub,
  upper,
  zero,
} from "../vector";
import { loadLeaf } from "./leafLanes";
import { missesSlabs } from "./slabs";
import { loneWalk, onlyChild, Walk } from "./traversal";
import { Boxes, Leaf, Tree } from "./tree";

/** Triangles overlap by this share of their size, so that rounding lets no ray slip between two of them. */
const OVERLAP: f32 = 1e-5;

const SLACK = memory.data<f32>([OVERLAP], 4);

/** Finds the first face, front or back, within `reach` along a unit direction, and leaves it in `hit()`. */
@inline export function findAlongRay(tree: Tree, origin: v128, direction: v128, reach: f32): bool {
  return findAlongLine(tree, origin, direction, zero(), reach, 0);
}

/** The same for the nearest face, looking also as far as `behind` backwards, and passing those that point against `facing`. */
export function findAlongLine(tree: Tree, origin: v128, direction: v128, facing: v128, reach: f32, behind: f32): bool {
  const walk = loneWalk();
  startRay(walk, origin, direction, reach);
  walk.facing = facing;
  walk.floor = -behind;
  for (let height = 1; height > 0;) {
    if (!walk.isInReach(--height)) continue;
    let child = walk.childAt(height);
    while (child >= 0) {
      const distances = distancesToBoxes(tree, walk, child),
        wanted = f32x4.le(distances, splat(walk.measure));
      const only = onlyChild(tree, child, wanted);
      if (only == 0) {
        if (v128.any_true(wanted)) height = walk.push(tree, child, distances, wanted, height);
        break;
      }
      child = only;
    }
    if (child < 0) firstInLeaf(tree, walk, ~child);
  }
  return walk.triangle >= 0;
}

/** It leaves `facing` and `floor` as they are. */
@inline export function startRay(walk: Walk, origin: v128, direction: v128, reach: f32): void {
  const inverse = div(splat(1), direction),
    backwards = i32x4.bitmask(inverse);
  walk.start(origin, reach);
  walk.direction = direction;
  walk.inverseX = lane0(inverse);
  walk.inverseY = lane1(inverse);
  walk.inverseZ = lane2(inverse);
  walk.nearX = 48 * (backwards & 1);
  walk.nearY = 16 + 24 * (backwards & 2);
  walk.nearZ = 32 + 12 * (backwards & 4);
  walk.farX = 48 - walk.nearX;
  walk.farY = 80 - walk.nearY;
  walk.farZ = 112 - walk.nearZ;
}

/** How near the origin the ray is inside each child's box, or NaN if nowhere. */
@inline export function distancesToBoxes(tree: Tree, walk: Walk, node: i32): v128 {
  const box = changetype<usize>(item<Boxes>(tree.boxes, node));
  // A ray in the plane of a box's side gives 0 × ∞ = NaN, which pmin and pmax drop as their second argument.
  let enter = upper(splat(walk.floor), mul(sub(v128.load(box + walk.nearX), walk.x), walk.inverseX));
  enter = upper(enter, mul(sub(v128.load(box + walk.nearY), walk.y), walk.inverseY));
  enter = upper(enter, mul(sub(v128.load(box + walk.nearZ), walk.z), walk.inverseZ));
  let leave = lower(splat(walk.measure), mul(sub(v128.load(box + walk.farX), walk.x), walk.inverseX));
  leave = lower(leave, mul(sub(v128.load(box + walk.farY), walk.y), walk.inverseY));
  leave = lower(leave, mul(sub(v128.load(box + walk.farZ), walk.z), walk.inverseZ));
  const distance = upper(upper(zero(), enter), sub(zero(), leave)),
    slack = mul(distance, v128.load32_splat(SLACK));
  let misses = f32x4.gt(sub(enter, leave), slack);
  if (tree.slabs && !i32x4.all_true(misses)) {
    const from = splat(walk.floor),
      to = splat(walk.measure);
    misses = v128.or(misses, missesSlabs(tree, node, walk.point, walk.direction, from, to));
  }
  return v128.or(sub(distance, slack), misses);
}

/** Möller and Trumbore 1997, rearranged round the face normal. */
export function firstInLeaf(tree: Tree, walk: Walk, index: i32): void {
  const leaf = item<Leaf>(tree.leaves, index),
    direction = walk.direction;
  const l = loadLeaf(tree, leaf, walk.point);
  const dX = lane0(direction),
    dY = lane1(direction),
    dZ = lane2(direction);
  // n = ab x ac, q = d x ap; t = -ap.n / d.n, v = q.ac / d.n, w = -q.ab / d.n
  const nX = det(l.abY, l.acZ, l.abZ, l.acY),
    nY = det(l.abZ, l.acX, l.abX, l.acZ),
    nZ = det(l.abX, l.acY, l.abY, l.acX);
  const qX = det(dY, l.apZ, dZ, l.apY),
    qY = det(dZ, l.apX, dX, l.apZ),
    qZ = det(dX, l.apY, dY, l.apX);
  const inverse = div(splat(1), dots(dX, dY, dZ, nX, nY, nZ));
  const t = f32x4.neg(mul(dots(l.apX, l.apY, l.apZ, nX, nY, nZ), inverse));
  const v = mul(dots(qX, qY, qZ, l.acX, l.acY, l.acZ), inverse);
  const w = f32x4.neg(mul(dots(qX, qY, qZ, l.abX, l.abY, l.abZ), inverse));
  const inside = v128.and(f32x4.ge(lower(v, w), splat(-OVERLAP)), f32x4.le(add(v, w), splat(1 + OVERLAP)));
  // The normal of three points in a line is rounding noise, and so is any hit worked out from it.
  const sides = mul(dots(l.abX, l.abY, l.abZ, l.abX, l.abY, l.abZ), dots(l.acX, l.acY, l.acZ, l.acX, l.acY, l.acZ));
  const hasArea = f32x4.gt(dots(nX, nY, nZ, nX, nY, nZ), scale(sides, 1e-12));
  const faces = f32x4.ge(dots(nX, nY, nZ, lane0(walk.facing), lane1(walk.facing), lane2(walk.facing)), zero());
  const inReach = v128.and(f32x4.ge(t, splat(walk.floor)), f32x4.le(f32x4.abs(t), splat(walk.measure)));
  const met = v128.and(v128.and(inside, hasArea), v128.and(faces, inReach));
  if (!v128.any_true(met)) return;
  const distances = v128.bitselect(f32x4.abs(t), splat(Infinity), met);
  const lanes = i32x4.bitmask(v128.and(met, f32x4.eq(distances, leastLane(distances))));
  walk.record(lanes, index, leaf.triangles, distances, v, w);
}
