import { pickPoints } from "../mesh/measure.js";
import type { MeshData } from "../mesh/meshData.js";
import { triangulate } from "../mesh/triangulate.js";
import { weld, type Welded, weldPoints } from "../mesh/weld.js";
import { inSlices, SLICE, stage, type Work } from "../work.js";

export function* triangulateInSteps(mesh: MeshData): Work<Uint32Array> {
  if (!mesh.faceSizes) return triangulate(mesh);
  const [indices, sizes] = [new Uint32Array(mesh.indices), new Uint32Array(mesh.faceSizes)];
  const triangles = new Uint32Array(3 * (indices.length - 2 * sizes.length));
  let corner = 0;
  yield* inSlices(
    sizes.length,
    (start, end) => {
      const faceSizes = sizes.subarray(start, end);
      const first = corner;
      for (const size of faceSizes) corner += size;
      const faces = { positions: mesh.positions, indices: indices.subarray(first, corner), faceSizes };
      triangles.set(triangulate(faces), 3 * (first - 2 * start));
    },
    2 * SLICE,
  );
  return triangles;
}

/** Without `keepsFaces` the result has none, and takes a third of the time. */
export function* weldInSteps(mesh: MeshData, keepsFaces = true): Work<Welded> {
  const triangles = yield* stage(triangulateInSteps(mesh), 0, 0.5);
  yield 0.5;
  const welded = (keepsFaces ? weld : weldWithoutFaces)(mesh.positions, triangles);
  yield 1;
  return welded;
}

function weldWithoutFaces(positions: Float32Array, triangles: Uint32Array): Welded {
  const twins = weldPoints(positions, triangles);
  return { ...twins, positions: pickPoints(positions, twins.vertexOfPoint), triangles: new Uint32Array(0) };
}
