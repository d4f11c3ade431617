// Keeps a dent out of sight. A static shape is there in every pose, so it may be only as deep as it is hidden.
import type { Work } from "../work.js";
import { blur, pointsWhere, someNeighbour } from "./fields.js";
import type { Layer } from "./layer.js";
import type { Pair } from "./pair.js";
import type { Lengths } from "./settings.js";

const { ceil, max, min, sqrt } = Math;

/** A point with this exposure is in plain view, and does not move at all. */
const IN_VIEW = 0.4;
/** A point right under the edge of a hem has an exposure of somewhat over a half. */
const UNDER_EDGE = 0.75;
/** It goes at most this share of the way that one further under may. */
const AT_EDGE = 0.58;
/** The deeper a dent, the smaller the glimpse that gives it away, and the more rays it takes to find one. */
const MOST_RAYS = 8;
const CLOSE_RAYS = 16;

/**
 * The exposure of each point of a dent `moved` deep. Over several poses it is the root mean square, so that
 * one pose in plain view counts. `poseWith` puts the dented layer in a pose, and gives whatever hides it there.
 */
export function* exposureOf(
  layer: Layer,
  moved: Float32Array,
  poses: number[],
  poseWith: (pose: number) => Layer[],
  { unnoticed }: Lengths,
): Work<Float32Array> {
  const [rays, squares] = [new Float32Array(layer.count), new Float32Array(layer.count)];
  for (let point = 0; point < rays.length; point++) {
    rays[point] = ceil(min(MOST_RAYS, moved[point] / unnoticed / 3) / sqrt(poses.length));
  }
  for (const pose of rays.some(Boolean) ? poses : []) {
    const covers = poseWith(pose);
    const exposure = layer.exposure(covers, rays, pose);
    // A few rays give a noisy share. Squaring would take that for exposure, and in one pose it would leave a ragged edge.
    const even = poses.length > 1 ? blur(layer.neighbours, exposure, 1) : lookCloser(layer, covers, rays, exposure);
    for (let point = 0; point < squares.length; point++) squares[point] += even[point] ** 2 / poses.length;
    yield 0;
  }
  for (let point = 0; point < squares.length; point++) squares[point] = rays[point] && sqrt(squares[point]);
  return squares;
}

/** The exposure again, by many rays, of the points that were glimpsed and those beside them, which are few. */
function lookCloser(layer: Layer, covers: Layer[], rays: Float32Array, exposure: Float32Array): Float32Array {
  const closer = new Float32Array(layer.count);
  const { starts, items } = layer.neighbours;
  for (let point = 0; point < closer.length; point++) {
    if (exposure[point] === 0) continue;
    closer[point] = CLOSE_RAYS;
    for (let i = starts[point]; i < starts[point + 1]; i++) closer[items[i]] ||= min(rays[items[i]], 1) * MOST_RAYS;
  }
  return layer.exposure(covers, closer, 1);
}

/** The exposure of each point which was held short of `moved`, where it is now: on the lip of the dent. */
export function lipExposureOf(layer: Layer, covers: Layer[], allowed: Float32Array, moved: Float32Array): Float32Array {
  const rays = allowed.map((distance, point) => (distance > 0 && distance < moved[point] ? CLOSE_RAYS : 0));
  return layer.exposure(covers, rays, 0, true);
}

/** How far each point may move without its being noticed, given its exposure. `slack` is added. */
export function allowancesOf(exposure: Float32Array, slack: Float32Array, { unnoticed }: Lengths): Float32Array {
  const allowances = new Float32Array(exposure.length);
  for (let point = 0; point < allowances.length; point++) {
    allowances[point] = slack[point] + unnoticed * max(0, 1 / exposure[point] - 1 / IN_VIEW);
  }
  return allowances;
}

/** Per point: where it started, where it would have to go, how far through it was, and its exposure there. */
type Dent = Record<"from" | "moved" | "crossed" | "exposure", Float32Array>;

/** Raises `allowed` where a tight hem, or the edges of a slit, need only press a little into what was through them. */
export function pressSnugly(
  { mover, mobility }: Pair,
  dent: Dent,
  allowed: Float32Array,
  { snug, rim }: Lengths,
): void {
  const { from, moved, crossed, exposure } = dent;
  for (const point of pointsWhere(
    mover,
    (one) => allowed[one] < moved[one] && exposure[one] * mover.areas[one] < rim ** 2,
  )) {
    const isInSlit =
      someNeighbour(mover, point, (other) => crossed[other] > 0) &&
      !someNeighbour(mover, point, (other) => mobility[other] === 0);
    if (moved[point] < snug && exposure[point] < IN_VIEW && (crossed[point] > 0 || isInSlit)) {
      allowed[point] = moved[point];
    } else if (exposure[point] < UNDER_EDGE && crossed[point] > 0 && from[point] + crossed[point] < snug / 2) {
      // At the very edge it goes under with less clearance.
      allowed[point] = max(allowed[point], min(moved[point], AT_EDGE * snug));
    }
  }
}
