// Vectors as tuples, for set-up code that handles a few at a time.
import type { Vec3 } from "./meshData.js";

export const vec3At = (points: ArrayLike<number>, index: number): Vec3 => [
  points[3 * index],
  points[3 * index + 1],
  points[3 * index + 2],
];

/** a + s b */
export const addScaled = (a: Vec3, b: Vec3, s: number): Vec3 => [a[0] + s * b[0], a[1] + s * b[1], a[2] + s * b[2]];
export const subtract = (a: Vec3, b: Vec3): Vec3 => addScaled(a, b, -1);
export const lerp = (a: Vec3, b: Vec3, t: number): Vec3 => addScaled(a, subtract(b, a), t);
export const scaled = (a: Vec3, s: number): Vec3 => [s * a[0], s * a[1], s * a[2]];
export const dot = (a: Vec3, b: Vec3): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const distance = (a: Vec3, b: Vec3): number =>
  Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2);
export const normalized = (a: Vec3): Vec3 => scaled(a, 1 / (Math.hypot(...a) || 1));

export const cross = (a: Vec3, b: Vec3): Vec3 => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/** The dot product of a vector with one of a flat list. */
export const dotWith = (points: ArrayLike<number>, index: number, b: Vec3): number =>
  points[3 * index] * b[0] + points[3 * index + 1] * b[1] + points[3 * index + 2] * b[2];

export function distanceToSegment(point: Vec3, a: Vec3, b: Vec3): number {
  const along = subtract(b, a);
  const t = dot(subtract(point, a), along) / (dot(along, along) || 1);
  return distance(point, lerp(a, b, Math.min(1, Math.max(0, t))));
}
