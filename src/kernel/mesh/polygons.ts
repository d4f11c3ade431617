import { areaNormal } from "./measure.js";
import type { MeshData } from "./meshData.js";
import type { Lists } from "./topology.js";

/** Each face's vertices. A place in `items` is a corner. */
export function facesOf({ indices, faceSizes }: MeshData): Lists {
  const starts = new Uint32Array((faceSizes?.length ?? indices.length / 3) + 1);
  for (let face = 1; face < starts.length; face++) starts[face] = starts[face - 1] + (faceSizes?.[face - 1] ?? 3);
  return { starts, items: new Uint32Array(indices) };
}

export function sizesOf({ starts }: Lists): Uint32Array {
  const sizes = new Uint32Array(starts.length - 1);
  for (let face = 0; face < sizes.length; face++) sizes[face] = starts[face + 1] - starts[face];
  return sizes;
}

export function faceOfEachCorner({ starts, items }: Lists): Uint32Array {
  const faces = new Uint32Array(items.length);
  for (let face = 0; face < starts.length - 1; face++) {
    for (let corner = starts[face]; corner < starts[face + 1]; corner++) faces[corner] = face;
  }
  return faces;
}

const part = new Float64Array(3);

/** Writes the face's normal scaled by twice its area, and returns that length. Right for concave faces too. */
export function polygonNormal(
  positions: ArrayLike<number>,
  { starts, items }: Lists,
  face: number,
  out: Float64Array,
): number {
  out[0] = out[1] = out[2] = 0;
  for (let corner = starts[face] + 2; corner < starts[face + 1]; corner++) {
    areaNormal(positions, items[starts[face]], items[corner - 1], items[corner], part);
    for (let k = 0; k < 3; k++) out[k] += part[k];
  }
  return Math.sqrt(out[0] * out[0] + out[1] * out[1] + out[2] * out[2]);
}

/** Area-weighted unit normals. They depend on no triangulation, so they turn smoothly as the mesh deforms. */
export function polygonVertexNormals(positions: ArrayLike<number>, faces: Lists): Float32Array {
  const { starts, items } = faces;
  const sums = new Float64Array(positions.length);
  // `polygonNormal`, written out: this runs over every level of a sculpt.
  for (let face = 0; face < starts.length - 1; face++) {
    const start = starts[face],
      end = starts[face + 1],
      a = 3 * items[start],
      b = 3 * items[start + 1];
    const ax = positions[a],
      ay = positions[a + 1],
      az = positions[a + 2];
    let ux = positions[b] - ax,
      uy = positions[b + 1] - ay,
      uz = positions[b + 2] - az;
    let x = 0,
      y = 0,
      z = 0;
    for (let corner = start + 2; corner < end; corner++) {
      const c = 3 * items[corner],
        vx = positions[c] - ax,
        vy = positions[c + 1] - ay,
        vz = positions[c + 2] - az;
      x += uy * vz - uz * vy;
      y += uz * vx - ux * vz;
      z += ux * vy - uy * vx;
      ux = vx;
      uy = vy;
      uz = vz;
    }
    for (let corner = start; corner < end; corner++) {
      const at = 3 * items[corner];
      sums[at] += x;
      sums[at + 1] += y;
      sums[at + 2] += z;
    }
  }
  return normalizeEach(sums);
}

/** Each x, y, z at unit length. Zero stays zero. */
export function normalizeEach(vectors: ArrayLike<number>): Float32Array {
  const units = new Float32Array(vectors.length);
  for (let i = 0; i < vectors.length; i += 3) {
    const x = vectors[i],
      y = vectors[i + 1],
      z = vectors[i + 2],
      length = Math.sqrt(x * x + y * y + z * z) || 1;
    units[i] = x / length;
    units[i + 1] = y / length;
    units[i + 2] = z / length;
  }
  return units;
}

/** The dot product of vector `i` of `a` and vector `j` of `b`. */
export function dotAt(a: ArrayLike<number>, i: number, b: ArrayLike<number>, j: number): number {
  return a[3 * i] * b[3 * j] + a[3 * i + 1] * b[3 * j + 1] + a[3 * i + 2] * b[3 * j + 2];
}
