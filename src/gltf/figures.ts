// Figures are exported at rest, and to the bit: cloth in contact turns a last-digit difference into millimetres at once.
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { type Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { EncodeArrayBufferToBase64 } from "@babylonjs/core/Misc/stringTools.js";
import type { Node } from "@babylonjs/core/node.js";
import type { INode } from "babylonjs-gltf2interface";
import { carrierOf } from "../components/mesh/bones.js";
import { readTypedArray } from "../components/saving/values.js";

/** Numbers that differ by less than this, or this share of their size, differ by rounding alone. */
const ROUNDING = 1e-5;

const isRoundingApart = (one: ArrayLike<number>, other: ArrayLike<number>): boolean => {
  const size = Math.max(1, ...Array.from(one, Math.abs));
  return (
    one.length === other.length && Array.from(one).every((value, i) => Math.abs(value - other[i]) <= ROUNDING * size)
  );
};

const jointsIn = ({ bones }: Skeleton): Bone[] =>
  bones.filter((bone) => bone.getIndex() >= 0 && bone.getTransformNode()).sort((a, b) => a.getIndex() - b.getIndex());

/** The joints of the figures that these meshes belong to, by the node that drives each. */
export function jointsOf(meshes: readonly AbstractMesh[]): Map<Node, Bone> {
  const skeletons = new Set(meshes.flatMap((mesh) => mesh.skeleton ?? carrierOf(mesh)?.skeleton ?? []));
  return new Map([...skeletons].flatMap(jointsIn).map((bone) => [bone.getTransformNode()!, bone]));
}

/**
 * Writes a node's place, which the exporter rounds by up to a thousandth; for a joint, its place at rest. A loader takes
 * that for the rest pose, from which a garment's pins are worked out.
 */
export function writePlace(node: INode, source: TransformNode, joint: Bone | undefined, mirrored: boolean): void {
  const now = [source.scaling, source.rotationQuaternion ?? source.rotation.toQuaternion(), source.position].map(
    (part) => part.asArray(),
  );
  const rest = [new Vector3(), new Quaternion(), new Vector3()] as const;
  // A mirrored joint keeps the signs of its node's scale, which its clips were keyed for.
  const isJoint = joint?.getRestMatrix().decompose(...rest, source, false);
  const [scale, [x, y, z, w], translation] = now.map(
    (part, i) => (!isJoint || isRoundingApart(part, rest[i].asArray()) ? part : rest[i].asArray()) as number[],
  );
  const sign = mirrored ? -1 : 1,
    length = Math.hypot(x, y, z, w);
  node.translation = [sign * translation[0], translation[1], translation[2]];
  node.rotation = [x, sign * y, sign * z, w].map((value) => (Math.abs(length - 1) > ROUNDING ? value / length : value));
  node.scale = scale;
}

const matricesOf = (skeleton: Skeleton): Matrix[] =>
  jointsIn(skeleton).flatMap((bone) => [bone.getRestMatrix(), bone.getAbsoluteInverseBindMatrix()]);

/** Each joint's rest matrix and inverse bind matrix. The loader works both out anew, and rounds them as it does. */
export const writeJoints = (skeleton: Skeleton): string =>
  EncodeArrayBufferToBase64(Float32Array.from(matricesOf(skeleton).flatMap(({ m }) => Array.from(m))));

/** It only takes out rounding, so a file whose skin has been edited keeps the edit. */
export function readJoints(skeleton: Skeleton, base64: string, subject: string): void {
  const numbers = readTypedArray("$float32", base64, subject) as Float32Array;
  matricesOf(skeleton).forEach((matrix, i) => {
    const exact = numbers.subarray(16 * i, 16 * i + 16);
    if (isRoundingApart(matrix.m, exact)) matrix.fromArray(exact);
  });
}

/** A key that is of unit length already. The exporter would normalise it in the scene's own clip, and change its bits. */
export class UnitQuaternion extends Quaternion {
  override normalize(): this {
    return Math.abs(this.length() - 1) > ROUNDING ? super.normalize() : this;
  }
}
