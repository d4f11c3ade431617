import type { MeshData } from "../mesh/meshData.js";
import { triangulate } from "../mesh/triangulate.js";
import { weld, type Welded } from "../mesh/weld.js";
import type { Work } from "./work.js";

export function* weldInSteps(mesh: MeshData): Work<Welded> {
  const triangles = triangulate(mesh);
  yield 0.5;
  const welded = weld(mesh.positions, triangles);
  yield 1;
  return welded;
}
