import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { type Affine, compose, identity } from "../scene/affine.js";
import { worldOf } from "../scene/world.js";

/** Gives the matrix from a rigid collider's own space to the world, or nothing while there is no collider. */
export type Frame = () => Affine | undefined;

export function frameOf(mesh: AbstractMesh): Frame {
  const world = identity();
  return () => (mesh.isDisposed() || !mesh.isEnabled() ? undefined : worldOf(mesh, world));
}

/** The buffer that Babylon draws from. `thinInstanceGetWorldMatrices` is a copy, which misses writes to it. */
export const thinMatricesOf = (mesh: AbstractMesh): Float32Array => (mesh as Mesh)._thinInstanceDataStorage.matrixData!;

export const thinCountOf = (mesh: AbstractMesh): number =>
  mesh.hasThinInstances && thinMatricesOf(mesh) ? (mesh as Mesh)._thinInstanceDataStorage.instancesCount : 0;

export function frameOfThinInstance(mesh: AbstractMesh, index: number): Frame {
  const frame = frameOf(mesh);
  const placed = identity();
  return () => {
    const world = index < thinCountOf(mesh) ? frame() : undefined;
    return world && compose(thinMatricesOf(mesh), world, placed, 16 * index);
  };
}
