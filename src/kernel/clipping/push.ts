// Works out how far each point of one layer moves to clear another, in every pose.
import type { Work } from "../work.js";
import { dotAt } from "../mesh/polygons.js";
import { FACING_OPPOSITE } from "../wasm/clippingLayout.js";
import { areaOf, larger, lowerEnvelope, newIn, patchesOf, plus, smaller } from "./fields.js";
import type { Layer } from "./layer.js";
import { type Pair, pokesOf, probe } from "./pair.js";
import { type ClippingSettings, lengthsOf, wayOf } from "./settings.js";
import { allowancesOf, exposureOf, lipExposureOf, pressSnugly } from "./sight.js";
import { type Smoother, smootherOf } from "./smooth.js";

const { max, min, sqrt } = Math;

/** A point goes at most this share of the way across its limb, so that the two sides never meet. */
const LIMB_SHARE = 0.45;
/** The steepest side of a dent. */
export const SLOPE = 0.5;
/** A push along one line may leave a face not quite clear, so the rest pose is looked at again. */
export const ROUNDS = 3;
/** What the poses need is stretched by this, for the moments between them and the clips that were not given. */
const MARGIN = 1.2;
/** How many poses a dent is looked at in, to see whether it shows. */
const POSES_SEEN = 16;
/** A pose that may never be taken earns this share of the dent that a clip's does, where it can be glimpsed. */
const GUESS_SHARE = 0.3;

/** A part is stuck if this share of it cannot get under the garment unseen. */
const STUCK_SHARE = 0.4;
/** A stuck part is dented only if that leaves less than this share of what grazed the garment. */
const WORTHWHILE = 0.7;
/** The steepest way from a part that is seen, and stays, down into a dent that is not. */
const CLIFF = 2;

/** Two layers, and how far each has moved already. */
export interface Task {
  pair: Pair;
  /** How far the mover has gone for smaller outfits, all of which count towards this one. */
  start: Distances;
  /** How the mover and the obstacle have been inflated, for the layers under them. */
  inflations: (Float32Array | undefined)[];
  obstacle: Distances;
  /** How far each point of the mover is out from where it was authored. It may go that far back, however much it shows. */
  slack: Float32Array;
  /** The morph to move to its end, or -1. With one, only the rest pose is looked at. */
  morph: number;
  /** Set if correctives see to the other poses. */
  isRestOnly: boolean;
  /** Puts whatever hides the mover from view in a pose, and lists it. */
  poseCovers(pose: number, part: keyof Distances): Layer[];
}

/** How far each point of a layer moves: enough for the rest pose, and enough for every pose. */
export interface Distances {
  atRest: Float32Array;
  total: Float32Array;
}

export function* solvePush(task: Task, settings: ClippingSettings): Work<Distances> {
  const {
    pair: { mover, mobility },
    start,
    morph,
  } = task;
  mover.pose(0);
  const smooth = smootherOf(mover, mobility, wayOf(settings), SLOPE, lengthsOf(settings));
  yield 0;
  const atRest = yield* settle(task, "atRest", start.atRest, smooth, settings);
  if (morph >= 0 || mover.data.poses.length === 1 || task.isRestOnly) return { atRest, total: atRest };
  const standing = larger(atRest, start.total);
  const before = task.obstacle.total.some((distance, point) => distance !== task.obstacle.atRest[point])
    ? yield* settle(task, "total", standing, smooth, settings)
    : standing;
  return { atRest, total: yield* move(task, before, smooth, settings) };
}

export function isWorthAPush(needs: Float32Array, settings: ClippingSettings): boolean {
  const least = settings.clearance / 10 + lengthsOf(settings).lift;
  return needs.some((need) => need > least);
}

/** Clears the rest pose, starting from `from`. It sets the pair's limits to 0 for any part that is best left alone. */
function* settle(
  task: Task,
  part: keyof Distances,
  from: Float32Array,
  smooth: Smoother,
  settings: ClippingSettings,
): Work<Float32Array> {
  const { pair, morph, inflations, slack } = task;
  const { mover, obstacle, limits } = pair;
  const lengths = lengthsOf(settings);
  for (let attempt = 0; ; attempt++) {
    let [moved, crossed] = [from, from];
    obstacle.pose(0, task.obstacle[part], morph, inflations[1]);
    for (let round = 0; round < ROUNDS; round++) {
      mover.pose(0, moved, morph, inflations[0]);
      const { needs, through } = probe(pair, plus(limits, moved, -1), false, settings);
      if (round === 0) crossed = through;
      yield 0;
      if (!isWorthAPush(needs, settings)) break;
      moved = round === 0 ? smooth(moved, plus(moved, needs), limits) : plus(moved, needs);
      yield 0;
    }
    if (moved === from || wayOf(settings) < 0) return moved;

    mover.pose(0, moved, morph, inflations[0]);
    const exposure = yield* exposureOf(mover, newIn(moved, from), [0], () => task.poseCovers(0, part), lengths);
    const within = (distances: Float32Array, seen: Float32Array): Float32Array =>
      larger(from, smaller(distances, allowancesOf(seen, slack, lengths)));
    const held = within(moved, exposure);
    mover.pose(0, held, morph, inflations[0]);
    const allowed = within(held, lipExposureOf(mover, task.poseCovers(0, part), held, moved));
    pressSnugly(pair, { from, moved, crossed, exposure }, allowed, lengths);
    const meant = attempt > 0 ? [] : meantPoints(task, from, allowed, crossed, settings);
    if (meant.length === 0) return allowed;
    for (const point of meant) limits[point] = from[point];
  }
}

