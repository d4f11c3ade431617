import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { axisDot, compose, determinant, identity, invert, transformDoubles } from "../scene/affine.js";
import type { PosedSurface } from "../mesh/posedSurface.js";
import { lastWorldOf } from "../scene/world.js";

const { abs, cos, max, min } = Math;

/**
 * Past these, a pose was set and not reached. Speeds count in wearer's heights a second: 7 is 12 m/s for a person.
 * A teleport shows as a sudden change of velocity, so a passenger in a fast vehicle is none.
 */
const TELEPORT_VELOCITY_CHANGE = 7;
const TELEPORT_RADIANS_PER_SECOND = 45;
const SNAP_SPEED = 8;
/** Past double its last speed, a limb may gain this much in one frame; and only the second amount during a teleport. */
const LIMB_SPEED_GAIN = 6;
const LIMB_SPEED_GAIN_IN_JUMP = 2;
const MAX_SAMPLES = 128;

/** "teleport": the wearer jumped as a whole. "snap": its limbs jumped, as when a clip is cut to another. */
export type PoseChange = "smooth" | "teleport" | "snap";

/** Tells motion that cloth can follow from jumps that it cannot. */
export class PoseWatcher {
  /** The latest frame's rigid motion: `from` went to `to`, and the rest turned about it by `motion`. */
  readonly motion = identity();
  readonly from = new Float64Array(3);
  readonly to = new Float64Array(3);
  private readonly posed: PosedSurface;
  private readonly centre: Float64Array;
  private readonly stride: number;
  private readonly samples: Float64Array;
  private readonly world = identity();
  private readonly undo = identity();
  private readonly steadyVelocity = new Float64Array(3);
  private readonly lastVelocity = new Float64Array(3);
  private readonly skinned: AbstractMesh;
  private readonly joints: Float64Array;
  private limbs = 0;
  private readonly carried = new Float64Array(3);

  /** `skinned` gives the wearer's bones. */
  constructor(posed: PosedSurface, skinned: AbstractMesh) {
    const { min: low, max: high } = posed.surface.bounds;
    this.posed = posed;
    this.centre = Float64Array.from(low, (value, k) => (value + high[k]) / 2);
    this.stride = Math.ceil(posed.surface.pointCount / MAX_SAMPLES);
    this.skinned = skinned;
    this.joints = new Float64Array(3 * (skinned.skeleton?.bones.length ?? 0));
    this.samples = new Float64Array(3 * MAX_SAMPLES);
  }

  /** Compares the pose with that of the last call. `judder` is the part of the shift that comes of moving in ticks. */
  watch(dt: number, height: number, judder: Float64Array): PoseChange {
    const {
      motion,
      from,
      to,
      samples,
      carried,
      steadyVelocity,
      lastVelocity,
      posed: { referenceSpace, points, origin },
    } = this;
    const time = max(dt, 1 / 60);
    compose(this.undo, referenceSpace, motion);
    invert(referenceSpace, this.undo);
    from.set(to);
    transformDoubles(referenceSpace, this.centre, 0, to, 0);

    let strayed = 0;
    for (let i = 0, at = 0; i < points.length; i += 3 * this.stride, at += 3) {
      transformDoubles(motion, samples, at, carried, 0);
      let squared = 0;
      for (let k = 0; k < 3; k++) squared += ((samples[at + k] = points[i + k] + origin[k]) - carried[k]) ** 2;
      strayed = max(strayed, squared);
    }
    const limbsBefore = this.limbs;
    this.watchLimbs();
    const limbs = (this.limbs /= time);
    const size = height * Math.sqrt(axisDot(referenceSpace, 1, 1));
    const resized =
      abs(axisDot(motion, 0, 0) - 1) + abs(axisDot(motion, 1, 1) - 1) + abs(axisDot(motion, 2, 2) - 1) > 1;
    const cut = strayed > (SNAP_SPEED * size * time) ** 2 || limbs > 2 * limbsBefore + LIMB_SPEED_GAIN * size;
    if (resized || cut || determinant(motion) < 0) return "snap";
    // Two frames at one new velocity are the start of a dash, not two teleports.
    let fromSteady = 0;
    let fromLast = 0;
    for (let k = 0; k < 3; k++) {
      const velocity = (to[k] - from[k] - judder[k]) / time;
      fromSteady += (velocity - steadyVelocity[k]) ** 2;
      fromLast += (velocity - lastVelocity[k]) ** 2;
      lastVelocity[k] = velocity;
    }
    const turnCosine = (motion[0] + motion[5] + motion[10] - 1) / 2;
    // A clip that travels jumps back when it loops, and its limbs jump with it.
    const jump = limbs > 2 * limbsBefore + LIMB_SPEED_GAIN_IN_JUMP * size ? "snap" : "teleport";
    if (min(fromSteady, fromLast) > (TELEPORT_VELOCITY_CHANGE * size) ** 2) return jump;
    steadyVelocity.set(lastVelocity);
    return turnCosine < cos(min(2, TELEPORT_RADIANS_PER_SECOND * time)) ? jump : "smooth";
  }

  /** Sets `limbs` to how far any bone has moved, beyond the rigid motion. */
  private watchLimbs(): void {
    const { motion, joints, carried, skinned } = this;
    const bones = skinned.skeleton?.bones;
    const world = lastWorldOf(skinned, this.world);
    let farthest = 0;
    for (let i = 0; bones && i < bones.length && 3 * i < joints.length; i++) {
      transformDoubles(motion, joints, 3 * i, carried, 0);
      const { m } = bones[i].getFinalMatrix();
      for (let k = 0; k < 3; k++)
        joints[3 * i + k] = m[12] * world[k] + m[13] * world[4 + k] + m[14] * world[8 + k] + world[12 + k];
      const squared =
        (joints[3 * i] - carried[0]) ** 2 +
        (joints[3 * i + 1] - carried[1]) ** 2 +
        (joints[3 * i + 2] - carried[2]) ** 2;
      if (squared > farthest) farthest = squared;
    }
    this.limbs = Math.sqrt(farthest);
  }
}
