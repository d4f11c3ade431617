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
  return starts.slice(1).map((end, face) => end - starts[face]);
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
export function polygonNormal(positions: ArrayLike<number>, { starts, items }: Lists, face: number, out: Float64Array): number {
  out[0] = out[1] = out[2] = 0;
  for (let corner = starts[face] + 2; corner < starts[face + 1]; corner++) {
    areaNormal(positions, items[starts[face]], items[corner - 1], items[corner], part);
    for (let k = 0; k < 3; k++) out[k] += part[k];
  }
  return Math.sqrt(out[0] * out[0] + out[1] * out[1] + out[2] * out[2]);
}

/** Area-weighted unit normals. They depend on no triangulation, so they turn smoothly as the mesh deforms. */
export function polygonVertexNormals(positions: ArrayLike<number>, faces: Lists): Float32Array {
  const sums = new Float64Array(positions.length);
  const normal = new Float64Array(3);
  for (let face = 0; face < faces.starts.length - 1; face++) {
    polygonNormal(positions, faces, face, normal);
    for (let corner = faces.starts[face]; corner < faces.starts[face + 1]; corner++) {
      for (let k = 0; k < 3; k++) sums[3 * faces.items[corner] + k] += normal[k];
    }
  }
  return normalizeEach(sums);
}

/** Each x, y, z at unit length. Zero stays zero. */
export function normalizeEach(vectors: ArrayLike<number>): Float32Array {
  const units = new Float32Array(vectors.length);
  for (let i = 0; i < vectors.length; i += 3) {
    const length = Math.sqrt(dotAt(vectors, i / 3, vectors, i / 3)) || 1;
    for (let k = i; k < i + 3; k++) units[k] = vectors[k] / length;
  }
  return units;
}

/** The dot product of vector `i` of `a` and vector `j` of `b`. */
export function dotAt(a: ArrayLike<number>, i: number, b: ArrayLike<number>, j: number): number {
  return a[3 * i] * b[3 * j] + a[3 * i + 1] * b[3 * j + 1] + a[3 * i + 2] * b[3 * j + 2];
}
