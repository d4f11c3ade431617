// Far cloth's motion. Each particle is a damped pendulum that hangs from a pin, and is drawn to its skinned place.
// It meets no collider, so steps may be long. The skinning keeps it off the body, and it moves only where there is room.
import type { FrameInput } from "../backend.js";
import type { SkinnedParticles } from "./skinnedParticles.js";

const { abs, max, min, PI, sin, sqrt } = Math;

/** A little more than the anim drive's, since nothing rubs on far cloth. */
const DAMPING_RATIO = 0.4;
/** As in assembly/cloth/animDrive.ts. */
const FIRMING = 3 / 9.81;
/** The share that is felt of a particle's animated motion about its pin. The pin's own is felt in full. */
const FELT = 0.2;
/** A change of velocity of more than this many lengths of an edge a second is a jump, and is not felt. */
const JUMP = 100;
/** A particle may slide along the body by this share of its distance from it. */
const SLIDE_PER_GAP = 0.7;
/** In metres a step. */
const STILL = 2e-5;
/** In radians a second, and a metre. */
const GUST_RATE = 4;
const GUST_WAVE = 3;

/** Lengths are in metres. */
export interface SwayModel {
  anchors: readonly number[];
  maxDistance: Float32Array;
  /** From the body. */
  gaps: Float32Array;
  backstop: Float32Array;
  /** In Hz. */
  animDrive: Float32Array;
  /** The upward part of each particle's way out, in the pose that was modelled. */
  slopes: Float32Array;
  edge: number;
  /** The air's push is this times the square of its speed. */
  drag: number;
  gustiness: number;
}

export type SwayInput = Omit<FrameInput, "targets" | "quality">;

export class Sway {
  /** From each particle's skinned place. */
  readonly offsets: Float32Array;
  /** How many particles lay on the body in the last step. */
  contacts = 0;
  readonly model: SwayModel;
  private readonly velocities: Float32Array;
  private readonly lastOffsets: Float32Array;
  private readonly lastTargets: Float32Array;
  private readonly lastOrigin = new Float64Array(3);
  /** The felt velocities of the targets in this step and the one before. */
  private readonly felt: Float32Array;
  private readonly lastFelt: Float32Array;
  private readonly lastVelocity = new Float64Array(3);
  /** It takes two steps to know a velocity, and three to feel a change in it. */
  private known = 0;
  private time = 0;

  constructor(model: SwayModel) {
    const zeros = (): Float32Array => new Float32Array(3 * model.anchors.length);
    this.model = model;
    [this.offsets, this.lastOffsets, this.velocities, this.lastTargets, this.felt, this.lastFelt] = [
      0, 1, 2, 3, 4, 5,
    ].map(zeros);
  }

  /** Whether the last step moved nothing. */
  get isStill(): boolean {
    const { offsets, lastOffsets } = this;
    for (let i = 0; i < offsets.length; i++) if (abs(offsets[i] - lastOffsets[i]) > STILL) return false;
    return true;
  }

  reset(): void {
    this.offsets.fill(0);
    this.velocities.fill(0);
    this.known = this.time = 0;
  }

  /** The coming step's motion is not felt. */
  teleport(): void {
    this.known = 0;
  }

  step(particles: SkinnedParticles, input: SwayInput): void {
    this.lastOffsets.set(this.offsets);
    if (input.seconds > 0) {
      this.feel(particles.points, input);
      this.swing(particles, input);
    }
    this.collide(particles);
    this.lastTargets.set(particles.points);
    this.lastOrigin.set(input.origin);
  }

  /** Takes the change in the targets' felt velocities off the particles' own, which are relative to them. */
  private feel(targets: Float32Array, { seconds, origin, centre, velocity, spin }: SwayInput): void {
    const { lastTargets, lastOrigin, lastVelocity, felt, lastFelt, velocities } = this;
    const { anchors, edge } = this.model;
    let change = 0;
    for (let k = 0; k < 3; k++) {
      const speed = (targets[k] - lastTargets[k] + origin[k] - lastOrigin[k]) / seconds;
      change += (speed - lastVelocity[k]) ** 2;
      lastVelocity[k] = speed;
    }
    if (this.known > 1 && change > (JUMP * edge) ** 2) this.known = 0;
    if (++this.known < 2) return;
    for (let k = 0; k < 3; k++) {
      const p = (k + 1) % 3;
      const q = (k + 2) % 3;
      const shift = (origin[k] - lastOrigin[k]) / seconds - velocity[k];
      for (let i = 0, at = 0; i < anchors.length; i++, at += 3) {
        const pin = 3 * anchors[i] + k;
        const move = FELT * (targets[at + k] - lastTargets[at + k]) + (1 - FELT) * (targets[pin] - lastTargets[pin]);
        const turn =
          spin[p] * (targets[at + q] + origin[q] - centre[q]) - spin[q] * (targets[at + p] + origin[p] - centre[p]);
        felt[at + k] = move / seconds + shift - turn;
      }
    }
    for (let i = 0; this.known > 2 && i < felt.length; i++) velocities[i] -= felt[i] - lastFelt[i];
    lastFelt.set(felt);
  }

