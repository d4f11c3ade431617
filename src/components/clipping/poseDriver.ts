// What makes a corrective fade in: the angle between two directions, each fixed in a bone. Riggers call it a cone reader.
// Unlike a joint's angles, it has no place at which it jumps, so nothing that follows it can pop.
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";

const { max, min, sqrt } = Math;

/** Plain data, which holds for any copy of the skeleton. */
export interface PoseDriver {
  /** Two bones, by the index that skin weights know them by. */
  joints: number[];
  /** A direction in the space of the one, and then one in the space of the other. */
  axes: number[];
  /** The influence is 0 up to this cosine between them, and 1 where they point the same way. */
  from: number;
}

/** Gives a bone's matrix within its parent. */
export type LocalMatrices = (bone: Bone) => ArrayLike<number>;

export const asPosed: LocalMatrices = (bone) => bone.getLocalMatrix().m;

export const jointAt = (skeleton: Skeleton | null, joint: number): Bone | undefined =>
  skeleton?.bones.find((bone) => bone.getIndex() === joint);

/** A bone and all that are above it. */
export function lineOf(bone: Bone | null | undefined): Bone[] {
  const line: Bone[] = [];
  for (; bone; bone = bone.getParent()) line.push(bone);
  return line;
}

/** Reads a driver off a skeleton, with no allocation. If the skeleton lacks its bones, the influence stays 0. */
export class PoseReader {
  influence = 0;
  private readonly from: number;
  private readonly own: Float64Array;
  /** From each of the two bones up to, but without, the first that is above both. */
  private readonly chains: Bone[][];
  private readonly axes = new Float64Array(6);

  constructor({ joints, axes, from }: PoseDriver, skeleton: Skeleton | null) {
    const lines = joints.map((joint) => lineOf(jointAt(skeleton, joint)));
    this.from = from;
    this.own = Float64Array.from(axes, (value) => (lines.every(({ length }) => length > 0) ? value : 0));
    this.chains = lines.map((line, i) => line.filter((bone) => !lines[1 - i].includes(bone)));
  }

  read(localOf: LocalMatrices): this {
    const { axes, own, chains, from } = this;
    for (let side = 0, at = 0; side < 2; side++, at += 3) {
      const chain = chains[side];
      let x = own[at];
      let y = own[at + 1];
      let z = own[at + 2];
      for (let i = 0; i < chain.length; i++) {
        const m = localOf(chain[i]);
        const nextX = x * m[0] + y * m[4] + z * m[8];
        const nextY = x * m[1] + y * m[5] + z * m[9];
        z = x * m[2] + y * m[6] + z * m[10];
        x = nextX;
        y = nextY;
      }
      axes[at] = x;
      axes[at + 1] = y;
      axes[at + 2] = z;
    }
    const squares = (axes[0] ** 2 + axes[1] ** 2 + axes[2] ** 2) * (axes[3] ** 2 + axes[4] ** 2 + axes[5] ** 2);
    const cosine = (axes[0] * axes[3] + axes[1] * axes[4] + axes[2] * axes[5]) / sqrt(squares);
    this.influence = min(1, max(0, (cosine - from) / (1 - from))) || 0;
    return this;
  }
}
