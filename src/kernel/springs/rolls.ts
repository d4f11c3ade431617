import type { Bones } from "./bones.js";
import type { Lattice } from "./lattice.js";
import { LOCAL, MATRIX, type SpringPose } from "./springModel.js";
import { invertMatrix, moveVector } from "./transforms.js";

const { max, sqrt } = Math;

/** Where the cloth has gathered to less than about this share of its width, its direction says little, and the roll fades. */
const GATHERED = 0.3;

/** Rolls each joined bone about its own length, so that its skin lies along the surface and is shaded as that faces. */
export class Rolls {
  private readonly bones: Bones;
  /** For each joint, the points on its two sides. On a free edge, one is its own tail. */
  private readonly sides: Int32Array;
  /** From the first of those to the second, at rest and in the joint's own space. */
  private readonly widths: Float64Array;
  private readonly inverse = new Float64Array(13);
  private readonly across = new Float64Array(3);

  /** The bones and `points` must be in the rest pose. */
  constructor(bones: Bones, { rungs }: Lattice, points: Float64Array) {
    this.bones = bones;
    this.sides = Int32Array.from(
      Array.from(bones.nodeOfJoint.keys()).flatMap((joint) => {
        const [first = joint, second = joint] = rungs.filter((_, i) => rungs[i ^ 1] === joint);
        return [first, second];
      }),
    );
    this.widths = new Float64Array(3 * bones.nodeOfJoint.length);
    bones.nodeOfJoint.forEach((_, joint) => {
      this.measure(joint, points);
      this.widths.set(this.across, 3 * joint);
    });
  }

  /** For a joint that has just been aimed. */
  roll({ tails }: SpringPose, joint: number, points: Float64Array): void {
    const { across, widths, bones } = this;
    const at = 3 * joint;
    this.measure(joint, points);
    let squared = 0;
    let restAlong = 0;
    let nowAlong = 0;
    let agreement = 0;
    let width = 0;
    let sine = 0;
    for (let k = 0; k < 3; k++) {
      const i = (k + 1) % 3;
      const j = (k + 2) % 3;
      squared += tails[at + k] * tails[at + k];
      restAlong += tails[at + k] * widths[at + k];
      nowAlong += tails[at + k] * across[k];
      agreement += widths[at + k] * across[k];
      width += widths[at + k] * widths[at + k];
      sine += tails[at + k] * (widths[at + i] * across[j] - widths[at + j] * across[i]);
    }
    if (!(width > 0 && squared > 0)) return;
    sine /= sqrt(squared);
    const cosine = max(GATHERED * width, agreement - (restAlong * nowAlong) / squared);
    const w = cosine + sqrt(cosine * cosine + sine * sine);
    const scale = 1 / sqrt(w * w + sine * sine);
    const x = (scale * sine * tails[at]) / sqrt(squared);
    const y = (scale * sine * tails[at + 1]) / sqrt(squared);
    const z = (scale * sine * tails[at + 2]) / sqrt(squared);
    const { turned } = bones;
    const to = LOCAL * joint;
    const qx = turned[to];
    const qy = turned[to + 1];
    const qz = turned[to + 2];
    const qw = turned[to + 3];
    turned[to] = qw * x + qx * w * scale + qy * z - qz * y;
    turned[to + 1] = qw * y + qy * w * scale + qz * x - qx * z;
    turned[to + 2] = qw * z + qz * w * scale + qx * y - qy * x;
    turned[to + 3] = qw * w * scale - qx * x - qy * y - qz * z;
    bones.placeTurned(joint);
  }

  private measure(joint: number, points: Float64Array): void {
    const { across, sides, inverse, bones } = this;
    for (let k = 0; k < 3; k++) across[k] = points[3 * sides[2 * joint + 1] + k] - points[3 * sides[2 * joint] + k];
    invertMatrix(bones.worlds, MATRIX * bones.nodeOfJoint[joint], inverse);
    moveVector(inverse, 0, across, 0, across, 0);
  }
}
