import { withoutCaps } from "./caps.js";
import { distinctTriangles } from "./weld.js";
import { windAlike } from "./winding.js";

/**
 * What welding and `windAlike` make of the faces, for a caller that must keep the vertices apart, as along UV seams:
 * none is collapsed, doubled or flat, and neighbours are wound alike. `positions` has one entry per vertex.
 */
export function tidyFaces(positions: Float32Array, triangles: Uint32Array, pointOfVertex: Uint32Array): Uint32Array {
  const pointCount = pointOfVertex.reduce((a, b) => Math.max(a, b), 0) + 1;
  const faces = new Uint32Array(triangles.length / 3);
  const distinct = distinctTriangles(triangles, pointOfVertex, pointCount, faces);
  const wound = windAlike(distinct, pointCount);
  const tidy = new Uint32Array(distinct.length);
  for (let t = 0; t < tidy.length; t += 3) {
    const [from, turn] = [3 * faces[t / 3], Number(wound[t + 1] !== distinct[t + 1])];
    tidy[t] = triangles[from];
    tidy[t + 1] = triangles[from + 1 + turn];
    tidy[t + 2] = triangles[from + 2 - turn];
  }
  return withoutCaps(positions, tidy);
}
