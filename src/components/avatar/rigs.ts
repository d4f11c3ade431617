// Which meshes move with which bones. A rig is the meshes that one set of bones drives, in one place.
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Node } from "@babylonjs/core/node.js";
import { boundsOf, distance, type Vec3, vec3At } from "../../kernel/core.js";
import { type Affine, compose, invert } from "../scene/affine.js";
import { carrierOf, firstJointOf, identityOf, restPoseOf } from "../mesh/bones.js";
import { drawsTriangles, isMeshWithVertices, ownerOf } from "../mesh/findMeshes.js";
import { worldOf } from "../scene/world.js";

/** Clones share a skeleton but stand apart. Meshes of one rig put its root within this share of its size. */
const SAME_PLACE = 0.02;

export interface Rig {
  /** One of its skinned meshes. */
  skinned: AbstractMesh;
  /** In the scene's order, with those that hang from its bones. */
  meshes: AbstractMesh[];
}

/** A blocked mesh is another's level of detail. */
export const isUsable = (mesh: AbstractMesh): boolean =>
  isMeshWithVertices(mesh) && drawsTriangles(mesh) && !mesh.isBlocked;

export const originOf = (mesh: AbstractMesh): AbstractMesh =>
  ownerOf(mesh).source ? originOf(ownerOf(mesh).source!) : mesh;

export function meshesSkinnedBy(skeleton: Skeleton): AbstractMesh[] {
  return skeleton.getScene().meshes.filter((mesh) => mesh.skeleton === skeleton && isUsable(mesh));
}

/** Where a bone's joint is in the bind pose, given the matrix that takes its mesh there. */
export const jointOf = (bone: Bone, bindMatrix: Affine): Vec3 =>
  vec3At(compose(invert(bone.getAbsoluteInverseBindMatrix().m), bindMatrix), 4);

/** The joints of a mesh's skeleton in the world, in the bind pose. */
export function jointsOf(skinned: AbstractMesh): Map<Bone, Vec3> {
  const matrix = compose(restPoseOf(skinned.skeleton!, skinned), worldOf(skinned));
  return new Map(
    skinned.skeleton!.bones.filter((bone) => bone.getIndex() >= 0).map((bone) => [bone, jointOf(bone, matrix)]),
  );
}

export const sizeOf = (joints: Map<Bone, Vec3>): number => boundsOf([...joints.values()].flat()).diagonal;

/** Undefined if the mesh is neither skinned nor hung from a bone. */
export function rigOf(mesh: AbstractMesh): Rig | undefined {
  const skinned = mesh.skeleton ? mesh : carrierOf(mesh)?.skinned;
  if (!skinned) return undefined;
  const skeleton = skinned.skeleton!;
  const nodes = new Set<Node>(skeleton.bones.map(identityOf));
  const root = (firstJointOf(skeleton) ?? skeleton.bones[0])?.getAbsoluteInverseBindMatrix().m;
  const rootOn = (other: AbstractMesh): Vec3 =>
    vec3At(root ? compose(invert(root), worldOf(other)) : worldOf(other), 4);
  const here = rootOn(skinned);
  const tolerance = SAME_PLACE * Math.max(sizeOf(jointsOf(skinned)), 1);
  const isDriven = (other: AbstractMesh): boolean =>
    other.skeleton === skeleton
      ? distance(rootOn(other), here) <= tolerance
      : other.skeleton!.bones.some((bone) => nodes.has(identityOf(bone)));
  const { meshes } = mesh.getScene();
  const driven = meshes.filter((other) => other.skeleton && isUsable(other) && isDriven(other));
  // A whole figure's clone starts out in the same place. Its meshes are nearer kin to this mesh's clone than to this mesh.
  const twins = driven.filter((other) => other !== skinned && originOf(other) === originOf(skinned));
  const isKin = ({ parent }: Node): boolean =>
    !parent || skinned.isDescendantOf(parent) || (!twins.some((twin) => twin.isDescendantOf(parent)) && isKin(parent));
  const kin = new Set(driven.filter(isKin));
  const bones = new Set<Node>(
    [...kin].flatMap((other) => other.skeleton!.bones.flatMap((bone) => [bone, identityOf(bone)])),
  );
  const hangs = ({ parent }: Node): boolean => parent !== null && (bones.has(parent) || hangs(parent));
  const all = meshes.filter((other) => kin.has(other) || (!other.skeleton && hangs(other) && isUsable(other)));
  return { skinned, meshes: all.includes(mesh) ? all : [...all, mesh] };
}
