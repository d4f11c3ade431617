// Who wears a garment: the other meshes on its skeleton, and which of them are the body.
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Node } from "@babylonjs/core/node.js";
import { DrapeError, MAX_TREE_VERTICES } from "../../kernel/core.js";
import { compose } from "../affine.js";
import { firstJointOf, identityOf } from "../mesh/bones.js";
import { drawsTriangles, isMeshWithVertices, ownerOf } from "../mesh/findMeshes.js";
import { perShape } from "../mesh/perShape.js";
import { Surface } from "../mesh/surface.js";
import { worldOf } from "../world.js";

/** Clones share a skeleton but stand apart. Meshes of one figure put its root within this share of the garment's size. */
const SAME_PLACE = 0.05;

/** The skinned meshes that move with a garment, itself left out. None if it is neither skinned nor hung from a bone. */
export function meshesWornWith(garment: Surface): AbstractMesh[] {
  const source = garment.sources.find(({ skeleton, carrier }) => skeleton ?? carrier);
  if (!source) return [];
  const skeleton = source.skeleton ?? source.carrier!.skeleton;
  const skinned = source.carrier?.skinned ?? source.mesh;
  const nodes = new Set(skeleton.bones.map(identityOf));
  const tolerance = SAME_PLACE * garment.bounds.diagonal;
  const standsAt = (other: AbstractMesh): boolean => {
    const bone = other.skeleton!.bones.find((candidate) => nodes.has(identityOf(candidate)));
    if (!bone) return false;
    if (other.skeleton !== skeleton) return true; // its own skeleton, driven by the same nodes
    const root = (firstJointOf(skeleton) ?? bone).getFinalMatrix().m;
    const [here, there] = [skinned, other].map((mesh) => compose(root, worldOf(mesh)));
    return Math.hypot(here[12] - there[12], here[13] - there[13], here[14] - there[14]) <= tolerance;
  };
  const own = new Set(garment.sources.map(({ mesh }) => mesh));
  const worn = source.mesh.getScene().meshes.filter((mesh) => mesh.skeleton && !own.has(mesh) && isUsable(mesh) && standsAt(mesh));
  // A whole figure's clone starts out in the same place. Its meshes are nearer kin to the garment's clone than to the garment.
  const twins = worn.filter((mesh) => originOf(mesh) === originOf(source.mesh));
  const isKin = ({ parent }: Node): boolean =>
    !parent || source.mesh.isDescendantOf(parent) || (!twins.some((twin) => twin.isDescendantOf(parent)) && isKin(parent));
  return worn.filter(isKin);
}

const originOf = (mesh: AbstractMesh): AbstractMesh => (ownerOf(mesh).source ? originOf(ownerOf(mesh).source!) : mesh);

export function meshesSkinnedBy(skeleton: Skeleton): AbstractMesh[] {
  return skeleton.getScene().meshes.filter((mesh) => mesh.skeleton === skeleton && isUsable(mesh));
}

/** A blocked mesh is another's level of detail. */
const isUsable = (mesh: AbstractMesh): boolean => isMeshWithVertices(mesh) && drawsTriangles(mesh) && !mesh.isBlocked;

export const isShown = (mesh: AbstractMesh): boolean => mesh.isEnabled() && mesh.isVisible;

/** Reads meshes into the garment's bind space. One that cannot be read is no reason to refuse the garment. */
export function readSurfaces(meshes: AbstractMesh[], garment: Surface, subject: string): Surface[] {
  return meshes.flatMap((mesh) => {
    try {
      return [new Surface([mesh], subject, MAX_TREE_VERTICES, garment.anchor)];
    } catch (error) {
      if (error instanceof DrapeError) return [];
      throw error;
    }
  });
}

export const bonesByJoint = (surface: Surface): (Bone | undefined)[] =>
  Array.from({ length: surface.jointCount }, (_, joint) => surface.boneOf(joint));

const pointsPerJoint = perShape(({ mainJoints, jointCount }) => {
  const counts = new Uint32Array(jointCount);
  for (let point = 0; point < mainJoints.length; point++) counts[mainJoints[point]]++;
  return counts;
});

/** The bones that move some point most, each with the number of such points. */
export function mainBones(surface: Surface): [Bone, number][] {
  const counts = pointsPerJoint(surface);
  return bonesByJoint(surface).flatMap((bone, joint): [Bone, number][] => (bone && counts[joint] > 0 ? [[bone, counts[joint]]] : []));
}

/**
 * Picks the body from a figure's meshes, be it one mesh or one per limb, and says which mesh fleshes out each bone.
 * The mesh that covers the most bones goes first; a later one is body if it is mostly on bones that are still bare.
 */
export function findBody(surfaces: Surface[]): { body: Surface[]; fleshOf: Map<Node, Surface> } {
  const ranked = surfaces
    .map((surface) => {
      const counts = new Map<Node, number>();
      for (const [bone, count] of mainBones(surface)) counts.set(identityOf(bone), (counts.get(identityOf(bone)) ?? 0) + count);
      return { surface, counts, reach: counts.size, enabled: Number(surface.sources[0].mesh.isEnabled()), size: surface.bounds.diagonal };
    })
    .sort((a, b) => b.reach - a.reach || b.enabled - a.enabled || b.size - a.size);
  const fleshOf = new Map<Node, Surface>();
  const body: Surface[] = [];
  for (const { surface, counts } of ranked) {
    const bare = [...counts].filter(([bone]) => !fleshOf.has(bone));
    const [onBare, onAll] = [bare, [...counts]].map((bones) => bones.reduce((sum, [, count]) => sum + count, 0));
    if (2 * onBare <= onAll) continue;
    body.push(surface);
    // A bone that a mesh only brushes is left for the mesh that covers it.
    for (const [bone, count] of bare) if (count >= (0.1 * onAll) / counts.size) fleshOf.set(bone, surface);
  }
  return { body, fleshOf };
}
