// Poses across a humanoid's range of motion. Each joint takes its angles by itself, so that what a joint causes can be told
// from what merely came with it in some clip.
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { HumanBoneName } from "../../kernel/core.js";
import { humanoidOf } from "../avatar/humanoidOf.js";
import { identityOf } from "../mesh/bones.js";
import { bentPoses } from "./bentPoses.js";
import type { Pose } from "./clipPoses.js";
import { hashOf } from "./fingerprint.js";
import { lineOf } from "./poseDriver.js";
import { type Changes, toMatrix, placementOf, type Rig } from "./rig.js";

const DEGREE = Math.PI / 180;

type Range = [least: number, most: number];

/**
 * In degrees, from standing with the arms hanging half out: a swing forward, a swing outward, and a twist. A clip may put
 * the whole twist of a trunk or an arm into one joint.
 */
const RANGES: Record<string, [forward: Range, outward: Range, twist: Range]> = {
  spine: [
    [-15, 35],
    [-20, 20],
    [-70, 70],
  ],
  chest: [
    [-15, 35],
    [-20, 20],
    [-70, 70],
  ],
  upperChest: [
    [-15, 30],
    [-20, 20],
    [-70, 70],
  ],
  neck: [
    [-25, 30],
    [-15, 15],
    [-40, 40],
  ],
  head: [
    [-30, 25],
    [-15, 15],
    [-50, 50],
  ],
  Shoulder: [
    [-20, 25],
    [-10, 25],
    [-10, 10],
  ],
  UpperArm: [
    [-65, 110],
    [-40, 85],
    [-60, 60],
  ],
  LowerArm: [
    [0, 135],
    [-25, 25],
    [-160, 160],
  ],
  Hand: [
    [-30, 30],
    [-50, 50],
    [-50, 50],
  ],
  UpperLeg: [
    [-50, 125],
    [-10, 45],
    [-30, 30],
  ],
  LowerLeg: [
    [-135, 0],
    [-4, 4],
    [-10, 10],
  ],
  Foot: [
    [-45, 30],
    [-12, 12],
    [-12, 12],
  ],
};

/** Each bone points at the next. */
const LIMBS = [
  ["Shoulder", "UpperArm", "LowerArm", "Hand"],
  ["UpperLeg", "LowerLeg", "Foot"],
];

type Humanoid = Partial<Record<HumanBoneName, Bone>>;

/** A figure that is no humanoid has its joints bent every way. */
export function trialPoses(rig: Rig, count: number): Pose[] {
  const humanoids = (count > 0 ? rig.skeletons : []).flatMap((skeleton) => humanoidOf(skeleton) ?? []);
  if (humanoids.length === 0) return bentPoses(rig, count);
  const poses = Array.from({ length: count }, (_, i): Pose => ({
    label: { description: `trial bend ${i + 1}` },
    changes: new Map(),
  }));
  for (const humanoid of humanoids)
    bend(
      rig,
      humanoid,
      poses.map(({ changes }) => changes),
    );
  return poses;
}

function bend(rig: Rig, humanoid: Humanoid, poses: Changes[]): void {
  const atRest = rig.posed(new Map());
  const restOf = (bone: Bone): Matrix => toMatrix(atRest(bone));
  const between = (from?: Bone, to?: Bone): Vector3 | undefined =>
    from && to && restOf(to).getTranslation().subtract(restOf(from).getTranslation()).normalize();
  const up = between(humanoid.hips, humanoid.head)!;
  const left = between(humanoid.rightUpperLeg, humanoid.leftUpperLeg)!;
  const forward = left.cross(up).normalize();
  const toes = between(humanoid.leftFoot, humanoid.leftToes);
  if (toes ? toes.dot(forward) < 0 : isLeftHanded(humanoid.hips!.getSkeleton())) forward.negateInPlace();

  for (const [name, bone] of Object.entries(humanoid)) {
    const [, side = "", part] = /^(left|right)?(.*)$/.exec(name)!;
    if (!RANGES[part]) continue;
    const limb = LIMBS.find((parts) => parts.includes(part));
    const [before, next] = [-1, 1].map((step) => humanoid[(side + limb?.[limb.indexOf(part) + step]) as HumanBoneName]);
    const along = limb ? (between(bone, next) ?? between(before, bone)!) : up;
    const out = side === "right" ? left.negate() : left;
    const toFront = along.cross(forward).normalize();
    const toSide = forward.scale(Math.sign(forward.dot(limb === LIMBS[0] ? out.cross(up) : along.cross(out))));
    // An arm may be modelled at any height.
    const raised = part === "UpperArm" ? Math.acos(-along.dot(up)) - 45 * DEGREE : 0;
    const rest = placementOf(bone.getRestMatrix()).rotationQuaternion;
    const toBone = Matrix.Invert(restOf(bone));
    const turn = (vector: Vector3): Quaternion =>
      Quaternion.RotationAxis(
        Vector3.TransformNormal(vector, toBone),
        vector.length() * Math.sign(toBone.determinant()),
      );
    poses.forEach((changes, i) => {
      const [front, aside, twist] = RANGES[part].map((range, k) => DEGREE * angleIn(range, hashOf([name, [i, k, i]])));
      const swing = toFront.scale(front).add(toSide.scale(aside - raised));
      changes.set(identityOf(bone), {
        rotationQuaternion: rest.multiply(turn(swing)).multiply(turn(along.scale(twist))),
      });
    });
  }
  for (const side of ["left", "right"]) {
    for (const limb of LIMBS) {
      const bones = limb.flatMap((part) => humanoid[(side + part) as HumanBoneName] ?? []);
      for (let i = 1; i < bones.length; i++) {
        if (!lineOf(bones[i]).includes(bones[i - 1]))
          for (const changes of poses) carry(rig, changes, bones[i], bones[i - 1], restOf);
      }
    }
  }
}

/** Some rigs hang their feet from the root, for IK. This takes such a bone along with the one that it belongs to. */
function carry(rig: Rig, changes: Changes, bone: Bone, leader: Bone, restOf: (bone: Bone) => Matrix): void {
  const posed = rig.posed(changes);
  const matrix = restOf(bone)
    .multiply(restOf(leader).invert())
    .multiply(toMatrix(posed(leader)));
  const parent = bone.getParent();
  changes.set(identityOf(bone), placementOf(parent ? matrix.multiply(toMatrix(posed(parent)).invert()) : matrix));
}

/** As much on either side of 0 as the range is wide there, and more often near 0 than near an end. */
function angleIn([least, most]: Range, seed: number): number {
  const angle = least + ((most - least) * seed) / 2 ** 32;
  return angle * (angle / (angle < 0 ? least : most) || 0) ** 0.3;
}

/** A glTF skeleton is right-handed in any scene. */
const isLeftHanded = (skeleton: Skeleton): boolean =>
  !skeleton.getScene().useRightHandedSystem && !skeleton.bones.some((bone) => bone.getTransformNode());
