// Decides, at rest, which points of an inner layer a garment is meant to cover.
import type { Work } from "../work.js";
import { FACING_ANY, FACING_COSINE, FACING_OPPOSITE, FACING_SAME } from "../wasm/clippingLayout.js";
import { patchesOf, pointsWhere, someNeighbour } from "./fields.js";
import type { Layer } from "./layer.js";
import { type ClippingSettings, lengthsOf } from "./settings.js";

/** Per point of the inner layer. */
export interface Cover {
  /** 1 if the garment covers it or ought to, and 0 elsewhere. */
  covered: Float32Array;
  /** How far the garment is from it, on either side. */
  gaps: Float32Array;
}

export function* coverOf(inner: Layer, outer: Layer, settings: ClippingSettings): Work<Cover> {
  const { lift, wall, rim, standOff } = lengthsOf(settings);
  const { maxDepth } = settings;
  inner.pose(0);
  outer.pose(0);
  const over = inner.cast(outer, -1, 0, standOff, FACING_ANY);
  yield 0;
  const under = inner.cast(outer, 1, 0, maxDepth, FACING_SAME);
  const candidates = under.distances.map((distance) => Number(distance < Infinity));
  const farSide = inner.cast(inner, 1, lift, 2 * maxDepth, FACING_OPPOSITE, candidates).distances;
  const ownSheet = inner.cast(inner, 1, lift, 2 * maxDepth, FACING_SAME, candidates).distances;
  yield 0;
  const isBeneath = (point: number): boolean => over.cosines[point] > FACING_COSINE;
  // A garment beyond the far side of a limb is one that the limb lies on.
  const isOutside = (point: number): boolean => !isBeneath(point) && under.distances[point] < farSide[point];

  const cover = new Float32Array(inner.count).map((_, point) => Number(isBeneath(point) || isOutside(point)));
  const shows = new Uint8Array(inner.count);
  for (const patch of patchesOf(inner, isOutside)) {
    const count = (test: (point: number) => boolean): number =>
      patch.reduce((sum, point) => sum + Number(test(point)), 0);
    const isLined = (own: Float32Array, point: number): boolean =>
      own[point] > under.distances[point] && own[point] < Infinity;
    // A limb sunk into the garment: it is solid, and the part that wears the garment lies beyond it.
    const isLimb =
      count((point) => isLined(ownSheet, point) && farSide[point] > wall && farSide[point] < Infinity) >
      patch.length / 2;
    // A collar: it lies over its own layer with the garment between, and got there round the border, not through the cloth.
    const hasEdge = patch.some((point) => inner.onBorder[point]);
    const isFolded =
      count((point) => isLined(ownSheet, point) || (hasEdge && farSide[point] < under.distances[point] + 2 * wall)) >
      patch.length / 2;
    const outline = count(
      (point) => inner.onBorder[point] > 0 || someNeighbour(inner, point, (other) => !isOutside(other)),
    );
    const crossing = count((point) => someNeighbour(inner, point, isBeneath));
    if (crossing < outline / 2 && (isLimb || isFolded)) for (const point of patch) shows[point] = 1;
  }
  yield 0;

  const covered = cover.map((value, point) => (shows[point] ? 0 : value));
  const gaps = cover.map((_, point) =>
    isBeneath(point) ? over.distances[point] : isOutside(point) ? under.distances[point] : 0,
  );
  const fringe = pointsWhere(
    inner,
    (point) => !cover[point] && someNeighbour(inner, point, (other) => covered[other] > 0),
  );
  const { starts, items } = inner.neighbours;
  inner.nearest(outer, fringe, rim).forEach(({ triangle, distance }, i) => {
    if (triangle < 0 || someNeighbour(inner, fringe[i], (other) => shows[other] > 0)) return;
    // No further from the cloth than its neighbours are, or with most of them covered: its ray went through a slit between two pieces.
    const isAmong = someNeighbour(inner, fringe[i], (other) => isOutside(other) && distance < 1.2 * gaps[other]);
    const around = items.subarray(starts[fringe[i]], starts[fringe[i] + 1]);
    if (isAmong || around.filter((other) => cover[other] > 0).length > 0.6 * around.length) covered[fringe[i]] = 1;
  });
  return { covered, gaps };
}
