// With `computeBonesUsingShaders` off, Babylon writes the skinned vertices over a mesh's own in each frame, and keeps those aside.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";

export const isSkinnedOnCpu = (mesh: AbstractMesh): boolean => !!mesh.skeleton && !mesh.computeBonesUsingShaders;

/** Puts a mesh's own vertices back in its geometry until the next frame, which skins whatever geometry it has by then. */
export function undoCpuSkinning(mesh: AbstractMesh): void {
  if (!isSkinnedOnCpu(mesh)) return;
  mesh.computeBonesUsingShaders = true;
  mesh.computeBonesUsingShaders = false;
}
