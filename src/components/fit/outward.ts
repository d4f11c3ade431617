import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import {
  areaNormal,
  boundsOf,
  countUp,
  cross,
  dot,
  flipTriangles,
  type MeshData,
  subtract,
  tidyFaces,
  vec3At,
} from "../../kernel/core.js";
import { determinant } from "../scene/affine.js";
import { ownerOf } from "../mesh/findMeshes.js";
import type { MeshSource } from "../mesh/meshSource.js";
import type { Surface } from "../mesh/surface.js";

const COUNTER_CLOCKWISE = 1;
/** A mesh is closed if its faces' area vectors cancel to this share of its area. */
const CLOSED = 1e-3;
const NEARLY_CLOSED = 0.05;
const SAMPLES = 9;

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
    for (let i = 0; i < wound.length; i++)
      all[at++] = surface.welded.pointOfVertex[surface.firstVertices[s] + wound[i]];
  });
  return tidyFaces(surface.welded.positions, all, countUp(surface.pointCount));
}

/**
 * Whether a target is a solid whose normals point in by mistake. A room's point in too, but `points` lie inside a room.
 * A body with no eyes or soles is closed enough.
 */
export function isInsideOut({ positions, indices }: MeshData, points: Float32Array): boolean {
  const [normal, sum] = [new Float64Array(3), new Float64Array(3)];
  let [volume, area] = [0, 0];
  for (let t = 0; t < indices.length; t += 3) {
    area += areaNormal(positions, indices[t], indices[t + 1], indices[t + 2], normal);
    for (let k = 0; k < 3; k++) {
      sum[k] += normal[k];
      volume += normal[k] * (positions[3 * indices[t] + k] - positions[k]);
    }
  }
  if (volume >= 0 || Math.hypot(...sum) > NEARLY_CLOSED * area) return false;
  // The mean winding number is -1 inside, and 0 outside. Solid angles as in Van Oosterom and Strackee 1983.
  let angle = 0;
  for (let sample = 0; sample < SAMPLES; sample++) {
    const point = vec3At(points, Math.floor(((sample + 0.5) / SAMPLES) * (points.length / 3)));
    for (let t = 0; t < indices.length; t += 3) {
      const [a, b, c] = [0, 1, 2].map((k) => subtract(vec3At(positions, indices[t + k]), point));
      const [la, lb, lc] = [a, b, c].map((spoke) => Math.sqrt(dot(spoke, spoke)));
      angle += 2 * Math.atan2(dot(a, cross(b, c)), la * lb * lc + dot(a, b) * lc + dot(b, c) * la + dot(c, a) * lb);
    }
  }
  return angle / (4 * Math.PI * SAMPLES) > -0.5;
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
  return (
    ((mesh.material?.sideOrientation ?? mesh.sideOrientation) === COUNTER_CLOCKWISE) ===
    mesh.getScene().useRightHandedSystem
  );
}
