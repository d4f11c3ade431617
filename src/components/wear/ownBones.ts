// The bones that a garment has beyond a humanoid's, such as a skirt's, and how they join its wearer's skeleton.
import { Bone } from "@babylonjs/core/Bones/bone.js";
import { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { distance, distanceToSegment, type HumanBoneName, vec3At } from "../../kernel/core.js";
import { identityOf } from "../mesh/bones.js";
import { override } from "../mesh/overrides.js";
import type { WearerReading } from "./bodies.js";
import type { Reading } from "./reading.js";

/** A bone within this share of a limb's length from its axis twists the limb, and is no part of the garment. */
const ON_AXIS = 0.08;
const NEXT: Record<string, string> = { UpperArm: "LowerArm", LowerArm: "Hand", UpperLeg: "LowerLeg", LowerLeg: "Foot" };

export interface OwnBone {
  bone: Bone;
  /** Among the reading's bones. */
  number: number;
  /** Its parent's place in this list, or -1. */
  parent: number;
  /** The humanoid bones that it hangs from, nearest first. */
  ancestors: HumanBoneName[];
}

/** Parents first. `names` are the humanoid's. */
export function findOwnBones({ bones, data }: Reading, names: (HumanBoneName | undefined)[]): OwnBone[] {
  const { parents, positions } = data.bones;
  const lineOf = (bone: number): number[] => (bone < 0 ? [] : [bone, ...lineOf(parents[bone])]);
  const ancestorsOf = (bone: number): HumanBoneName[] => lineOf(bone).flatMap((above) => names[above] ?? []);
  const ofBody = new Set(names.flatMap((name, bone) => (name ? lineOf(bone) : [])));
  const twists = (bone: number): boolean =>
    names.some((name, start) => {
      const end = names.indexOf(name?.replace(/(Upper|Lower)(Arm|Leg)/, (part) => NEXT[part]) as HumanBoneName);
      if (!name || end < 0 || end === start) return false;
      const [place, a, b] = [bone, start, end].map((one) => vec3At(positions, one));
      return distanceToSegment(place, a, b) < ON_AXIS * distance(a, b);
    });
  const { joints, weights } = data.influences;
  const weighted = [...new Set(joints.filter((joint, i) => weights[i] > 0 && joint < bones.length))].filter(
    (bone) =>
      !ofBody.has(bone) &&
      !twists(bone) &&
      !/Hand|Proximal|Intermediate|Distal|Metacarpal|Toes/.test(ancestorsOf(bone)[0] ?? ""),
  );
  // A chain comes whole: its root and its tip may move no cloth.
  const numbers = [...bones.keys()]
    .filter(
      (bone) => !ofBody.has(bone) && weighted.some((one) => lineOf(one).includes(bone) || lineOf(bone).includes(one)),
    )
    .sort((a, b) => lineOf(a).length - lineOf(b).length);
  return numbers.map((number) => ({
    bone: bones[number],
    number,
    parent: numbers.indexOf(parents[number]),
    ancestors: ancestorsOf(number),
  }));
}

/** The bone of the wearer's skeleton that moves as one of the figure's does. */
export function counterpartIn(skeleton: Skeleton, bone: Bone | null): Bone | undefined {
  if (!bone) return undefined;
  const joints = skeleton.bones.filter((one) => one.getIndex() >= 0);
  return (
    joints.find((one) => identityOf(one) === identityOf(bone)) ??
    joints.find(({ name }) => name === bone.name) ??
    counterpartIn(skeleton, bone.getParent())
  );
}

export interface Rigging {
  skeleton: Skeleton;
  /** For each of the garment's own bones. */
  bones: Bone[];
  dispose(): void;
}

/**
 * The wearer's skeleton, if it has all the bones. If not, a copy that the same nodes drive, with the others added: the
 * wearer's own is left alone, so garments come off in any order. `joints` are in the space of the wearer's vertices.
 */
export function rigFor(wearer: WearerReading, ownBones: OwnBone[], joints: Float32Array, name: string): Rigging {
  const original = wearer.skeleton;
  const namesakes = ownBones.map(({ bone }) =>
    original.bones.find((one) => one.name === bone.name && one.getIndex() >= 0),
  );
  if (namesakes.every(Boolean)) return { skeleton: original, bones: namesakes as Bone[], dispose() {} };

  const skeleton = new Skeleton(name, `${original.id}-${name}`, original.getScene());
  skeleton.needInitialSkinMatrix = original.needInitialSkinMatrix;
  const copies = new Map<Bone | null | undefined, Bone>();
  const copyOf = (bone: Bone): Bone => {
    if (copies.has(bone)) return copies.get(bone)!;
    const [local, rest, bind] = [bone.getLocalMatrix(), bone.getRestMatrix(), bone.getBindMatrix()].map((matrix) =>
      matrix.clone(),
    );
    const copy = new Bone(
      bone.name,
      skeleton,
      bone.getParent() && copyOf(bone.getParent()!),
      local,
      rest,
      bind,
      bone.getIndex(),
    );
    copy.metadata = bone.metadata;
    if (bone.getTransformNode()) copy.linkTransformNode(bone.getTransformNode());
    return copies.set(bone, copy).get(bone)!;
  };
  original.bones.forEach(copyOf);
  followUnlinked(
    skeleton,
    original.bones.filter((bone) => !bone.getTransformNode()),
    copyOf,
  );

  let index = Math.max(...original.bones.map((bone) => bone.getIndex()));
  const [bones, nodes]: [Bone[], TransformNode[]] = [[], []];
  ownBones.forEach(({ bone, parent, ancestors }, i) => {
    if (namesakes[i]) return void bones.push(copyOf(namesakes[i]));
    const { names } = wearer.data.bones;
    const holder = names.indexOf(ancestors.find((one) => names.includes(one)) ?? "hips");
    const above = bones[parent] ?? copyOf(counterpartIn(original, wearer.bones[holder])!);
    const place = Vector3.TransformCoordinates(Vector3.FromArray(joints, 3 * i), above.getAbsoluteInverseBindMatrix());
    const [local, rest, bind] = [0, 1, 2].map(() => Matrix.Translation(place.x, place.y, place.z));
    bones.push(new Bone(bone.name, skeleton, above, local, rest, bind, ++index));
    if (!above.getTransformNode()) return;
    const node = new TransformNode(bone.name, skeleton.getScene());
    Object.assign(node, {
      parent: above.getTransformNode(),
      position: place,
      rotationQuaternion: Quaternion.Identity(),
    });
    bones[i].linkTransformNode(node);
    nodes.push(node);
  });
  return {
    skeleton,
    bones,
    dispose() {
      if (skeleton.getScene().meshes.some((mesh) => mesh.skeleton === skeleton)) return; // a clone of the garment
      for (const node of nodes.reverse()) node.dispose(true);
      skeleton.dispose();
    },
  };
}

/** Bones that no node drives are animated directly, so their copies must be told. */
function followUnlinked(skeleton: Skeleton, leaders: Bone[], copyOf: (bone: Bone) => Bone): void {
  if (leaders.length === 0) return;
  const [followers, { prepare }] = [leaders.map(copyOf), skeleton];
  override(skeleton, {
    prepare(dontCheckFrameId) {
      for (let i = 0; i < leaders.length; i++) followers[i]._matrix = leaders[i].getLocalMatrix();
      skeleton._markAsDirty();
      prepare.call(skeleton, dontCheckFrameId);
    },
  });
}
