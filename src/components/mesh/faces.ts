// How Babylon turns a mesh's indices into faces.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Geometry } from "@babylonjs/core/Meshes/geometry.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { checkIndices, countUp, DrapeError } from "../../kernel/core.js";

/** Babylon's fill modes. Those before `POINT_LIST` show a list of triangles: filled, as wires or as dots. */
export const TRIANGLE_LIST = 0;
const POINT_LIST = 3;
const TRIANGLE_STRIP = 7;

/** The mesh whose geometry this one draws: itself, or an instance's source. */
export const ownerOf = (mesh: AbstractMesh): Mesh =>
  mesh.isAnInstance ? (mesh as unknown as { sourceMesh: Mesh }).sourceMesh : (mesh as Mesh);

export function fillModeOf(mesh: AbstractMesh): number {
  const mode = ownerOf(mesh).overrideRenderingFillMode ?? mesh.material?.fillMode ?? TRIANGLE_LIST;
  return mode < POINT_LIST ? TRIANGLE_LIST : mode;
}

/** As a list, a strip or a fan. */
export function drawsTriangles(mesh: AbstractMesh): boolean {
  const mode = fillModeOf(mesh);
  return (
    !/Lines?(Ribbon)?Mesh$/.test(ownerOf(mesh).getClassName()) && (mode === TRIANGLE_LIST || mode >= TRIANGLE_STRIP)
  );
}

/** Three vertices for each triangle that a geometry draws in the given fill mode, which without a material is a guess. */
export function trianglesOf(geometry: Geometry, fillMode: number, hasMaterial: boolean, subject: string): Uint32Array {
  const vertexCount = geometry.getTotalVertices();
  const given = geometry.getIndices();
  if (given) checkIndices(given, vertexCount, subject, "indices");
  const indices = given?.length ? new Uint32Array(given) : countUp(vertexCount);
  if (fillMode !== TRIANGLE_LIST) return unroll(indices, fillMode === TRIANGLE_STRIP);
  if (indices.length % 3 === 0 && (hasMaterial || !looksLikeLines(indices))) return indices;
  throw new DrapeError(
    "INVALID_MESH",
    `${subject}: its ${indices.length} indices are not a list of triangles. Points and lines have no surface. ` +
      "For a strip or a fan, load the materials too: only they tell Babylon how a glTF primitive is drawn.",
  );
}

/** Pairs of indices, read three at a time, name a vertex twice in at least every other face. */
function looksLikeLines(indices: Uint32Array): boolean {
  let sound = 0;
  for (let i = 0; i < indices.length && 6 * sound <= indices.length; i += 3) {
    if (indices[i] !== indices[i + 1] && indices[i + 1] !== indices[i + 2] && indices[i + 2] !== indices[i]) sound++;
  }
  return indices.length % 2 === 0 && 6 * sound <= indices.length;
}

function unroll(indices: Uint32Array, isStrip: boolean): Uint32Array {
  const triangles = new Uint32Array(3 * Math.max(0, indices.length - 2));
  for (let t = 0; 3 * t < triangles.length; t++) {
    const turn = isStrip ? t % 2 : 0; // every other triangle of a strip is wound the other way
    triangles[3 * t] = indices[isStrip ? t : 0];
    triangles[3 * t + 1] = indices[t + 1 + turn];
    triangles[3 * t + 2] = indices[t + 2 - turn];
  }
  return triangles;
}
