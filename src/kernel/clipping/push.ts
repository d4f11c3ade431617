// Works out how far each point of one layer moves to clear another, in every pose.
import type { Work } from "../fit/work.js";
import { FACING_OPPOSITE, FACING_SAME } from "../wasm/clippingLayout.js";
import { blur, lowerEnvelope, upperEnvelope } from "./fields.js";
import type { Layer } from "./layer.js";
import { type Pair, probe } from "./pair.js";
import { type ClippingSettings, lengthsOf, wayOf } from "./settings.js";

const { hypot, max, min } = Math;

/** A point goes at most this share of the way across its limb, so that the two sides never meet. */
const LIMB_SHARE = 0.45;
/** The steepest side of a dent. */
const SLOPE = 0.5;
/** A push along one line may leave a face not quite clear, so the rest pose is looked at again. */
const ROUNDS = 3;
/** What the poses need is stretched by this, for the moments between them and the clips that were not given. */
const MARGIN = 1.2;
const EXPOSURE_RAYS = 12;
/** A point that sees this share of the sky may go less than half as deep as a hidden one: for a clip's pose, and for a guess. */
const SEEN = 0.1;
const SEEN_IF_GUESSED = 0.02;

/** Two layers, and how far each has moved already. */
export interface Task {
  pair: Pair;
  /** How far the mover has gone for smaller outfits, all of which count towards this one. */
  start: Distances;
  obstacle: Distances;
  /** The slider to move to its end, or -1. With one, only the rest pose is looked at. */
  slider: number;
  /** Puts whatever hides the mover from view in the rest pose, and lists it. */
  poseCovers(): Layer[];
}

/** How far each point of a layer moves: enough for the rest pose, and enough for every pose. */
export interface Distances {
  atRest: Float32Array;
  total: Float32Array;
}

export function* solvePush(task: Task, settings: ClippingSettings): Work<Distances> {
  const { pair, start, slider } = task;
  const { mover, obstacle, mobility } = pair;
  const { lift, wall } = lengthsOf(settings);
  const { clearance, maxDepth } = settings;
  const way = wayOf(settings);
  const limits = slider < 0 ? pair.limits : limitsWith(pair, slider);

  mover.pose(0);
  const leaders = mover.cast(mover, -way, lift, wall, FACING_SAME, mobility).triangles;
  yield 0;
  function* settle(moved: Float32Array, obstacleMoved: Float32Array): Work<Float32Array> {
    obstacle.pose(0, obstacleMoved, slider);
    for (let round = 0; round < ROUNDS; round++) {
      mover.pose(0, moved, slider);
      const { needs } = probe(pair, plus(limits, moved, -1), false, settings);
      yield 0;
      if (!needs.some((need) => need > clearance / 10 + lift)) break;
      moved = round === 0 ? smooth(pair, moved, plus(moved, needs), limits, leaders) : plus(moved, needs);
      yield 0;
    }
    return moved;
  }
  const atRest = yield* settle(start.atRest, task.obstacle.atRest);
  const poseCount = slider < 0 ? mover.data.poses.length : 1;
  if (poseCount === 1) return { atRest, total: atRest };
  const before = yield* settle(larger(atRest, start.total), task.obstacle.total);

  // A push that only some poses need is there in all the others too, so it must be small wherever it can be seen.
  let allowance: Float32Array = new Float32Array(mover.count).fill(maxDepth);
  if (way > 0) {
    mover.pose(0, before);
    const exposure = mover.exposure(task.poseCovers(), mobility, EXPOSURE_RAYS, 0, lift).map((share, point) =>
      (mobility[point] ? share : 1));
    yield 0;
    const [least, seen] = mover.data.guessed ? [clearance / 2, SEEN_IF_GUESSED] : [clearance, SEEN];
    allowance = blur(mover.neighbours, exposure, 1).map((share) => least + (maxDepth * (1 - share) ** 2) / (1 + share / seen));
    allowance = lowerEnvelope(mover, allowance, 2 * SLOPE);
  }
  const caps = limits.map((limit, point) => max(before[point], min(limit, atRest[point] + allowance[point])));
  const [room, reach] = [plus(caps, before, -1), plus(limits, before, -1)];
  let most: Float32Array = new Float32Array(mover.count);
  for (let pose = 1; pose < poseCount; pose++) {
    mover.pose(pose, before);
    obstacle.pose(pose, task.obstacle.total);
    const { needs, through } = probe(pair, room, true, settings);
    dropHopeless(mover, needs, through, reach, wall);
    most = larger(most, needs);
    yield pose / poseCount;
  }
  const wanted = most.map((need, point) => min(caps[point], before[point] + MARGIN * need));
  return { atRest, total: smooth(pair, before, wanted, caps, leaders) };
}

