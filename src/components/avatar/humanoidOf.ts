import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { findHumanoid, type HumanBoneName } from "../../kernel/core.js";
import { type Affine, affineOf, compose, determinant, identity, invert } from "../scene/affine.js";

type Humanoid = Partial<Record<HumanBoneName, Bone>>;

/** The key in a node's `metadata` under which the glTF loader keeps its name in a VRM's table. Clones inherit it. */
export const HUMAN_BONE_KEY = "vrmHumanBone";

/** The bones that every humanoid has. */
export const REQUIRED = [
  "hips",
  "head",
  ...["UpperLeg", "LowerLeg", "UpperArm", "LowerArm"].flatMap((part) => [`left${part}`, `right${part}`]),
];

/**
 * The bones by VRM 1.0's names, or null for a rig that is not a humanoid. It takes a VRM's own table if the file was
 * loaded after importing `babylon-drape/gltf/loader`, then the bones' names, then the shape of the bind pose.
 * The hips, the head and the upper and lower bone of each limb are always there; any other may be missing.
 * @example
 * sword.attachToBone(humanoidOf(skeleton)!.rightHand!, body);
 */
export function humanoidOf(skeleton: Skeleton): Partial<Record<HumanBoneName, Bone>> | null {
  const { bones } = skeleton;
  const table: Humanoid = {};
  for (const bone of bones) {
    const name: HumanBoneName | undefined = (bone.getTransformNode() ?? bone).metadata?.[HUMAN_BONE_KEY];
    if (name) table[name] = bone;
  }
  if (REQUIRED.every((name) => name in table)) return table;

  const places = new Map(bones.map((bone, i) => [bone, i]));
  const skinned = bones.map((bone) => +(bone.getIndex() >= 0));
  if (!skinned.includes(1)) return null;
  const found = findHumanoid({
    names: bones.map(({ name }) => name ?? ""),
    parents: bones.map((bone) => places.get(bone.getParent()!) ?? -1),
    positions: bindPositionsOf(skeleton, skinned),
    skinned,
  });
  return found && Object.fromEntries(Object.entries(found).map(([name, i]) => [name, bones[i]]));
}

const restOf = (bone: Bone | null): Affine =>
  bone ? compose(bone.getRestMatrix().m, restOf(bone.getParent())) : identity();

/** In the space of the skinned vertices, mirrored if that is left-handed. */
function bindPositionsOf(skeleton: Skeleton, skinned: number[]): Float64Array {
  const { bones } = skeleton,
    scene = skeleton.getScene();
  const joint = bones[skinned.indexOf(1)],
    inverseBind = joint.getAbsoluteInverseBindMatrix().m;
  const bindToRest = compose(inverseBind, restOf(joint)),
    restToBind = invert(bindToRest);
  // A glTF model is right-handed in any scene: in a left-handed one, its root is mirrored.
  const node = joint.getTransformNode(),
    mesh = scene.meshes.find((one) => one.skeleton === skeleton);
  const volume = node
    ? determinant(inverseBind) * node.computeWorldMatrix(true).determinant()
    : determinant(bindToRest) * (mesh?.computeWorldMatrix(true).determinant() ?? 1);
  const mirror = volume < 0 === scene.useRightHandedSystem ? -1 : 1;

  const positions = new Float64Array(3 * bones.length),
    [inverse, bind] = [identity(), identity()];
  bones.forEach((bone, i) => {
    // A glTF node that lies between joints and is not one has no bind matrix.
    if (skinned[i]) invert(affineOf(bone.getAbsoluteInverseBindMatrix().m, inverse), bind);
    else compose(restOf(bone), restToBind, bind);
    positions.set([mirror * bind[12], bind[13], bind[14]], 3 * i);
  });
  return positions;
}
