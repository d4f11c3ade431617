import type { MeshData } from "../mesh/meshData.js";
import { TriangleTree } from "./triangleTree.js";

/** For each query, the closest place on the mesh, and the nearest corner of the face that it is on. */
export function nearestCorners(mesh: MeshData, queries: Float32Array): { nearest: Uint32Array; closest: Float32Array } {
  const tree = new TriangleTree(mesh);
  const { triangles, barycentrics: b, points } = tree.closestPoints(queries);
  tree.dispose();
  const heaviest = (i: number): number =>
    b[3 * i] >= Math.max(b[3 * i + 1], b[3 * i + 2]) ? 0 : b[3 * i + 1] >= b[3 * i + 2] ? 1 : 2;
  return {
    nearest: new Uint32Array(triangles).map((triangle, i) => tree.triangles[3 * triangle + heaviest(i)]),
    closest: points,
  };
}