/** Where a whole limb passes through a garment, thinning it would only move the line at which it does, so it is left alone. */
function dropHopeless(
  { neighbours: { starts, items } }: Layer, needs: Float32Array, through: Float32Array, room: Float32Array, slack: number,
): void {
  const patch: number[] = [];
  const take = (point: number): void => {
    patch.push(point);
    needs[point] = 0;
    through[point] = -Infinity;
  };
  for (let point = 0; point < needs.length; point++) if (through[point] > room[point] + slack) take(point);
  for (const point of patch) {
    for (let i = starts[point]; i < starts[point + 1]; i++) if (through[items[i]] > 0) take(items[i]);
  }
}

/** a + scale b */
export function plus(a: Float32Array, b: Float32Array, scale = 1): Float32Array {
  const sum = new Float32Array(a.length);
  for (let i = 0; i < a.length; i++) sum[i] = a[i] + scale * b[i];
  return sum;
}

export function larger(a: Float32Array, b: Float32Array): Float32Array {
  const most = new Float32Array(a.length);
  for (let i = 0; i < a.length; i++) most[i] = a[i] > b[i] ? a[i] : b[i];
  return most;
}

/** How far each point of a layer can go before it nears the middle of its own limb. */
export function limitsOf(layer: Layer, mobility: Float32Array, settings: ClippingSettings): Float32Array {
  const { maxDepth } = settings;
  layer.pose(0);
  const { distances } =
    layer.cast(layer, wayOf(settings), lengthsOf(settings).lift, maxDepth / LIMB_SHARE, FACING_OPPOSITE, mobility);
  return distances.map((distance, point) => (mobility[point] > 0 ? min(maxDepth, LIMB_SHARE * distance) : 0));
}

/** What a slider adds to a limb can be taken off it again. */
function limitsWith({ mover, limits }: Pair, slider: number): Float32Array {
  const moves = mover.data.sliders[slider];
  return moves ? limits.map((limit, point) =>
    limit && limit + hypot(moves[3 * point], moves[3 * point + 1], moves[3 * point + 2])) : limits;
}

/**
 * Smooths what `wanted` adds to `before`, taking none of it away and keeping within `caps`. `leaders` names the triangle,
 * if any, that would run into each point from behind: a garment's other wall, which takes the point along.
 */
function smooth(
  { mover, mobility }: Pair, before: Float32Array, wanted: Float32Array, caps: Float32Array, leaders: Int32Array,
): Float32Array {
  const { triangles } = mover.data;
  const floor = wanted.map((distance, point) => {
    const first = 3 * leaders[point];
    const led = first < 0 ? 0 : (wanted[triangles[first]] + wanted[triangles[first + 1]] + wanted[triangles[first + 2]]) / 3;
    return max(distance, led) > before[point] ? max(distance, led) : 0;
  });
  const bound = (values: Float32Array): Float32Array =>
    values.map((value, point) => (mobility[point] < 1 ? wanted[point] : min(caps[point], max(value, floor[point]))));
  let field = upperEnvelope(mover, floor, SLOPE);
  for (let round = 0; round < 2; round++) field = bound(blur(mover.neighbours, field, 1));
  return larger(field, before);
}
