// Operations on one number per point of a layer.
import { MinQueue } from "../mesh/geodesic.js";
import { distanceBetween } from "../mesh/measure.js";
import type { Lists } from "../mesh/topology.js";
import type { Layer } from "./layer.js";

const { fround } = Math;

/** Replaces each point's `width` numbers by their mean over it and its neighbours. */
export function blur({ starts, items }: Lists, values: Float32Array, rounds: number, width = 1): Float32Array {
  for (let round = 0; round < rounds; round++) {
    const before = values;
    values = new Float32Array(before.length);
    for (let point = 0; point < starts.length - 1; point++) {
      for (let k = 0; k < width; k++) {
        let sum = before[width * point + k];
        for (let i = starts[point]; i < starts[point + 1]; i++) sum += before[width * items[i] + k];
        values[width * point + k] = sum / (starts[point + 1] - starts[point] + 1);
      }
    }
  }
  return values;
}

/** The highest field that is nowhere above `values`, and changes by no more than `slope` per unit along the surface. */
export function lowerEnvelope(
  { home, neighbours: { starts, items } }: Layer,
  values: Float32Array,
  slope: number,
): Float32Array {
  const [field, queue] = [values.slice(), new MinQueue()];
  const spread = (point: number): void => {
    for (let i = starts[point]; i < starts[point + 1]; i++) {
      const next = items[i];
      if (field[next] <= field[point]) continue;
      const value = fround(field[point] + slope * distanceBetween(home, point, next));
      if (value < field[next]) queue.push(next, (field[next] = value));
    }
  };
  for (let point = 0; point < field.length; point++) if (field[point] === values[point]) spread(point);
  while (queue.size > 0) spread(queue.pop());
  return field;
}

/** The lowest field that is nowhere below `values`, on the same terms. */
export function upperEnvelope(layer: Layer, values: Float32Array, slope: number): Float32Array {
  const zero = new Float32Array(values.length);
  return plus(zero, lowerEnvelope(layer, plus(zero, values, -1), slope), -1);
}

/** a + scale b */
export function plus(a: Float32Array, b: Float32Array, scale = 1): Float32Array {
  const sum = new Float32Array(a.length);
  for (let i = 0; i < a.length; i++) sum[i] = a[i] + scale * b[i];
  return sum;
}

export function larger(
  a: Float32Array,
  b: Float32Array,
  most: Float32Array = new Float32Array(a.length),
): Float32Array {
  for (let i = 0; i < a.length; i++) most[i] = a[i] > b[i] ? a[i] : b[i];
  return most;
}

export function smaller(a: Float32Array, b: Float32Array): Float32Array {
  const least = new Float32Array(a.length);
  for (let i = 0; i < a.length; i++) least[i] = a[i] < b[i] ? a[i] : b[i];
  return least;
}

/** `now` where it is above `before`, and 0 elsewhere. */
export function newIn(now: Float32Array, before: Float32Array): Float32Array {
  const added = new Float32Array(now.length);
  for (let i = 0; i < now.length; i++) if (now[i] > before[i]) added[i] = now[i];
  return added;
}

export function pointsWhere({ count }: Layer, test: (point: number) => boolean): number[] {
  const points: number[] = [];
  for (let point = 0; point < count; point++) if (test(point)) points.push(point);
  return points;
}

/** The connected groups of the points that pass a test. */
export function patchesOf(layer: Layer, isIn: (point: number) => boolean): number[][] {
  const { starts, items } = layer.neighbours;
  const [points, free, patches] = [pointsWhere(layer, isIn), new Uint8Array(layer.count), [] as number[][]];
  for (const point of points) free[point] = 1;
  for (const first of points) {
    if (!free[first]) continue;
    const patch = [first];
    free[first] = 0;
    for (const point of patch) {
      for (let i = starts[point]; i < starts[point + 1]; i++) {
        if (free[items[i]]) patch.push(items[i]);
        free[items[i]] = 0;
      }
    }
    patches.push(patch.sort((a, b) => a - b));
  }
  return patches;
}

export const areaOf = ({ areas }: Layer, points: number[]): number =>
  points.reduce((sum, point) => sum + areas[point], 0);

export function someNeighbour(
  { neighbours: { starts, items } }: Layer,
  point: number,
  test: (other: number) => boolean,
): boolean {
  for (let i = starts[point]; i < starts[point + 1]; i++) if (test(items[i])) return true;
  return false;
}
