// Which of the target's triangles may come within a gap of one face, or pierce it. Four are weighed at a time.
import { intAt, item, pointAt, setInt, setPoint } from "../memory";
import { loadLeaf } from "../spatial/leafLanes";
import { Leaf, Tree } from "../spatial/tree";
import {
  add,
  cross,
  det,
  dot,
  dots,
  lane0,
  lane1,
  lane2,
  lower,
  normalize,
  scale,
  splat,
  sub,
  upper,
  zero,
} from "../vector";
import { squaredGaps, triangleInLeaf } from "./search";

/** The face as seen from its corner a. */
@unmanaged export class Face {
  a: v128;
  ab: v128;
  ac: v128;
  normal: v128;
  /** Its other corners, in the tree's space. */
  b: v128;
  c: v128;
  /** 1 if it belongs outside the target, -1 if inside. */
  side: f32;
}

/** Unit vectors that point out of the face across ab, ac and bc. */
const ACROSS = memory.data(48, 16);
/** Grows, and is kept: it belongs to no one object. */
let found: usize = 0;
let room = 0,
  count = 0;

/** Whether any that was listed may be within the gap of the face's plane. The others lie deep behind it. */
export let mayTouch = false;


@inline export function nearTriangle(i: i32): i32 {
  return intAt(found, i);
}

/** Returns how many `nearTriangle` lists. */
export function findNearTriangles(tree: Tree, face: Face, gap: f32): i32 {
  setPoint(ACROSS, 0, normalize(cross(face.ab, face.normal)));
  setPoint(ACROSS, 1, normalize(cross(face.normal, face.ac)));
  setPoint(ACROSS, 2, normalize(cross(sub(face.ac, face.ab), face.normal)));
  count = 0;
  mayTouch = false;
  visit(tree, face, 0, gap);
  return count;
}

/** Puts them in the order of their numbers, so that nothing depends on the tree's shape. */
export function sortNearTriangles(): void {
  // Shell's sort: a large face over a dense target has thousands.
  for (let stride = count; stride > 1;) {
    stride = ((stride + 1) / 3) | 1;
    for (let i = stride; i < count; i++) {
      const triangle = nearTriangle(i);
      let at = i;
      for (; at >= stride && nearTriangle(at - stride) > triangle; at -= stride)
        setInt(found, at, nearTriangle(at - stride));
      setInt(found, at, triangle);
    }
  }
}

function visit(tree: Tree, face: Face, node: i32, gap: f32): void {
  const squared = squaredGaps(tree, node, face.a, face.b, face.c);
  for (let mask = i32x4.bitmask(f32x4.le(squared, splat(gap * gap))); mask; mask &= mask - 1) {
    const child = intAt(tree.children, 4 * node + ctz(mask));
    if (child > 0) visit(tree, face, child, gap);
    for (let lanes = child < 0 ? nearLanes(tree, face, ~child, gap) : 0; lanes; lanes &= lanes - 1) {
      const triangle = triangleInLeaf(tree, ~child, ctz(lanes));
      if (triangle < 0) continue;
      if (count == room) makeRoom();
      setInt(found, count++, triangle);
    }
  }
}

/** A triangle is passed over if it lies the gap beyond one of the face's sides, or the gap under it, or far from its box. */
function nearLanes(tree: Tree, face: Face, leaf: i32, gap: f32): i32 {
  const l = loadLeaf(tree, item<Leaf>(tree.leaves, leaf), face.a),
    lanes = changetype<usize>(l),
    gaps = splat(gap);
  const nX = det(l.abY, l.acZ, l.abZ, l.acY),
    nY = det(l.abZ, l.acX, l.abX, l.acZ),
    nZ = det(l.abX, l.acY, l.abY, l.acX);
  // The face may be wound either way. Under it is where the triangle's own back is.
  const up = scale(face.normal, face.side);
  const agrees = f32x4.gt(dots(nX, nY, nZ, lane0(face.normal), lane1(face.normal), lane2(face.normal)), zero());
  const under = f32x4.gt(leastAlong(lanes, f32x4.neg(up)), gaps),
    over = f32x4.gt(leastAlong(lanes, up), gaps);
  let apart = v128.bitselect(under, over, agrees);
  if (i32x4.all_true(apart)) return 0;
  for (let k = 0; k < 3; k++) {
    const across = pointAt(ACROSS, k);
    apart = v128.or(apart, f32x4.gt(leastAlong(lanes, across), splat(k == 2 ? gap + dot(face.ab, across) : gap)));
  }
  let squared = zero();
  for (let k = 0; k < 3; k++) {
    const ab = pointAt(lanes, k),
      ac = pointAt(lanes, 3 + k),
      pa = f32x4.neg(pointAt(lanes, 6 + k));
    const sideB = v128.load32_splat(changetype<usize>(face) + 4 * k, offsetof<Face>("ab"));
    const sideC = v128.load32_splat(changetype<usize>(face) + 4 * k, offsetof<Face>("ac"));
    const low = upper(add(pa, lower(zero(), lower(ab, ac))), lower(zero(), lower(sideB, sideC)));
    const high = lower(add(pa, upper(zero(), upper(ab, ac))), upper(zero(), upper(sideB, sideC)));
    const between = upper(zero(), sub(low, high));
    squared = add(squared, f32x4.mul(between, between));
  }
  const near = v128.andnot(f32x4.le(squared, splat(gap * gap)), apart);
  if (v128.any_true(v128.andnot(near, v128.or(under, over)))) mayTouch = true;
  return i32x4.bitmask(near);
}

/** How far along a direction each triangle starts, from the point that the lanes were loaded for. */
function leastAlong(lanes: usize, direction: v128): v128 {
  const x = lane0(direction),
    y = lane1(direction),
    z = lane2(direction);
  return sub(lower(zero(), lower(along(lanes, x, y, z), along(lanes + 48, x, y, z))), along(lanes + 96, x, y, z));
}


@inline function along(vector: usize, x: v128, y: v128, z: v128): v128 {
  return dots(pointAt(vector, 0), pointAt(vector, 1), pointAt(vector, 2), x, y, z);
}

function makeRoom(): void {
  const larger = heap.alloc(4 * (2 * room + 256));
  memory.copy(larger, found, 4 * room);
  heap.free(found);
  found = larger;
  room = 2 * room + 256;
}
