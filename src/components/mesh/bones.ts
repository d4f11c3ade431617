import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Node } from "@babylonjs/core/node.js";
import { type Affine, affineOf, compose, identity } from "../scene/affine.js";
import { rootOf } from "./findMeshes.js";

/** The bone that an unskinned mesh hangs from, and a mesh that the bone's skeleton skins. */
export interface Carrier {
  bone: Bone;
  skeleton: Skeleton;
  skinned: AbstractMesh;
}

/** The bones among a mesh's ancestors, nearest first: themselves after `attachToBone`, or by their nodes in a glTF file. */
function* bonesAbove(mesh: AbstractMesh): Generator<Bone> {
  for (let node = mesh.parent; node; node = node.parent) {
    for (const { bones } of mesh.getScene().skeletons) {
      yield* bones.filter((bone) => bone.getIndex() >= 0 && (bone === node || bone.getTransformNode() === node));
    }
  }
}

export const isHungOnBone = (mesh: AbstractMesh): boolean => !mesh.skeleton && !bonesAbove(mesh).next().done;

export function carrierOf(mesh: AbstractMesh): Carrier | undefined {
  for (const bone of bonesAbove(mesh)) {
    const skeleton = bone.getSkeleton();
    const wearers = mesh.getScene().meshes.filter((other) => other.skeleton === skeleton);
    const skinned = wearers.find((other) => rootOf(other) === rootOf(mesh)) ?? wearers[0];
    if (skinned) return { bone, skeleton, skinned };
  }
  return undefined;
}

/** The same thing for every skeleton of one figure: a glTF file may give each mesh its own copy of the bones. */
export const identityOf = (bone: Bone): Node => bone.getTransformNode() ?? bone;

export function isAncestor(ancestor: Bone, bone: Bone): boolean {
  for (let node: Node | null = identityOf(bone); node; node = node.parent)
    if (node === identityOf(ancestor)) return true;
  return false;
}

const depthOf = (bone: Bone): number => (bone.getParent() ? 1 + depthOf(bone.getParent()!) : 0);

/** The joint nearest the root. */
export function firstJointOf(skeleton: Skeleton): Bone | undefined {
  return skeleton.bones.filter((bone) => bone.getIndex() >= 0).sort((a, b) => depthOf(a) - depthOf(b))[0];
}

/**
 * The first joint's skinning matrix in the skeleton's rest pose. Applied to a whole mesh it gives the bind shape,
 * upright and at its true size, even where a file keeps its scale or its up axis in the bind matrices.
 */
export function restPoseOf(skeleton: Skeleton, mesh: AbstractMesh): Affine {
  const first = firstJointOf(skeleton);
  if (!first) return identity();
  let matrix = affineOf(first.getAbsoluteInverseBindMatrix().m);
  for (let bone: Bone | null = first; bone; bone = bone.getParent()) matrix = compose(matrix, bone.getRestMatrix().m);
  return skeleton.needInitialSkinMatrix ? compose(matrix, mesh.getPoseMatrix().m) : matrix;
}
