// Repairs what placing each vertex on its own does to faces.
import { floatAt, intAt, pointAt, setInt, setPoint } from "../memory";
import { add, cross, dot, length, lerp, most, scale, sub, TINY } from "../vector";
import { clearFace } from "./clearance";
import { forgetSoundings } from "./soundings";
import { Wrap, wrapSettle } from "./wrap";

/** A face is crushed once its width, for its length, is under this share of what it was. */
const MIN_WIDTH: f32 = 0.3;
/** How much of its rest shape a crushed face gets back in one pass. Small steps lift it no further than needed. */
const REOPENING_STEP: f32 = 0.15;
/**
 * Where a target passes through itself, as a bent arm does, no face is clear and each push leads to a larger one. So a
 * corner may rise by its face's length plus the offset, and slide, as out of an armpit, this many times as far.
 */
const SLIDE_PER_RISE: f32 = 8;
/** The stamp of a point that went past its leash. It stays where the wrap put it. */
const GIVEN_UP = -1;

/** Call before the first pass. `homes` gets a v128 per point. */
export function wrapStartMending(wrap: Wrap, homes: usize): void {
  memory.copy(homes, wrap.points, (<usize>wrap.pointCount) << 4);
}

/**
 * One pass over a range of the source's triangles. A `share` above 0 clears them by that share of the offset.
 * Crushed faces are reopened if they began narrower than `reopenUnder`.
 * `stamps` holds the pass in which each point last moved, so that settled faces are skipped. Returns how many moved.
 */
export function wrapMendFaces(
  wrap: Wrap,
  triangles: usize,
  start: i32,
  end: i32,
  stamps: usize,
  homes: usize,
  pass: i32,
  reopenUnder: f32,
  share: f32,
): i32 {
  let moved = 0;
  forgetSoundings();
  for (let t = start; t < end; t++) {
    const i = intAt(triangles, 3 * t),
      j = intAt(triangles, 3 * t + 1),
      k = intAt(triangles, 3 * t + 2);
    if (max(intAt(stamps, i), max(intAt(stamps, j), intAt(stamps, k))) < pass - 1) continue;
    if (min(intAt(stamps, i), min(intAt(stamps, j), intAt(stamps, k))) == GIVEN_UP) continue;
    // A face with a corner that must stay may be past mending, and trying would throw its other corners far out.
    if (floatAt(wrap.sides, i) * floatAt(wrap.sides, j) * floatAt(wrap.sides, k) == 0) continue;
    const reopened = reopenUnder > 0 && reopenFace(wrap, i, j, k, reopenUnder);
    const cleared = share > 0 && clearFace(wrap, i, j, k, share);
    if (!reopened && !cleared) continue;
    const leash = sqrt<f32>(longestSquared(wrap.rest, i, j, k)) + abs<f32>(wrap.offset);
    setInt(stamps, i, sendHomeIfFar(wrap, homes, i, leash) ? GIVEN_UP : pass);
    setInt(stamps, j, sendHomeIfFar(wrap, homes, j, leash) ? GIVEN_UP : pass);
    setInt(stamps, k, sendHomeIfFar(wrap, homes, k, leash) ? GIVEN_UP : pass);
    moved++;
  }
  return moved;
}

function sendHomeIfFar(wrap: Wrap, homes: usize, i: i32, leash: f32): bool {
  const p = pointAt(wrap.points, i),
    strayed = length(sub(p, pointAt(homes, i)));
  if (strayed <= leash) return false;
  if (strayed <= SLIDE_PER_RISE * leash && wrap.surface.findClosest(p, leash + abs<f32>(wrap.offset))) return false;
  setPoint(wrap.points, i, pointAt(homes, i));
  return true;
}

/** A face that stands on end over the target, as the rim of a hem does, has two edges that share one nearest place. */
function reopenFace(wrap: Wrap, i: i32, j: i32, k: i32, reopenUnder: f32): bool {
  const before = shapeOf(wrap.rest, i, j, k),
    now = shapeOf(wrap.points, i, j, k);
  if (dot(before, now) >= 0 && length(now) >= MIN_WIDTH * length(before)) return false;
  if (length(before) * sqrt<f32>(longestSquared(wrap.rest, i, j, k)) >= reopenUnder) return false;
  const shift = scale(add(add(shiftOf(wrap, i), shiftOf(wrap, j)), shiftOf(wrap, k)), 1.0 / 3);
  easeTowards(wrap, i, shift);
  easeTowards(wrap, j, shift);
  easeTowards(wrap, k, shift);
  return true;
}

/** The normal, scaled by the face's width over its length, so that shrinking evenly does not count as crushing. */
function shapeOf(points: usize, i: i32, j: i32, k: i32): v128 {
  const ab = sub(pointAt(points, j), pointAt(points, i)),
    ac = sub(pointAt(points, k), pointAt(points, i));
  return scale(cross(ab, ac), 1 / (longestSquared(points, i, j, k) + TINY));
}

function longestSquared(points: usize, i: i32, j: i32, k: i32): f32 {
  const ab = sub(pointAt(points, j), pointAt(points, i)),
    ac = sub(pointAt(points, k), pointAt(points, i)),
    bc = sub(ac, ab);
  return most(dot(ab, ab), most(dot(ac, ac), dot(bc, bc)));
}


@inline function shiftOf(wrap: Wrap, i: i32): v128 {
  return sub(pointAt(wrap.points, i), pointAt(wrap.rest, i));
}

function easeTowards(wrap: Wrap, i: i32, shift: v128): void {
  setPoint(wrap.points, i, lerp(pointAt(wrap.points, i), add(pointAt(wrap.rest, i), shift), REOPENING_STEP));
  wrapSettle(wrap, i, i + 1, false);
}
