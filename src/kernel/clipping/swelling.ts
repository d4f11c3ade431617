// Turns what a garment is asked to do at a few points into a smooth change of its shape. Vectors are in the world, at rest.
import { distanceBetween } from "../mesh/measure.js";
import { dotAt } from "../mesh/polygons.js";
import { pointsWhere } from "./fields.js";
import type { Layer } from "./layer.js";
import type { Lengths } from "./settings.js";

const { floor, max, min, sqrt } = Math;

/** For the moments between the poses. */
const MARGIN = 1.15;
/** Blending shortens lifts that point different ways. Up to this much of that is made up for: opposite ones are to cancel. */
const MOST_GAIN = 2;
/** A lift holds in full over this share of its spread, so that there is no dip between one source and the next. */
const PLATEAU = 0.2;
const CELLS_PER_SPREAD = 6;

const lengthAt = (vectors: Float32Array, point: number): number => sqrt(dotAt(vectors, point, vectors, point));

export const volumeOf = ({ areas }: Layer, swelling: Float32Array): number =>
  areas.reduce((sum, area, point) => sum + area * lengthAt(swelling, point), 0);

/** The points that are lifted. The longest in each small cell stands for the rest, so that a dense mesh costs no more. */
export function sourcesOf(garment: Layer, lifts: Float32Array, { spread }: Lengths): number[] {
  const cells = new Map<string, number>();
  for (const point of pointsWhere(garment, (one) => lengthAt(lifts, one) > 0)) {
    // Counted from a point of the garment, the cells go where it goes.
    const cell = String(
      [0, 1, 2].map((k) => floor((CELLS_PER_SPREAD * (garment.home[3 * point + k] - garment.home[k])) / spread + 0.5)),
    );
    if (!cells.has(cell) || lengthAt(lifts, point) > lengthAt(lifts, cells.get(cell)!)) cells.set(cell, point);
  }
  return [...cells.values()];
}

/** `before`, and a field that is about `lifts` at the sources. It spreads through space, so that pockets and linings go along. */
export function swell(
  garment: Layer,
  before: Float32Array,
  lifts: Float32Array,
  sources: number[],
  lengths: Lengths,
): Float32Array {
  const {
    home,
    inward,
    count,
    data: { excluded },
  } = garment;
  const { inflation, spread } = lengths;
  const field = new Float32Array(3 * count);
  const [weights, reaches] = [new Float64Array(count), new Float64Array(count)];
  for (const source of sources) {
    const length = lengthAt(lifts, source);
    // The higher a swelling, the wider.
    const radius = spread * (0.6 + min(1, length / inflation));
    for (let point = 0; point < count; point++) {
      const far = max(0, distanceBetween(home, point, source) / radius - PLATEAU) / (1 - PLATEAU);
      if (far >= 1) continue;
      // The other side of a sleeve stays.
      const near = (1 - far * far * (3 - 2 * far)) * min(1, max(0, 1 + 2 * dotAt(inward, point, inward, source)));
      const weight = near ** 2 * length;
      for (let k = 0; k < 3; k++)
        field[3 * point + k] += weight * near * min(MARGIN, inflation / length) * lifts[3 * source + k];
      weights[point] += weight;
      reaches[point] = max(reaches[point], near * min(MARGIN * length, inflation));
    }
  }
  for (let point = 0; point < count; point++) {
    const gain =
      lengthAt(field, point) > 0 ? min(MOST_GAIN / weights[point], reaches[point] / lengthAt(field, point)) : 0;
    for (let i = 3 * point; i < 3 * point + 3; i++) field[i] = before[i] + gain * field[i];
    // It never goes inward, nor too far.
    const sunk = max(0, dotAt(field, point, inward, point));
    const share = excluded[point] ? 0 : min(1, inflation / lengthAt(field, point));
    for (let i = 3 * point; i < 3 * point + 3; i++) field[i] = share * (field[i] - sunk * inward[i]);
  }
  return field;
}
