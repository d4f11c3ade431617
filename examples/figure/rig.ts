import { Bone } from "@babylonjs/core/Bones/bone.js";
import { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Point } from "./fields.js";
import { ANKLE_Y, ARM, BALL_Y, BALL_Z, CHEST_Y, HEAD_Y, LEG, NECK_Y, PELVIS_Y, SPINE_Y } from "./proportions.js";

/** The sign of x on that side of the body. */
export type Side = -1 | 1;
export const SIDES: readonly Side[] = [-1, 1];

/** Names a bone as it is seen in a left-handed scene, where her right is +x. */
export const sided = (name: string, side: Side): string => `${name}_${side > 0 ? "r" : "l"}`;

type Joint = [name: string, parent: string, offset: Point, roll?: number];

const CLAVICLE_X = 0.025;

const JOINTS: Joint[] = [
  ["pelvis", "", [0, PELVIS_Y, 0]],
  ["spine", "pelvis", [0, SPINE_Y - PELVIS_Y, 0]],
  ["chest", "spine", [0, CHEST_Y - SPINE_Y, 0]],
  ["neck", "chest", [0, NECK_Y - CHEST_Y, -0.02]],
  ["head", "neck", [0, HEAD_Y - NECK_Y, 0.015]],
  ...SIDES.flatMap((side): Joint[] => [
    [sided("clavicle", side), "chest", [side * CLAVICLE_X, ARM.y - CHEST_Y, ARM.z]],
    [sided("upperArm", side), sided("clavicle", side), [side * (ARM.x - CLAVICLE_X), 0, 0], side * ARM.spread],
    [sided("forearm", side), sided("upperArm", side), [0, -ARM.upper, 0]],
    [sided("hand", side), sided("forearm", side), [0, -ARM.lower, 0]],
    [sided("thigh", side), "pelvis", [side * LEG.x, LEG.y - PELVIS_Y, LEG.z], side * LEG.spread],
    [sided("calf", side), sided("thigh", side), [0, -LEG.upper, 0]],
    [sided("foot", side), sided("calf", side), [0, -LEG.lower, 0], -side * LEG.spread],
    [sided("toes", side), sided("foot", side), [0, BALL_Y - ANKLE_Y, BALL_Z]],
  ]),
];

export const BONE_NAMES: readonly string[] = JOINTS.map(([name]) => name);

export interface Rig {
  skeleton: Skeleton;
  /** The node that drives each bone, by name. Clips animate these, as a glTF file's do. */
  nodes: Map<string, TransformNode>;
}

export function createRig(root: TransformNode): Rig {
  const scene = root.getScene(),
    skeleton = new Skeleton("Figure", "Figure", scene),
    nodes = new Map<string, TransformNode>();
  for (const [name, parent, offset, roll = 0] of JOINTS) {
    const node = new TransformNode(name, scene);
    node.parent = nodes.get(parent) ?? root;
    node.position = new Vector3(...offset);
    node.rotationQuaternion = Quaternion.RotationYawPitchRoll(0, 0, roll);
    nodes.set(name, node);
    const rest = Matrix.Compose(Vector3.One(), node.rotationQuaternion, node.position);
    new Bone(name, skeleton, skeleton.bones[BONE_NAMES.indexOf(parent)], rest).linkTransformNode(node);
  }
  return { skeleton, nodes };
}
