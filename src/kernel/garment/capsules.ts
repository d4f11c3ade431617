import type { Vec3 } from "../mesh/meshData.js";

const { hypot, max, min, sqrt } = Math;

export interface FittedCapsule {
  a: Vec3;
  b: Vec3;
  radius: number;
  radiusB: number;
}

const FEWEST_POINTS = 8;
/** Radii are found to one part in this many of the widest. */
const BINS = 512;

const dot = (a: ArrayLike<number>, at: number, b: ArrayLike<number>): number => a[at] * b[0] + a[at + 1] * b[1] + a[at + 2] * b[2];

/**
 * A tapered capsule along the long axis of the skin that one bone moves; none if there is too little skin.
 * About `outsideShare` of the skin ends up outside it: 0.5 follows the skin, and more keeps the capsule under it.
 * `areas` weighs the points, so that a finely modelled knee does not pull the axis its way.
 */
export function fitCapsule(points: Float32Array, areas: Float32Array, outsideShare: number): FittedCapsule | undefined {
  const total = areas.reduce((sum, area) => sum + area, 0);
  if (areas.length < FEWEST_POINTS || !(total > 0)) return undefined;
  const centre = new Float64Array(3);
  for (let i = 0; i < points.length; i++) centre[i % 3] += (points[i] * areas[(i / 3) | 0]) / total;
  const offsets = new Float64Array(points.length);
  for (let i = 0; i < points.length; i++) offsets[i] = points[i] - centre[i % 3];
  const axis = longAxis(offsets, areas);
  const radii = new Float64Array(areas.length);
  let [start, end, widest] = [0, 0, 1e-30];
  for (let i = 0; i < areas.length; i++) {
    const t = dot(offsets, 3 * i, axis);
    radii[i] = sqrt(max(0, offsets[3 * i] ** 2 + offsets[3 * i + 1] ** 2 + offsets[3 * i + 2] ** 2 - t * t));
    start = min(start, t);
    end = max(end, t);
    widest = max(widest, radii[i]);
  }
  const halves = [new Float64Array(BINS + 1), new Float64Array(BINS + 1)];
  for (let i = 0; i < areas.length; i++) halves[Number(dot(offsets, 3 * i, axis) > 0)][Math.round((BINS * radii[i]) / widest)] += areas[i];
  const [radius, radiusB] = halves.map((bins, half) => {
    let left = (1 - outsideShare) * bins.reduce((sum, area) => sum + area, 0);
    return min((widest * bins.findIndex((area) => (left -= area) <= 0)) / BINS, half ? end : -start);
  });
  const along = (t: number): Vec3 => [centre[0] + t * axis[0], centre[1] + t * axis[1], centre[2] + t * axis[2]];
  return { a: along(start + radius), b: along(end - radiusB), radius, radiusB };
}

/** The direction of greatest spread, by power iteration on the covariance, from the farthest point. */
function longAxis(offsets: Float64Array, areas: Float32Array): Float64Array {
  const covariance = new Float64Array(9);
  let [axis, farthest] = [new Float64Array(3), 0];
  for (let at = 0; at < offsets.length; at += 3) {
    for (let k = 0; k < 9; k++) covariance[k] += areas[at / 3] * offsets[at + (k % 3)] * offsets[at + ((k / 3) | 0)];
    const squared = offsets[at] ** 2 + offsets[at + 1] ** 2 + offsets[at + 2] ** 2;
    if (squared > farthest) [axis, farthest] = [offsets.slice(at, at + 3), squared];
  }
  for (let pass = 0; pass < 48; pass++) {
    const [x, y, z] = [dot(covariance, 0, axis), dot(covariance, 3, axis), dot(covariance, 6, axis)];
    const length = hypot(x, y, z) || 1;
    [axis[0], axis[1], axis[2]] = [x / length, y / length, z / length];
  }
  return axis;
}