/**
 * Parts that are meant to sink into each other, such as a scarf and the top of a cape: those that are deep through, that cannot
 * get under the garment unseen, and that would graze it as much with the dent that they are `allowed` as without.
 */
function meantPoints(
  { pair: { mover, obstacle }, morph, inflations }: Task,
  from: Float32Array,
  allowed: Float32Array,
  crossed: Float32Array,
  settings: ClippingSettings,
): number[] {
  const { wall } = lengthsOf(settings);
  const isStuck = (point: number): boolean => allowed[point] < from[point] + crossed[point];
  const stuck = patchesOf(mover, (point) => crossed[point] > 0).filter(
    (patch) =>
      patch.some((point) => crossed[point] > wall) &&
      areaOf(mover, patch.filter(isStuck)) > STUCK_SHARE * areaOf(mover, patch),
  );
  if (stuck.length === 0) return [];
  const [before, after] = [from, allowed].map((moved) => {
    mover.pose(0, moved, morph, inflations[0]);
    return pokesOf(mover, obstacle, wall, settings).areas;
  });
  const { starts, items } = mover.neighbours;
  return stuck.flatMap((patch) => {
    const near = [...new Set(patch.flatMap((point) => [point, ...items.subarray(starts[point], starts[point + 1])]))];
    return near.reduce((gain, point) => gain + WORTHWHILE * before[point] - after[point], 0) > 0 ? [] : near;
  });
}

/** Adds what the other poses need to `before`. */
function* move(task: Task, before: Float32Array, smooth: Smoother, settings: ClippingSettings): Work<Float32Array> {
  const { pair, inflations } = task;
  const { mover, obstacle, limits } = pair;
  const { poses, firstGuess } = mover.data;
  const lengths = lengthsOf(settings);
  const room = plus(limits, before, -1);
  const most: Float32Array[] = [new Float32Array(mover.count), new Float32Array(mover.count)];
  for (let pose = 1; pose < poses.length; pose++) {
    mover.pose(pose, before, -1, inflations[0]);
    obstacle.pose(pose, task.obstacle.total, -1, inflations[1]);
    const { needs, through } = probe(pair, room, true, settings);
    dropHopeless(mover, needs, through, room, lengths.wall);
    const kind = Number(pose >= firstGuess);
    most[kind] = larger(most[kind], needs);
    yield pose / poses.length;
  }
  const [given, guessed] = most.map((needs) => plus(before, needs, MARGIN));
  const total = smooth(before, smaller(larger(given, guessed), limits), limits);
  if (wayOf(settings) < 0) return total;

  // A dent that only some poses need is there in all the others too.
  const poseWith = (pose: number): Layer[] => {
    mover.pose(pose, total, -1, inflations[0]);
    return task.poseCovers(pose, "total");
  };
  const looks = Array.from(
    { length: min(POSES_SEEN, (firstGuess > 1 ? firstGuess : poses.length) - 1) },
    (_, i) => i + 1,
  );
  const seenAtRest = yield* exposureOf(mover, newIn(total, before), [0], poseWith, lengths);
  const seenMoving = yield* exposureOf(mover, newIn(total, before), looks, poseWith, lengths);
  const allowances = allowancesOf(larger(seenAtRest, seenMoving), task.slack, lengths);
  const [caps, guessCaps] = [1, firstGuess > 1 ? GUESS_SHARE : 1].map((share) =>
    smaller(
      limits,
      lowerEnvelope(
        mover,
        larger(
          before,
          allowances.map((allowance) => share * allowance),
        ),
        CLIFF,
      ),
    ),
  );
  const held = smaller(total, smooth(before, larger(smaller(given, caps), smaller(guessed, guessCaps)), caps));
  mover.pose(0, held, -1, inflations[0]);
  const onLip = lipExposureOf(mover, task.poseCovers(0, "total"), newIn(held, before), total);
  return larger(before, smaller(held, allowancesOf(onLip, task.slack, lengths)));
}

/** Where a whole limb passes through a garment, thinning it would only move the line at which it does, so it is left alone. */
function dropHopeless(
  { neighbours: { starts, items } }: Layer,
  needs: Float32Array,
  through: Float32Array,
  room: Float32Array,
  slack: number,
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

/** How far each point of a layer can go before it nears the middle of its own limb. */
export function limitsOf(layer: Layer, mobility: Float32Array, settings: ClippingSettings): Float32Array {
  const { maxDepth } = settings;
  layer.pose(0);
  const { distances } = layer.cast(
    layer,
    wayOf(settings),
    lengthsOf(settings).lift,
    maxDepth / LIMB_SHARE,
    FACING_OPPOSITE,
    mobility,
  );
  return distances.map((distance, point) => (mobility[point] > 0 ? min(maxDepth, LIMB_SHARE * distance) : 0));
}

/** How far a layer's inflation and a morph, if any, take each of its points out. The layer is left at rest. */
export function slackOf({ mover, mobility }: Pair, inflation: Float32Array | undefined, morph: number): Float32Array {
  const [slack, moves] = [new Float32Array(mover.count), mover.data.morphs[morph]];
  if (!inflation && !moves) return slack;
  mover.pose(0);
  const [out, slid] = [inflation, moves].map((vectors) => vectors && mover.carry(vectors, "layerToWorld"));
  for (let point = 0; point < slack.length; point++) {
    if (out) slack[point] = max(0, -dotAt(out, point, mover.inward, point));
    if (slid && mobility[point] > 0) slack[point] += sqrt(dotAt(slid, point, slid, point));
  }
  return slack;
}
