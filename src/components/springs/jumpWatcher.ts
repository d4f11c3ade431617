import { MATRIX, type SpringModel } from "../../kernel/core.js";

const { abs, cos, max, min, sqrt } = Math;

/** Past these, a pose was set and not reached. Speeds count in statures a second, as cloth's do. */
const TELEPORT_VELOCITY_CHANGE = 7;
const TELEPORT_RADIANS_PER_SECOND = 45;
/** Past double its last speed, a limb may gain this much in one frame. */
const LIMB_SPEED_GAIN = 6;
/** A tassel is carried about as fast as a person is. */
const LEAST_STATURE = 1.7;
/** The share by which a root may grow or shrink in one frame and be followed. */
const GROWTH = 0.05;

/** "teleport": the figure jumped as a whole. "snap": its limbs jumped, as at a cut between clips. */
export type Jump = "smooth" | "resize" | "teleport" | "snap";

/** Tells motion that springs can follow from jumps that would only fling them. */
export class JumpWatcher {
  /** The length of the frame, in seconds. */
  dt = 0;
  /** The root's size, as a multiple of that in the frame before. */
  growth = 1;
  private readonly model: SpringModel;
  /** Whether a cut between clips counts. An authored chain of hair swings through one, as it does in other players. */
  private readonly watchesLimbs: boolean;
  private readonly steadyVelocity = new Float64Array(3);
  private readonly lastVelocity = new Float64Array(3);
  /** The figure's stature in its root's units. */
  private readonly stature: number;
  private limbSpeed = 0;

  constructor(model: SpringModel, stature: number) {
    this.model = model;
    this.stature = stature;
    this.watchesLimbs = model.neighbours.length > 0 || model.chains.every(({ keepsRestPose }) => keepsRestPose);
  }

  /** Compares two frames' drivers. */
  watch(before: Float64Array, after: Float64Array): Jump {
    const { steadyVelocity, lastVelocity } = this;
    const { root, chains, driverCount } = this.model;
    const time = max(this.dt, 1 / 60);
    const at = MATRIX * root;
    let sizeBefore = 0;
    let size = 0;
    let agreement = 0;
    for (let i = at; i < at + 9; i++) {
      sizeBefore += before[i] * before[i];
      size += after[i] * after[i];
      agreement += before[i] * after[i];
    }
    this.growth = sqrt(size / sizeBefore);
    if (!(abs(this.growth - 1) < GROWTH)) return this.growth < Infinity ? "resize" : "snap";
    const stature = max(LEAST_STATURE, this.stature * sqrt(size / 3));
    // Two frames at one new velocity are the start of a dash, not two teleports.
    let fromSteady = 0;
    let fromLast = 0;
    for (let k = 0; k < 3; k++) {
      const velocity = (after[at + 9 + k] - before[at + 9 + k]) / time;
      fromSteady += (velocity - steadyVelocity[k]) ** 2;
      fromLast += (velocity - lastVelocity[k]) ** 2;
      lastVelocity[k] = velocity;
    }
    if (min(fromSteady, fromLast) > (TELEPORT_VELOCITY_CHANGE * stature) ** 2) return "teleport";
    steadyVelocity.set(lastVelocity);
    const turnCosine = ((3 * agreement) / sqrt(size * sizeBefore) - 1) / 2;
    if (turnCosine < cos(min(2, TELEPORT_RADIANS_PER_SECOND * time))) return "teleport";

    let farthest = 0;
    for (let i = 0; i < (this.watchesLimbs ? driverCount - root : chains.length); i++) {
      const origin = MATRIX * (this.watchesLimbs ? root + i : chains[i].anchor) + 9;
      let squared = 0;
      for (let k = 0; k < 3; k++) squared += (after[origin + k] - before[origin + k] - time * lastVelocity[k]) ** 2;
      farthest = max(farthest, squared);
    }
    const speedBefore = this.limbSpeed;
    this.limbSpeed = sqrt(farthest) / time;
    // With only the anchors to go by, it takes a clip that travels, and jumps back when it loops.
    const allowed = 2 * speedBefore + (this.watchesLimbs ? LIMB_SPEED_GAIN * stature : stature / (2 * time));
    return this.limbSpeed <= allowed ? "smooth" : this.model.neighbours.length > 0 ? "snap" : "teleport";
  }
}
