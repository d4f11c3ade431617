// Operations on one number per point of a layer.
import { shortestPaths } from "../mesh/geodesic.js";
import { type Lists, piecesOf } from "../mesh/topology.js";
import type { Layer } from "./layer.js";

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
export function lowerEnvelope(layer: Layer, values: Float32Array, slope: number): Float32Array {
  const { starts, items } = layer.neighbours;
  // Only a point with a higher neighbour can lower anything, and those are few.
  const start = Float64Array.from(values, (value, point) => {
    for (let i = starts[point]; i < starts[point + 1]; i++) if (values[items[i]] > value) return value / slope;
    return Infinity;
  });
  const { distances } = shortestPaths(layer.home, layer.neighbours, start);
  return values.map((value, point) => (slope * distances[point] < value ? slope * distances[point] : value));
}

/** The lowest field that is nowhere below `values`, on the same terms. */
export const upperEnvelope = (layer: Layer, values: Float32Array, slope: number): Float32Array =>
  lowerEnvelope(layer, values.map((value) => -value), slope).map((value) => 0 - value);

/** The connected groups of the points that pass a test. */
export function patchesOf({ edgeEnds, count }: Layer, isIn: (point: number) => boolean): number[][] {
  const inside = new Uint8Array(count).map((_, point) => Number(isIn(point)));
  const { pieceOfPoint } = piecesOf(edgeEnds.filter((point, i) => inside[point] && inside[edgeEnds[i ^ 1]]), count);
  const patches = new Map<number, number[]>();
  inside.forEach((is, point) => {
    if (is) (patches.get(pieceOfPoint[point]) ?? patches.set(pieceOfPoint[point], []).get(pieceOfPoint[point])!).push(point);
  });
  return [...patches.values()];
}

export function someNeighbour({ neighbours: { starts, items } }: Layer, point: number, test: (other: number) => boolean): boolean {
  for (let i = starts[point]; i < starts[point + 1]; i++) if (test(items[i])) return true;
  return false;
}
