import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { compose, identity, invert, transformDoubles } from "../scene/affine.js";
import { lastWorldOf } from "../scene/world.js";
import type { ClothBehaviorOptions } from "./clothOptions.js";

const { exp, min, sqrt } = Math;

/** A wearer that stands for less than this between two moves is moved in ticks, by physics or a network. In seconds. */
const LONGEST_TICK = 0.12;
/** Its speed is then averaged over about this long, and for this long after its last tick. */
const SMOOTHING_TIME = 0.1;
const TICKED_TIME = 0.3;

/** Works out the part of a wearer's motion through the world that its cloth is spared. Animation is always felt. */
export class Inertia {
  readonly velocity = new Float64Array(3);
  readonly spin = new Float64Array(3);
  /** The part of this frame's shift, and then of its turn, that comes of moving in ticks. No cloth feels it. */
  readonly judder = new Float64Array(6);
  /** The mesh whose world matrix moves the wearer as a whole. */
  private readonly mesh: AbstractMesh;
  private readonly world = identity();
  private readonly lastWorld = identity();
  private readonly undo = identity();
  private readonly motion = identity();
  /** This frame's shift and turn; their smoothed rates; and those of the frame before. */
  private readonly moved = new Float64Array(6);
  private readonly rates = new Float64Array(6);
  private readonly lastRates = new Float64Array(6);
  private stoodFor = Infinity;
  private tickedFor = 0;

  constructor(mesh: AbstractMesh) {
    this.mesh = mesh;
  }

  /** Notes this frame's motion. Call it on every frame, jumps included. `centre` is where the cloth was before it. */
  watch(centre: Float64Array, dt: number): void {
    const { motion, moved, rates, judder, lastWorld } = this;
    const world = lastWorldOf(this.mesh, this.world);
    compose(this.undo, world, motion);
    invert(world, this.undo);
    transformDoubles(motion, centre, 0, moved, 0);
    for (let k = 0; k < 3; k++) moved[k] -= centre[k];
    // The skew part of a small rotation is its axis times its angle.
    moved[3] = (motion[6] - motion[9]) / 2;
    moved[4] = (motion[8] - motion[2]) / 2;
    moved[5] = (motion[1] - motion[4]) / 2;

    let stands = true;
    for (let i = 0; i < 16; i++) stands &&= world[i] === lastWorld[i];
    lastWorld.set(world);
    this.lastRates.set(rates);
    const isTick = !stands && this.stoodFor > 0 && this.stoodFor < LONGEST_TICK;
    // The first tick sets the speed, so that the smoothing starts from there.
    if (isTick && this.tickedFor <= 0) for (let k = 0; k < 6; k++) rates[k] = moved[k] / (this.stoodFor + dt);
    this.tickedFor = isTick ? TICKED_TIME : this.tickedFor - dt;
    this.stoodFor = stands ? this.stoodFor + dt : 0;
    judder.fill(0);
    for (let k = 0; k < 6 && dt > 0 && this.tickedFor > 0; k++) {
      rates[k] += (1 - exp(-dt / SMOOTHING_TIME)) * (moved[k] / dt - rates[k]);
      judder[k] = moved[k] - dt * rates[k];
    }
  }

  /** Call if this frame's motion was a jump, which says nothing of the wearer's speed. */
  forget(): void {
    this.rates.set(this.lastRates);
  }

  measure(dt: number, options: Required<ClothBehaviorOptions>): void {
    this.keepUnfelt(0, this.velocity, dt, options.inertia, options.maxSpeed);
    this.keepUnfelt(3, this.spin, dt, options.turnInertia, options.maxTurnSpeed);
  }

  /** Writes the rate that is left of the shift or the turn, once `share` of it, up to `limit`, has been felt. */
  private keepUnfelt(at: number, out: Float64Array, dt: number, share: number, limit: number): void {
    const { moved, judder } = this;
    for (let k = 0; k < 3; k++) out[k] = moved[at + k] - judder[at + k];
    const rate = sqrt(out[0] ** 2 + out[1] ** 2 + out[2] ** 2) / dt;
    const unfelt = rate > 0 ? 1 - min(share, limit / rate) : 0;
    for (let k = 0; k < 3; k++) out[k] = ((rate > 0 ? out[k] * unfelt : 0) + judder[at + k]) / dt;
  }
}
