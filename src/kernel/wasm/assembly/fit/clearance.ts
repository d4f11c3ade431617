// Keeps whole faces off the target. Two triangles are nearest at a vertex of one or between two edges, and are deepest
// in each other near the same places, so only those are measured: the cost does not depend on the size of the gap.
import { INSIDE } from "../../fitLayout";
import { pointAt, setPoint } from "../memory";
import { faceNormal } from "../spatial/side";
import { hitPoint } from "../spatial/traversal";
import {
  add,
  addScaled,
  cross,
  dot,
  least,
  length,
  lerp,
  most,
  normalize,
  point,
  scale,
  sub,
  xOf,
  yOf,
} from "../vector";
import { Face, findNearTriangles, mayTouch, nearTriangle, sortNearTriangles } from "./nearFace";
import { isKnownClear, noteSounding } from "./soundings";
import { Surface } from "./surface";
import { closestPlace, spanned } from "./triangle";
import { outward, Wrap } from "./wrap";

/** A face within this share of its gap is left alone. */
const CLOSE_ENOUGH: f32 = 0.9;
/** Neighbours undo a little of each other's pushes, so exact pushes would only ever approach the goal. */
const OVERSHOOT: f32 = 1.2;
/** What pierces a face within 45° of its normal is lifted over. */
const MIN_PIERCING_COSINE: f32 = 0.707;
const SLIVERS_SAMPLED = 32;
const ON_EDGE: f32 = 1e-4;
/** The least gap, in units of rounding: a face that merely touches cannot be told from one that crosses. */
const MIN_GAP: f32 = 16;

/** The face being measured, and the worst place on it so far. */
@unmanaged class Probe extends Face {
  place: v128;
  gradient: v128;
  surface: Surface;
  /** The signed distance at `place`, towards `side`. */
  least: f32;
}

const PROBE = memory.data(offsetof<Probe>(), 16);


@inline function probe(): Probe {
  return changetype<Probe>(PROBE);
}

/** Pushes the face with corners i, j and k out to `share` of the offset at its worst place. Returns whether it moved. */
export function clearFace(wrap: Wrap, i: i32, j: i32, k: i32, share: f32): bool {
  const gap = most(share * wrap.offset, MIN_GAP * wrap.surface.noise());
  probe().surface = wrap.surface;
  probe().side = wrap.snap == INSIDE ? -1 : 1;
  if (!findWorstPlace(pointAt(wrap.points, i), pointAt(wrap.points, j), pointAt(wrap.points, k), CLOSE_ENOUGH * gap))
    return false;
  // The least motion of the corners that moves the place by the shortfall.
  const v = xOf(probe().place),
    w = yOf(probe().place),
    u = <f32>1 - v - w;
  const push = (OVERSHOOT * probe().side * (gap - probe().least)) / (u * u + v * v + w * w);
  pushPoint(wrap, i, u * push);
  pushPoint(wrap, j, v * push);
  pushPoint(wrap, k, w * push);
  return true;
}


@inline function pushPoint(wrap: Wrap, i: i32, distance: f32): void {
  setPoint(wrap.points, i, addScaled(pointAt(wrap.points, i), probe().gradient, distance));
}

/** Whether any place on the triangle is less than `gap` clear. */
function findWorstPlace(a: v128, b: v128, c: v128, gap: f32): bool {
  const face = probe();
  face.a = a;
  face.ab = sub(b, a);
  face.ac = sub(c, a);
  face.normal = normalize(cross(face.ab, face.ac));
  face.b = b;
  face.c = c;
  face.least = gap;
  const near = findNearTriangles(face.surface.tree, face, gap);
  // With no triangle near, the whole face is on one side.
  if (measure(point(1.0 / 3, 1.0 / 3, 0), gap) >= gap && !mayTouch) return false;
  measure(point(0, 0, 0), face.least);
  measure(point(1, 0, 0), face.least);
  measure(point(0, 1, 0), face.least);
  sortNearTriangles();
  // Every sliver of a fan may be near. Once the face is known to need a push, an even sample of them will do to aim it.
  const stride = face.surface.tree.slabs ? near / SLIVERS_SAMPLED + 1 : 1;
  for (let first = 0; first < stride && (first == 0 || face.least >= gap); first++) {
    for (let i = first; i < near; i += stride) measureAgainst(nearTriangle(i));
  }
  return face.least < gap;
}

function measureAgainst(triangle: i32): void {
  const face = probe(),
    tree = face.surface.tree;
  const normal = faceNormal(tree, triangle);
  for (let k = 0; k < 3; k++) {
    const from = sub(tree.cornerOf(triangle, k), face.a),
      to = sub(tree.cornerOf(triangle, (k + 1) % 3), face.a);
    measureIfNear(closestPlace(from, face.ab, face.ac), from, normal);
    measureBetweenEdges(point(0, 0, 0), point(1, 0, 0), from, to, normal);
    measureBetweenEdges(point(1, 0, 0), point(0, 1, 0), from, to, normal);
    measureBetweenEdges(point(0, 1, 0), point(0, 0, 0), from, to, normal);
  }
}

/** The face's edge runs between two places; the target's runs between two points. */
@inline function measureBetweenEdges(first: v128, last: v128, from: v128, to: v128, normal: v128): void {
  const origin = spanned(probe().ab, probe().ac, first),
    own = sub(spanned(probe().ab, probe().ac, last), origin);
  const other = sub(to, from),
    across = cross(own, other),
    q = cross(across, sub(from, origin));
  const s = dot(q, other) / dot(across, across),
    t = dot(q, own) / dot(across, across);
  if (s > 0 && s < 1 && t > 0 && t < 1) measureIfNear(lerp(first, last, s), addScaled(from, other, t), normal);
}

/** A full query is worth it only if the place is nearer to `other` than the worst so far, or deeper behind it. */
function measureIfNear(place: v128, other: v128, normal: v128): void {
  const face = probe(),
    away = sub(spanned(face.ab, face.ac, place), other),
    distance = length(away);
  if (copysign(distance, face.side * dot(away, normal)) >= face.least) return;
  // The nearest way out of a thin spike is sideways, which gets a face that surrounds it nowhere: it has to go over the tip.
  const isSurrounded = least(least(xOf(place), yOf(place)), <f32>1 - xOf(place) - yOf(place)) > ON_EDGE;
  const isAhead = -face.side * dot(away, face.normal) > MIN_PIERCING_COSINE * distance && dot(normal, face.normal) > 0;
  if (!isSurrounded || !isAhead) measure(place, face.least);
  else if (measure(place, most(face.least, 0)) < 0) record(place, -distance, scale(away, -face.side / distance));
}

/** Returns the signed distance at the place, or Infinity if that is known to be no less than `bound`. */
function measure(place: v128, bound: f32): f32 {
  const face = probe(),
    p = add(face.a, spanned(face.ab, face.ac, place));
  if (isKnownClear(p, bound - face.surface.noise()) || !face.surface.findClosest(p, Infinity)) return Infinity;
  const gradient = outward(face.surface, p);
  const distance = face.side * dot(sub(p, hitPoint(face.surface.tree)), gradient);
  noteSounding(p, distance);
  record(place, distance, gradient);
  return distance;
}

function record(place: v128, distance: f32, gradient: v128): void {
  const face = probe();
  if (distance >= face.least) return;
  face.least = distance;
  face.place = place;
  face.gradient = gradient;
}
