// Shrinkwrap's stages, each over a range of points, so that the caller can stop between any two calls.
import { ABOVE_SURFACE, INSIDE, NEAREST_SURFACE, ON_SURFACE, OUTSIDE } from "../../fitLayout";
import { create, floatAt, intAt, pointAt, setFloat, setPoint } from "../memory";
import { hitPoint } from "../spatial/traversal";
import { add, addScaled, dot, length, lerp, normalize, point, scale, sub, zero } from "../vector";
import { search } from "./search";
import { Surface } from "./surface";

/** All arrays are borrowed, and have one entry per welded point of the source. */
@unmanaged export class Wrap {
  /** Zero for each point's own normal. */
  direction: v128;
  surface: Surface;
  pointCount: i32;
  rest: usize;
  normals: usize;
  weights: usize;
  points: usize;
  /** The side of the target that a point belongs on, 1 or -1; 0 if it missed, and so must not move. */
  sides: usize;
  method: i32;
  flags: i32;
  snap: i32;
  offset: f32;
  reach: f32;
}

/** Free the result with `release`. */
export function wrapCreate(
  surface: Surface,
  pointCount: i32,
  rest: usize,
  normals: usize,
  weights: usize,
  points: usize,
  sides: usize,
): Wrap {
  const wrap = create<Wrap>();
  wrap.surface = surface;
  wrap.pointCount = pointCount;
  wrap.rest = rest;
  wrap.normals = normals;
  wrap.weights = weights;
  wrap.points = points;
  wrap.sides = sides;
  return wrap;
}

export function wrapConfigure(
  wrap: Wrap,
  method: i32,
  flags: i32,
  snap: i32,
  offset: f32,
  reach: f32,
  x: f32,
  y: f32,
  z: f32,
): void {
  wrap.method = method;
  wrap.flags = flags;
  wrap.snap = snap;
  wrap.offset = offset;
  wrap.reach = reach;
  wrap.direction = normalize(point(x, y, z));
}

/** Takes points from their rest positions to the target. */
export function wrapProject(wrap: Wrap, start: i32, end: i32): void {
  const ownNormals = dot(wrap.direction, wrap.direction) == 0;
  for (let i = start; i < end; i++) {
    const p = pointAt(wrap.rest, i),
      normal = pointAt(wrap.normals, i);
    setPoint(wrap.points, i, p);
    setFloat(wrap.sides, i, 0);
    if (floatAt(wrap.weights, i) == 0) continue;
    if (!search(wrap.surface, wrap.method, wrap.flags, p, ownNormals ? normal : wrap.direction, normal, wrap.reach))
      continue;
    const gradient = outward(wrap.surface, p);
    const startsInside = dot(sub(p, hitPoint(wrap.surface.tree)), gradient) < -wrap.surface.noise();
    setFloat(wrap.sides, i, wrap.snap == INSIDE || (wrap.snap == ON_SURFACE && startsInside) ? -1 : 1);
    snapPoint(wrap, i, gradient, true);
  }
}

/** Takes points back to the target after smoothing. Without `pull`, only those that came too close. */
export function wrapSettle(wrap: Wrap, start: i32, end: i32, pull: bool): void {
  for (let i = start; i < end; i++) {
    const p = pointAt(wrap.points, i);
    if (floatAt(wrap.sides, i) == 0) continue;
    if (!search(wrap.surface, NEAREST_SURFACE, wrap.flags, p, zero(), pointAt(wrap.normals, i), Infinity)) continue;
    snapPoint(wrap, i, outward(wrap.surface, p), pull);
  }
}

/**
 * The unit line from `hit()` to p, turned to point out of the surface. Offsetting along it, rather than along a face's
 * normal, keeps apart the points that share one nearest edge or corner.
 */
export function outward(surface: Surface, p: v128): v128 {
  const normal = surface.pseudoNormal(),
    away = sub(p, hitPoint(surface.tree)),
    distance = length(away);
  if (distance <= 4 * surface.noise()) return normal;
  return scale(away, (dot(away, normal) < 0 ? <f32>-1 : 1) / distance);
}

function snapPoint(wrap: Wrap, i: i32, gradient: v128, pull: bool): void {
  const target = hitPoint(wrap.surface.tree),
    side = floatAt(wrap.sides, i);
  const isClear = side * dot(sub(pointAt(wrap.points, i), target), gradient) >= wrap.offset;
  if (isClear && (!pull || wrap.snap == INSIDE || wrap.snap == OUTSIDE)) return;
  setPoint(
    wrap.points,
    i,
    addScaled(target, wrap.snap == ABOVE_SURFACE ? wrap.surface.smoothNormal() : gradient, side * wrap.offset),
  );
}

/** Moves each point's displacement halfway to its neighbours' mean. `scratch` holds a v128 per point. */
export function wrapSmooth(wrap: Wrap, starts: usize, neighbours: usize, scratch: usize): void {
  for (let i = 0; i < wrap.pointCount; i++) setPoint(scratch, i, sub(pointAt(wrap.points, i), pointAt(wrap.rest, i)));
  for (let i = 0; i < wrap.pointCount; i++) {
    const start = intAt(starts, i),
      end = intAt(starts, i + 1);
    if (floatAt(wrap.sides, i) == 0 || start == end) continue;
    let sum = zero();
    for (let at = start; at < end; at++) sum = add(sum, pointAt(scratch, intAt(neighbours, at)));
    setPoint(
      wrap.points,
      i,
      add(pointAt(wrap.rest, i), lerp(pointAt(scratch, i), scale(sum, 1 / <f32>(end - start)), 0.5)),
    );
  }
}

/** Writes each point's weighted displacement, and returns how many of the source's vertices hit. */
export function wrapFinish(wrap: Wrap, shifts: usize, pointOfVertex: usize, vertexCount: i32): i32 {
  for (let i = 0; i < wrap.pointCount; i++) {
    setPoint(shifts, i, scale(sub(pointAt(wrap.points, i), pointAt(wrap.rest, i)), floatAt(wrap.weights, i)));
  }
  let hits = 0;
  for (let vertex = 0; vertex < vertexCount; vertex++)
    hits += <i32>(floatAt(wrap.sides, intAt(pointOfVertex, vertex)) != 0);
  return hits;
}