  /** One step of backward Euler. */
  private swing({ points, outward }: SkinnedParticles, { seconds: dt, gravity, wind }: SwayInput): void {
    const { offsets, velocities, felt } = this;
    const { anchors, animDrive, slopes, maxDistance, drag, gustiness, edge } = this.model;
    const weight = sqrt(gravity[0] ** 2 + gravity[1] ** 2 + gravity[2] ** 2);
    const isWindy = wind[0] !== 0 || wind[1] !== 0 || wind[2] !== 0;
    this.time += dt;
    for (let i = 0, at = 0; i < anchors.length; i++, at += 3) {
      if (maxDistance[i] === 0) continue;
      const gust = isWindy ? 1 + gustiness * sin(GUST_RATE * this.time + GUST_WAVE * (points[at] + points[at + 2])) : 0;
      let length = 0;
      let distance = 0;
      let flow = 0;
      let across = 0;
      let pressure = weight * slopes[i];
      for (let k = 0; k < 3; k++) {
        const air = gust * wind[k] - felt[at + k];
        length += (points[at + k] - points[3 * anchors[i] + k]) ** 2;
        distance += offsets[at + k] ** 2;
        flow += air * air;
        across += air * outward[at + k];
        pressure += gravity[k] * outward[at + k];
      }
      pressure += drag * sqrt(flow) * across;
      const drive = (2 * PI * animDrive[i]) ** 2;
      const stiffness = drive * (1 + (drive * FIRMING) ** 2 * distance) + weight / max(edge, sqrt(length));
      const kept = 1 / (1 + 2 * DAMPING_RATIO * sqrt(stiffness) * dt + stiffness * dt * dt);
      for (let k = at; k < at + 3; k++) {
        velocities[k] = kept * (velocities[k] + dt * (pressure * outward[k] - stiffness * offsets[k]));
        offsets[k] += dt * velocities[k];
      }
    }
  }

  /** Keeps each particle as far from its pin as its target is, within the room that the body leaves, and within its max distance. */
  private collide({ points, outward }: SkinnedParticles): void {
    const { offsets, velocities } = this;
    const { anchors, maxDistance, gaps, backstop } = this.model;
    this.contacts = 0;
    for (let i = 0, at = 0; i < anchors.length; i++, at += 3) {
      if (maxDistance[i] === 0) continue;
      const pin = 3 * anchors[i] - at;
      let length = 0;
      let reach = 0;
      let along = 0;
      for (let k = at; k < at + 3; k++) {
        const thread = points[k] - points[pin + k];
        length += thread * thread;
        reach += (thread + offsets[k]) ** 2;
        along += thread * velocities[k];
      }
      let height = 0;
      let rate = 0;
      let squared = 0;
      const shortening = length > 0 && reach > 0 ? sqrt(length / reach) - 1 : 0;
      for (let k = at; k < at + 3; k++) {
        const thread = points[k] - points[pin + k];
        offsets[k] += shortening * (thread + offsets[k]);
        velocities[k] -= (along / (length || 1)) * thread;
        height += offsets[k] * outward[k];
        rate += velocities[k] * outward[k];
        squared += offsets[k] ** 2;
      }
      // The room is a cone that stands on the body: cloth that lies close may lift, but hardly slide.
      const lifted = max(height, -backstop[i]);
      const aside = sqrt(max(0, squared - height * height));
      const slide = min(1, (SLIDE_PER_GAP * (gaps[i] + lifted)) / aside || 0);
      const within = min(1, maxDistance[i] / sqrt(lifted * lifted + (slide * aside) ** 2));
      const rising = lifted > height ? max(0, rate) : rate;
      if (lifted > height || slide < 1) this.contacts++;
      for (let k = at; k < at + 3; k++) {
        offsets[k] = within * (slide * (offsets[k] - height * outward[k]) + lifted * outward[k]);
        velocities[k] = within * (slide * (velocities[k] - rate * outward[k]) + rising * outward[k]);
      }
    }
  }
}
