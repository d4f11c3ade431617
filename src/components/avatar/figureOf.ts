// Which rigs are one figure. A garment from another file brings a skeleton of its own, which stands where the body's does.
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Node } from "@babylonjs/core/node.js";
import { distance, type HumanBoneName, vec3At } from "../../kernel/core.js";
import { identityOf, isAncestor } from "../mesh/bones.js";
import { authoredOf } from "../mesh/meshBinding.js";
import { readBuffer } from "../mesh/vertexBuffers.js";
import { worldOf } from "../scene/world.js";
import { humanoidOf } from "./humanoidOf.js";
import { isUsable, jointsOf, originOf, type Rig, rigOf, sizeOf } from "./rigs.js";

/** As shares of a skeleton's size. Two artists' humanoids differ a little; any other rig must be a copy. */
const SAME_HUMANOID = 0.04;
const SAME_JOINT = 0.005;
const COVERED = 0.6;
const COMPARED: HumanBoneName[] = [
  "leftUpperLeg",
  "rightUpperLeg",
  "leftLowerLeg",
  "rightLowerLeg",
  "leftUpperArm",
  "rightUpperArm",
];
const EXTREMITIES: HumanBoneName[] = ["head", "leftHand", "rightHand", "leftFoot", "rightFoot"];

/** The rigs of the figure that a mesh belongs to, its own first. None if it is neither skinned nor hung from a bone. */
export function figureOf(mesh: AbstractMesh): Rig[] {
  const own = rigOf(mesh);
  if (!own) return [];
  const joints = jointsOf(own.skinned);
  const size = sizeOf(joints);
  const here = vec3At(worldOf(own.skinned), 4);
  const seen = new Set(own.meshes);
  const others: Rig[] = [];
  for (const other of mesh.getScene().meshes) {
    if (seen.has(other) || !other.skeleton || other.skeleton === own.skinned.skeleton || !other.isEnabled()) continue;
    if (!isUsable(other) || distance(vec3At(worldOf(other), 4), here) > size) continue;
    const rig = rigOf(other)!;
    for (const member of rig.meshes) seen.add(member);
    if (coincide(own.skinned, other)) others.push(rig);
  }
  // Several figures may stand in one place until their program moves them. Each takes its nearest kin.
  const apart = ({ skinned }: Rig): number => Math.abs(skinned.uniqueId - own.skinned.uniqueId);
  others.sort((a, b) => kinship(b.skinned, mesh) - kinship(a.skinned, mesh) || apart(a) - apart(b));
  const figure = [own];
  for (const rig of others) {
    const isTaken = figure.some((taken) => repeats(rig, taken)) || (isWhole(rig) && figure.some(isWhole));
    if (!isTaken) figure.push(rig);
  }
  return figure;
}

/** A quick test that is false only for a mesh that cannot be part of the figure of these rigs, which is `height` tall. */
export function mayJoin(mesh: AbstractMesh, rigs: Rig[], height: number): boolean {
  const { skeleton } = mesh;
  const nodes = new Set<Node>(
    rigs.flatMap(({ skinned }) => skinned.skeleton?.bones ?? []).flatMap((bone) => [bone, identityOf(bone)]),
  );
  const hangs = ({ parent }: Node): boolean => parent !== null && (nodes.has(parent) || hangs(parent));
  if (hangs(mesh) || skeleton?.bones.some((bone) => nodes.has(identityOf(bone)))) return true;
  if (!skeleton || rigs.some(({ meshes }) => meshes.some((own) => originOf(own) === originOf(mesh)))) return false;
  return distance(vec3At(worldOf(mesh), 4), vec3At(worldOf(rigs[0].skinned), 4)) < 2 * height;
}

function coincide(one: AbstractMesh, other: AbstractMesh): boolean {
  const [fewer, more] = [one, other].map(jointsOf).sort((a, b) => a.size - b.size);
  const size = sizeOf(more);
  const [first, second] = [one, other].map(({ skeleton }) => humanoidOf(skeleton!));
  if (first && second) {
    const placeOf = (bone: Bone | undefined): ReturnType<typeof more.get> =>
      bone && (more.get(bone) ?? fewer.get(bone));
    return COMPARED.every((name) => {
      const [here, there] = [placeOf(first[name]), placeOf(second[name])];
      return !here || !there || distance(here, there) < SAME_HUMANOID * size;
    });
  }
  const places = [...more.values()];
  const shared = [...fewer.values()].filter((joint) =>
    places.some((place) => distance(joint, place) < SAME_JOINT * size),
  );
  return shared.length > 1 && 2 * shared.length > fewer.size;
}

/** How many ancestors two nodes share. */
const kinship = ({ parent }: Node, other: Node): number =>
  parent ? Number(other.isDescendantOf(parent)) + kinship(parent, other) : 0;

/** Whether a rig has a mesh that the other has too, as a copy has, or the same file loaded twice. */
function repeats(rig: Rig, other: Rig): boolean {
  const isAlike = (a: AbstractMesh, b: AbstractMesh): boolean =>
    a.getTotalVertices() === b.getTotalVertices() && a.getTotalIndices() === b.getTotalIndices();
  return rig.meshes.every((mesh) => other.meshes.some((candidate) => isAlike(mesh, candidate)));
}

/**
 * Whether a rig is someone, and not just something to wear. A robe's collar, cuffs and hem follow the head, hands and feet,
 * but only a body has skin on most of the bones beyond those, such as the fingers.
 */
function isWhole({ skinned, meshes }: Rig): boolean {
  const moved = new Set(meshes.flatMap(mainBonesOf).map(identityOf));
  const joints = [...jointsOf(skinned).keys()];
  const isCovered = (bones: Bone[]): boolean =>
    bones.filter((bone) => moved.has(identityOf(bone))).length >= COVERED * bones.length;
  const humanoid = humanoidOf(skinned.skeleton!);
  if (!humanoid) return isCovered(joints);
  return EXTREMITIES.every((name) => {
    const under = joints.filter((bone) => humanoid[name] && isAncestor(humanoid[name], bone));
    return name.endsWith("Hand") ? isCovered(under) : under.some((bone) => moved.has(identityOf(bone)));
  });
}

function mainBonesOf(mesh: AbstractMesh): Bone[] {
  const { geometry } = authoredOf(mesh);
  const [joints, weights] = ["matricesIndices", "matricesWeights"].map(
    (kind) => geometry && readBuffer(geometry, kind, 4),
  );
  if (!mesh.skeleton || !joints || !weights) return [];
  const main = new Set<number>();
  for (let i = 0; i < weights.length; i++) if (weights[i] > 0.5) main.add(joints[i]);
  return mesh.skeleton.bones.filter((bone) => main.has(bone.getIndex()));
}
