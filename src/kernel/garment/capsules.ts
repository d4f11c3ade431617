import type { Vec3 } from "../mesh/meshData.js";

const { hypot, max, min } = Math;

export interface FittedCapsule {
  a: Vec3;
  b: Vec3;
  radius: number;
  radiusB: number;
}

const FEWEST_POINTS = 8;

const dot = (a: readonly number[], b: readonly number[]): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const along = (from: readonly number[], direction: readonly number[], t: number): Vec3 =>
  [from[0] + t * direction[0], from[1] + t * direction[1], from[2] + t * direction[2]];

/**
 * A tapered capsule along the long axis of the skin that one bone moves; none if there is too little skin.
 * About `outsideShare` of the skin ends up outside it: 0.5 follows the skin, and more keeps the capsule under it.
 * `areas` weighs the points, so that a finely modelled knee does not pull the axis its way.
 */
export function fitCapsule(points: Vec3[], areas: number[], outsideShare: number): FittedCapsule | undefined {
  const total = areas.reduce((sum, area) => sum + area, 0);
  if (points.length < FEWEST_POINTS || !(total > 0)) return undefined;
  const centre = points.reduce((sum, point, i) => along(sum, point, areas[i] / total), [0, 0, 0]);
  const offsets = points.map((point) => along(point, centre, -1));
  const axis = longAxis(offsets, areas);
  const samples = offsets.map((offset, i) => {
    const t = dot(offset, axis);
    return { t, radius: hypot(...along(offset, axis, -t)), area: areas[i] };
  });
  const start = samples.reduce((least, { t }) => min(least, t), 0);
  const end = samples.reduce((most, { t }) => max(most, t), 0);
  const radiusOf = (half: typeof samples): number => {
    let left = (1 - outsideShare) * half.reduce((sum, { area }) => sum + area, 0);
    return half.sort((one, other) => one.radius - other.radius).find(({ area }) => (left -= area) <= 0)?.radius ?? 0;
  };
  const radius = min(radiusOf(samples.filter(({ t }) => t <= 0)), -start);
  const radiusB = min(radiusOf(samples.filter(({ t }) => t > 0)), end);
  return { a: along(centre, axis, start + radius), b: along(centre, axis, end - radiusB), radius, radiusB };
}

/** The direction of greatest spread, by power iteration on the covariance. */
function longAxis(offsets: Vec3[], areas: number[]): Vec3 {
  const rows = [0, 1, 2].map((k) => offsets.reduce((sum, offset, i) => along(sum, offset, areas[i] * offset[k]), [0, 0, 0]));
  let axis: Vec3 = offsets.reduce((far, offset) => (dot(offset, offset) > dot(far, far) ? offset : far));
  for (let pass = 0; pass < 48; pass++) {
    const image = rows.map((row) => dot(row, axis));
    axis = along([0, 0, 0], image, 1 / (hypot(...image) || 1));
  }
  return axis;
}
