// What is kept of a mesh to notice that it has changed. Saved files hold these numbers: the sums must not change.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { hashOf } from "../clipping/fingerprint.js";
import { undoCpuSkinning } from "../mesh/cpuSkinning.js";
import { authoredUnder } from "../mesh/meshLayer.js";
import type { SavedMesh } from "./format.js";

const { abs, imul, max, min, sqrt } = Math;

/** Positions may differ by this share of their size: JavaScript engines round sines differently, and so build other spheres. */
const ROUNDING = 1e-6;

export interface MeshMarks extends Required<SavedMesh> {
  /** How far rounding can move `shape`. */
  tolerance: number;
}

/** Of the mesh as it was authored, under any Behavior. */
export function marksOf(mesh: AbstractMesh): MeshMarks {
  undoCpuSkinning(mesh);
  const geometry = authoredUnder(mesh, -Infinity).geometry!;
  const positions = geometry.getVerticesData("position") ?? [];
  const vertices = geometry.getTotalVertices();
  const shape = [0, 0, 0];
  let size = 0;
  for (let vertex = 0; vertex < vertices; vertex++) {
    // From 0.5 to 1, of either sign, so that no move of one vertex, and no likely move of several, cancels out.
    const bits = imul(vertex + 1, 0x9e3779b1),
      mixed = imul(bits ^ (bits >>> 15), 0x85ebca6b);
    const weight = mixed / 2 ** 32 + (mixed < 0 ? -0.5 : 0.5);
    for (let k = 0; k < 3; k++) {
      const value = Number.isFinite(positions[3 * vertex + k]) ? positions[3 * vertex + k] : 0;
      shape[k] += weight * value;
      size = max(size, abs(value));
    }
  }
  const indices = geometry.getIndices()?.length ? geometry.getIndices()! : new Uint32Array(vertices).map((_, i) => i);
  const sorted = new Float32Array(indices.length);
  for (let i = 0; i + 2 < indices.length; i += 3) {
    const a = indices[i],
      b = indices[i + 1],
      c = indices[i + 2];
    sorted[i] = min(a, b, c);
    sorted[i + 2] = max(a, b, c);
    sorted[i + 1] = a + b + c - sorted[i] - sorted[i + 2];
  }
  return { vertices, faces: hashOf([sorted]), shape, tolerance: ROUNDING * size * sqrt(vertices) };
}

/** How meshes differ from those that were saved, in words that can follow their node's name; undefined if they do not. */
export function differenceOf(saved: readonly SavedMesh[], now: readonly MeshMarks[]): string | undefined {
  if (saved.length !== now.length) return `has ${now.length} meshes, and had ${saved.length}`;
  for (const [i, { vertices, faces, shape }] of saved.entries()) {
    if (vertices !== now[i].vertices) return `has ${now[i].vertices} vertices, and had ${vertices}`;
    if (faces !== now[i].faces) return "has other faces than it had";
    if (shape?.some((sum, k) => abs(sum - now[i].shape[k]) > now[i].tolerance)) return "has another shape than it had";
  }
  return undefined;
}
