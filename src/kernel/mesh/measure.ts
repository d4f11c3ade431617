// Small measurements on flat x, y, z lists, for set-up code. The hot loops have their own in wasm.
import { nextCorner } from "./topology.js";

const { sqrt } = Math;

export interface Bounds {
  min: [number, number, number];
  max: [number, number, number];
  diagonal: number;
}

/** The box round all the points, or round those that `picked` names, such as the corners of the faces. */
export function boundsOf(positions: ArrayLike<number>, picked?: ArrayLike<number>): Bounds {
  let [minX, minY, minZ, maxX, maxY, maxZ] = [Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity];
  const count = picked ? picked.length : positions.length / 3;
  for (let i = 0; i < count; i++) {
    const at = 3 * (picked ? picked[i] : i);
    const x = positions[at];
    const y = positions[at + 1];
    const z = positions[at + 2];
    if (x < minX) minX = x;
    if (x > maxX) maxX = x;
    if (y < minY) minY = y;
    if (y > maxY) maxY = y;
    if (z < minZ) minZ = z;
    if (z > maxZ) maxZ = z;
  }
  return {
    min: [minX, minY, minZ],
    max: [maxX, maxY, maxZ],
    diagonal: Math.hypot(maxX - minX, maxY - minY, maxZ - minZ),
  };
}

export function distanceBetween(positions: ArrayLike<number>, a: number, b: number): number {
  const x = positions[3 * a] - positions[3 * b];
  const y = positions[3 * a + 1] - positions[3 * b + 1];
  const z = positions[3 * a + 2] - positions[3 * b + 2];
  return sqrt(x * x + y * y + z * z);
}

export function meanEdge(positions: ArrayLike<number>, triangles: ArrayLike<number>): number {
  let sum = 0;
  for (let corner = 0; corner < triangles.length; corner++)
    sum += distanceBetween(positions, triangles[corner], triangles[nextCorner(corner)]);
  return sum / triangles.length;
}

/** The mean over the triangles of each one's shortest side. */
export function meanShortestSide(positions: ArrayLike<number>, triangles: ArrayLike<number>): number {
  let sum = 0;
  for (let first = 0; first < triangles.length; first += 3) {
    let shortest = Infinity;
    for (let corner = first; corner < first + 3; corner++)
      shortest = Math.min(shortest, distanceBetween(positions, triangles[corner], triangles[nextCorner(corner)]));
    sum += shortest;
  }
  return (3 * sum) / triangles.length;
}

/** Writes (b - a) x (c - a), the normal scaled by twice the area, and returns its length. */
export function areaNormal(positions: ArrayLike<number>, a: number, b: number, c: number, out: Float64Array): number {
  const ux = positions[3 * b] - positions[3 * a];
  const uy = positions[3 * b + 1] - positions[3 * a + 1];
  const uz = positions[3 * b + 2] - positions[3 * a + 2];
  const vx = positions[3 * c] - positions[3 * a];
  const vy = positions[3 * c + 1] - positions[3 * a + 1];
  const vz = positions[3 * c + 2] - positions[3 * a + 2];
  out[0] = uy * vz - uz * vy;
  out[1] = uz * vx - ux * vz;
  out[2] = ux * vy - uy * vx;
  return sqrt(out[0] * out[0] + out[1] * out[1] + out[2] * out[2]);
}

export function areaOf(points: Float32Array, triangles: Uint32Array): number {
  const normal = new Float64Array(3);
  let area = 0;
  for (let i = 0; i < triangles.length; i += 3)
    area += areaNormal(points, triangles[i], triangles[i + 1], triangles[i + 2], normal) / 2;
  return area;
}

/** Area-weighted unit normals; zero for a vertex that no face uses. */
export function vertexNormals(positions: ArrayLike<number>, triangles: ArrayLike<number>): Float32Array {
  const sums = new Float64Array(positions.length);
  const normal = new Float64Array(3);
  for (let t = 0; t < triangles.length; t += 3) {
    areaNormal(positions, triangles[t], triangles[t + 1], triangles[t + 2], normal);
    for (let corner = t; corner < t + 3; corner++) {
      for (let k = 0; k < 3; k++) sums[3 * triangles[corner] + k] += normal[k];
    }
  }
  for (let i = 0; i < sums.length; i += 3) {
    const length = sqrt(sums[i] * sums[i] + sums[i + 1] * sums[i + 1] + sums[i + 2] * sums[i + 2]) || 1;
    for (let k = 0; k < 3; k++) sums[i + k] /= length;
  }
  return new Float32Array(sums);
}

/** The points with the given indices, in that order. */
export function pickPoints(
  positions: ArrayLike<number>,
  picked: ArrayLike<number>,
  out: Float32Array = new Float32Array(3 * picked.length),
): Float32Array {
  for (let i = 0; i < picked.length; i++) {
    const from = 3 * picked[i];
    out[3 * i] = positions[from];
    out[3 * i + 1] = positions[from + 1];
    out[3 * i + 2] = positions[from + 2];
  }
  return out;
}
