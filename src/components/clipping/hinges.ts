// The turns of a skeleton that a garment's correctives may follow. The search keeps those that turn out to matter.
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { addScaled, cross, normalized, scaled, subtract, type Vec3, vec3At } from "../../kernel/core.js";
import { humanoidOf } from "../avatar/humanoidOf.js";
import { type Affine, invert, transformDirection } from "../scene/affine.js";
import { lineOf, type PoseDriver } from "./poseDriver.js";

/** A driver begins this far past the rest pose, as a cosine, so that rounding leaves it off there. */
const DEAD_ZONE = 0.002;

/** `bone` turns against `other`: the joint above it, or the other leg. */
export interface BoneHinge {
  bone: Bone;
  other: Bone;
  drivers: PoseDriver[];
}

/** `restOf` gives a bone's matrix in its skeleton. */
export function hingesOf(skeleton: Skeleton, restOf: (bone: Bone) => Affine): BoneHinge[] {
  const isJoint = (bone: Bone): boolean => bone.getIndex() >= 0;
  const pairs = skeleton.bones.map((bone) => [bone, lineOf(bone.getParent()).find(isJoint)]);
  // What a skirt needs goes by how far the legs are apart, and not by where either is.
  const humanoid = humanoidOf(skeleton);
  pairs.push([humanoid?.leftUpperLeg, humanoid?.rightUpperLeg]);
  return pairs.flatMap(([bone, other]) =>
    bone && other && isJoint(bone) && isJoint(other) ? { bone, other, drivers: driversOf(bone, other, restOf) } : [],
  );
}

/** To each of four sides, one that is full at a right angle and one that begins halfway there; and then three twists. */
function driversOf(bone: Bone, other: Bone, restOf: (bone: Bone) => Affine): PoseDriver[] {
  const along = directionOf(bone, restOf);
  // Square to the skeleton's own axes as far as can be, since figures are built to bend about those.
  const least = along.map(Math.abs).indexOf(Math.min(...along.map(Math.abs)));
  const east = normalized(cross(along, [Number(least === 0), Number(least === 1), Number(least === 2)]));
  const north = cross(along, east);
  const [toBone, toOther] = [bone, other].map((one) => invert(restOf(one)));
  const cone = (axis: Vec3, goal: Vec3, from = 0): PoseDriver => {
    const axes = new Float32Array(6);
    transformDirection(toBone, axis, 0, axes, 0);
    transformDirection(toOther, goal, 0, axes, 3);
    return { joints: [bone.getIndex(), other.getIndex()], axes: [...axes], from: from + DEAD_ZONE };
  };
  const sides = [east, north].flatMap((side) => [side, scaled(side, -1)]);
  const swings = sides.flatMap((side) => [cone(along, side), cone(along, subtract(side, along))]);
  const twists = [cone(east, north), cone(east, scaled(north, -1)), cone(east, scaled(east, -1), -1)];
  return lineOf(bone).includes(other) ? [...swings, ...twists] : swings;
}

/** Towards the middle of its children. A last bone is taken to carry on as the one before it. */
function directionOf(bone: Bone, restOf: (bone: Bone) => Affine): Vec3 {
  const wayTo = (one: Bone): Vec3 => subtract(vec3At(restOf(one), 4), vec3At(restOf(bone), 4));
  const ahead = bone.children.reduce<Vec3>((sum, child) => addScaled(sum, wayTo(child), 1), [0, 0, 0]);
  const behind = scaled(wayTo(bone.getParent() ?? bone), -1);
  return normalized([ahead, behind].find((direction) => Math.hypot(...direction) > 1e-6) ?? [0, 1, 0]);
}
