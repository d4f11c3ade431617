// Works out how far each point of one layer moves to clear another, in every pose.
import type { Work } from "../fit/work.js";
import { FACING_OPPOSITE, FACING_SAME } from "../wasm/clippingLayout.js";
import { blur, lowerEnvelope, upperEnvelope } from "./fields.js";
import type { Layer } from "./layer.js";
import { type Pair, probe } from "./pair.js";
import { type ClippingSettings, lengthsOf, wayOf } from "./settings.js";

const { max, min } = Math;
export const TUNE: Record<string, number> = { thick: 0.7, slope: 0.5, full: 0.3, seen: 1, capSlope: 1, margin: 1.2, rounds: 3, rays: 12 };

/** Two layers, and how far each has moved already. Depths are signed as {@link Layer.pose} takes them. */
export interface Task {
  pair: Pair;
  moverDepths: Float32Array;
  obstacleDepths: Float32Array;
  /** The slider to move to its end, or -1. With one, only the rest pose is looked at. */
  slider: number;
  /** Puts whatever hides the mover from view in the rest pose, and lists it. */
  poseCovers(): Layer[];
}

/** Distances to move further, per point of the mover: enough for the rest pose, and enough for every pose. */
export interface Distances {
  atRest: Float32Array;
  total: Float32Array;
}

export function* solvePush(task: Task, settings: ClippingSettings): Work<Distances> {
  const { pair, moverDepths, obstacleDepths, slider } = task;
  const { mover, obstacle, mobility } = pair;
  const { lift, wall } = lengthsOf(settings);
  const { clearance, maxDepth } = settings;
  const way = wayOf(settings);
  const poseMover = (pose: number, moved: Float32Array): void => mover.pose(pose, plus(moverDepths, moved, way), slider);

  let moved: Float32Array = new Float32Array(mover.count);
  poseMover(0, moved);
  obstacle.pose(0, obstacleDepths, slider);
  const limits = limitsOf(pair, settings);
  const leaders = mover.cast(mover, -way, lift, wall, FACING_SAME, mobility).triangles;
  yield 0;
  for (let round = 0; round < TUNE.rounds; round++) {
    const { needs } = probe(pair, plus(limits, moved, -1), settings);
    yield 0;
    if (!needs.some((need) => need > clearance / 10 + lift)) break;
    moved = plus(moved, needs);
    if (round === 0) moved = smooth(pair, moved, limits, leaders);
    poseMover(0, moved);
    yield 0;
  }
  const atRest = moved;
  const poseCount = slider < 0 ? mover.data.poses.length : 1;
  if (poseCount === 1) return { atRest, total: atRest };

  // A push that only some poses need is there in all the others too, so it must be small wherever it can be seen.
  let allowance: Float32Array = new Float32Array(mover.count).fill(maxDepth);
  if (way > 0) {
    const exposure = blur(mover.neighbours, mover.exposure(task.poseCovers(), mobility, TUNE.rays, 0, lift).map((e, point) => (mobility[point] ? e : 1)), 1);
    yield 0;
    allowance = exposure.map((share) => TUNE.seen * clearance + maxDepth * max(0, 1 - share / TUNE.full) ** 2);
    allowance = lowerEnvelope(mover, allowance, TUNE.capSlope);
  }
  const caps = limits.map((limit, point) => min(limit, atRest[point] + allowance[point]));
  for (let pose = 1; pose < poseCount; pose++) {
    poseMover(pose, moved);
    obstacle.pose(pose, obstacleDepths);
    moved = plus(moved, probe(pair, plus(caps, moved, -1), settings).needs);
    yield pose / poseCount;
  }
  const wanted = moved.map((distance, point) => min(caps[point], atRest[point] + TUNE.margin * (distance - atRest[point])));
  return { atRest, total: smooth(pair, wanted, caps, leaders) };
}

/** a + scale b */
export function plus(a: Float32Array, b: Float32Array, scale = 1): Float32Array {
  const sum = new Float32Array(a.length);
  for (let i = 0; i < a.length; i++) sum[i] = a[i] + scale * b[i];
  return sum;
}

/** How far each point can go, as the mover is posed, before it nears the far side of its own limb. */
export function limitsOf({ mover, mobility }: Pair, settings: ClippingSettings): Float32Array {
  const { maxDepth } = settings;
  const { distances } = mover.cast(mover, wayOf(settings), lengthsOf(settings).lift, maxDepth / TUNE.thick, FACING_OPPOSITE, mobility);
  return distances.map((distance, point) => (mobility[point] > 0 ? min(maxDepth, TUNE.thick * distance) : 0));
}

/**
 * Turns needs into a smooth field that meets them and keeps within `caps`. `leaders` names the triangle, if any, that
 * would run into each point from behind: the other wall of a garment, which takes the point along to keep its thickness.
 */
function smooth({ mover, mobility }: Pair, needs: Float32Array, caps: Float32Array, leaders: Int32Array): Float32Array {
  const { triangles } = mover.data;
  const floor = needs.map((need, point) => {
    const first = 3 * leaders[point];
    return first < 0 ? need : max(need, (needs[triangles[first]] + needs[triangles[first + 1]] + needs[triangles[first + 2]]) / 3);
  });
  const bound = (values: Float32Array): Float32Array =>
    values.map((value, point) => min(caps[point], mobility[point] < 1 ? needs[point] : max(value, floor[point])));
  let field = bound(upperEnvelope(mover, floor, TUNE.slope));
  for (let round = 0; round < 2; round++) field = bound(blur(mover.neighbours, field, 1));
  return field;
}
