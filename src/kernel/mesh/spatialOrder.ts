import { boundsOf, pickPoints } from "./measure.js";

/** The given points, reordered so that each run of `size` of them is compact: a k-d tree's leaves, left to right. */
export function inClusters(positions: Float32Array, points: number[], size: number): number[] {
  if (points.length <= size) return points;
  const { min, max } = boundsOf(pickPoints(positions, points));
  const extents = max.map((value, k) => value - min[k]);
  const axis = extents.indexOf(Math.max(...extents));
  const sorted = points.slice().sort((a, b) => positions[3 * a + axis] - positions[3 * b + axis] || a - b);
  const half = size * Math.ceil(points.length / (2 * size));
  return inClusters(positions, sorted.slice(0, half), size).concat(inClusters(positions, sorted.slice(half), size));
}
