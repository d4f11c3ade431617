// Sculpted detail, held in a frame that each point takes from the surface under it: tangent, bitangent and normal.
import { polygonVertexNormals } from "../mesh/polygons.js";
import type { Lists } from "../mesh/topology.js";

/** An edge nearer than this (a sine) to the normal is no guide to a tangent. */
const MIN_LEAN = 1e-3;

/** A level without its own detail, and the frame at each of its points. */
export interface Basis {
  rest: Float32Array;
  frames: Float32Array;
}

export function basisOf(rest: Float32Array, faces: Lists, normals = polygonVertexNormals(rest, faces)): Basis {
  return { rest, frames: framesOf(rest, faces, normals) };
}

/** How `points` differ from the basis, in its frames. */
export function measureDetail({ rest, frames }: Basis, points: Float32Array): Float32Array {
  const detail = new Float32Array(rest.length);
  for (let i = 0; i < detail.length; i += 3) {
    const x = points[i] - rest[i],
      y = points[i + 1] - rest[i + 1],
      z = points[i + 2] - rest[i + 2];
    for (let row = i, at = 3 * i; row < i + 3; row++, at += 3)
      detail[row] = x * frames[at] + y * frames[at + 1] + z * frames[at + 2];
  }
  return detail;
}

export function addDetail({ rest, frames }: Basis, detail: Float32Array): Float32Array {
  const points = new Float32Array(rest.length);
  for (let i = 0; i < points.length; i += 3) {
    const along = detail[i],
      across = detail[i + 1],
      up = detail[i + 2];
    for (let k = i, at = 3 * i; k < i + 3; k++, at++) {
      points[k] = rest[k] + along * frames[at] + across * frames[at + 3] + up * frames[at + 6];
    }
  }
  return points;
}

/** Three orthonormal vectors per point. Saved sculpts depend on this choice: changing it needs a new format version. */
function framesOf(points: Float32Array, faces: Lists, normals: Float32Array): Float32Array {
  const frames = new Float32Array(3 * points.length);
  const isDone = new Uint8Array(points.length / 3);
  // The tangent follows each point's first edge: a choice by topology, which no deformation can make jump.
  const { starts, items } = faces;
  for (let face = 0; face < starts.length - 1; face++) {
    for (let corner = starts[face], end = starts[face + 1]; corner < end; corner++) {
      const point = items[corner];
      if (isDone[point]) continue;
      const from = 3 * point,
        to = 3 * items[corner + 1 < end ? corner + 1 : starts[face]],
        at = 9 * point;
      const x = points[to] - points[from],
        y = points[to + 1] - points[from + 1],
        z = points[to + 2] - points[from + 2];
      const nx = normals[from],
        ny = normals[from + 1],
        nz = normals[from + 2];
      let bx = ny * z - nz * y,
        by = nz * x - nx * z,
        bz = nx * y - ny * x;
      const squared = bx * bx + by * by + bz * bz;
      if (!(squared > MIN_LEAN * MIN_LEAN * (x * x + y * y + z * z))) continue;
      const perLength = 1 / Math.sqrt(squared);
      frames[at + 3] = bx *= perLength;
      frames[at + 4] = by *= perLength;
      frames[at + 5] = bz *= perLength;
      frames[at] = by * nz - bz * ny;
      frames[at + 1] = bz * nx - bx * nz;
      frames[at + 2] = bx * ny - by * nx;
      frames[at + 6] = nx;
      frames[at + 7] = ny;
      frames[at + 8] = nz;
      isDone[point] = 1;
    }
  }
  // With no surface to go by, the detail stays in the mesh's own axes.
  for (let point = isDone.indexOf(0); point >= 0; point = isDone.indexOf(0, point + 1)) {
    frames.set([1, 0, 0, 0, 1, 0, 0, 0, 1], 9 * point);
  }
  return frames;
}
