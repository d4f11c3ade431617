import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { areaNormal, boundsOf, countUp, flipTriangles, tidyFaces } from "../../kernel/core.js";
import { determinant } from "../affine.js";
import { ownerOf } from "../mesh/findMeshes.js";
import type { MeshSource } from "../mesh/meshSource.js";
import type { Surface } from "../mesh/surface.js";

const COUNTER_CLOCKWISE = 1;
/** A mesh is closed if its faces' area vectors cancel to this share of its area. */
const CLOSED = 1e-3;

/** Whether a source's faces are clockwise from outside in bind space. The kernel wants them counter-clockwise. */
export function isClockwise(surface: Surface, s: number): boolean {
  return isCounterClockwise(surface.sources[s]) !== determinant(surface.bindMatrices[s]) > 0;
}

/** The surface's faces over its points, counter-clockwise from outside in bind space. */
export function outwardTriangles(surface: Surface): Uint32Array {
  const all = new Uint32Array(surface.triangles.length);
  let at = 0;
  surface.sources.forEach(({ triangles }, s) => {
    const wound = isClockwise(surface, s) ? flipTriangles(triangles) : triangles;
    for (let i = 0; i < wound.length; i++) all[at++] = surface.welded.pointOfVertex[surface.firstVertices[s] + wound[i]];
  });
  return tidyFaces(surface.welded.positions, all, countUp(surface.pointCount));
}

/** In the mesh's own space. Its normals say which side is out; failing those its volume, or the side that Babylon draws. */
function isCounterClockwise(source: MeshSource): boolean {
  const { base, triangles } = source;
  const normals = source.attribute("normal");
  const { min } = boundsOf(base);
  const [normal, sum] = [new Float64Array(3), new Float64Array(3)];
  let [agreement, volume, area] = [0, 0, 0];
  for (let t = 0; t < triangles.length; t += 3) {
    area += areaNormal(base, triangles[t], triangles[t + 1], triangles[t + 2], normal);
    for (let k = 0, at = 3 * triangles[t]; k < 3; k++, at++) {
      sum[k] += normal[k];
      volume += normal[k] * (base[at] - min[k]);
      if (normals) agreement += normal[k] * normals[at];
    }
  }
  if (Math.abs(agreement) > 0) return agreement > 0;
  if (Math.hypot(...sum) < CLOSED * area) return volume > 0;
  const mesh: Mesh = ownerOf(source.mesh);
  return ((mesh.material?.sideOrientation ?? mesh.sideOrientation) === COUNTER_CLOCKWISE) === mesh.getScene().useRightHandedSystem;
}
