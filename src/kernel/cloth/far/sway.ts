// Far cloth's pendulums, in wasm memory. assembly/far/sway.ts has their motion.
import { pickPoints } from "../../mesh/measure.js";
import { pickInfluences, type Rigging, Skin } from "../../mesh/skin.js";
import * as layout from "../../wasm/clothLayout.js";
import type { Address } from "../../wasm/exports.js";
import { floats, ints, wasm } from "../../wasm/runtime.js";
import type { FrameInput } from "../backend.js";

/** Lengths are in metres. */
export interface Hanging {
  /** The way out of the body, in the space of the rigging's rest shape; and its upward part, in the pose that was modelled. */
  outward: readonly number[];
  slope: number;
  maxDistance: number;
  /** From the body. */
  gap: number;
  backstop: number;
  /** In Hz. */
  animDrive: number;
  /** The particle that it hangs from, and the mesh that it belongs to. */
  anchor: number;
  source: number;
}

export interface SwayModel {
  /** Per particle: the rigging's point that it stands on, and how it hangs. */
  points: Uint32Array;
  hangings: Hanging[];
  edge: number;
  /** The air's push is this times the square of its speed. */
  drag: number;
  gustiness: number;
}

export type SwayInput = Omit<FrameInput, "targets" | "quality">;

export class Sway extends Skin {
  readonly state: Address;
  readonly hangings: Address;
  readonly points: Uint32Array;
  /** How many particles are not pinned. */
  readonly freeCount: number;
  private readonly matrices: Address;
  private readonly picked: Float32Array;
  private readonly lastOrigin = new Float64Array(3);

  constructor({ rest, influences, jointCount }: Rigging, { points, hangings, edge, drag, gustiness }: SwayModel) {
    const picked = pickPoints(rest, points);
    super({ rest: picked, influences: pickInfluences(influences, points), jointCount });
    const { arena } = this;
    this.picked = picked;
    this.points = points;
    this.freeCount = hangings.filter(({ maxDistance }) => maxDistance > 0).length;
    this.matrices = arena.words(16 * jointCount);
    this.hangings = arena.floats(
      hangings.flatMap(({ outward, slope, maxDistance, gap, backstop, animDrive, anchor, source }) =>
        [outward, 0, slope, maxDistance, gap, backstop, 2 * Math.PI * animDrive, anchor, source, 0].flat(),
      ),
    );
    this.state = arena.words(layout.SWAY_WORDS + layout.PENDULUM_WORDS * points.length);
    floats().set([edge, drag, gustiness], (this.state >>> 2) + layout.SWAY_EDGE);
  }

  /** How many particles lay on the body in the last step. */
  get contacts(): number {
    return ints()[(this.state >>> 2) + layout.SWAY_CONTACTS];
  }

  /** Whether the last step moved nothing. */
  get isStill(): boolean {
    return ints()[(this.state >>> 2) + layout.SWAY_MOVING] === 0;
  }

  /** Takes the whole rigging's new rest shape. */
  reshape(rest: Float32Array): void {
    this.setRest(pickPoints(rest, this.points, this.picked));
  }

  reset(): void {
    const at = this.state >>> 2;
    floats().fill(0, at + layout.SWAY_POSES, at + layout.SWAY_WORDS + layout.PENDULUM_WORDS * this.points.length);
  }

  /** The coming step's motion is not felt. */
  teleport(): void {
    ints()[(this.state >>> 2) + layout.SWAY_POSES] = 0;
  }

  /** `matrices` are as a `Skinner` takes them. It leaves the input's centre at the first particle's skinned place. */
  step(matrices: Float32Array, input: SwayInput, blend: number): void {
    const { origin, centre } = input;
    const memory = floats();
    const at = this.state >>> 2;
    for (let k = 0; k < 3; k++) {
      memory[at + k] = origin[k] - this.lastOrigin[k];
      memory[at + 4 + k] = centre[k] - origin[k];
      memory[at + 8 + k] = input.velocity[k];
      memory[at + 12 + k] = input.spin[k];
      memory[at + 16 + k] = input.gravity[k];
      memory[at + 20 + k] = input.wind[k];
      this.lastOrigin[k] = origin[k];
    }
    memory[at + layout.SWAY_SECONDS] = input.seconds;
    memory[at + layout.SWAY_BLEND] = blend;
    memory.set(matrices, this.matrices >>> 2);
    wasm().swayStep(this.state, this.hangings, this.points.length, this.address, this.matrices);
    for (let k = 0; k < 3; k++) centre[k] = origin[k] + memory[at + layout.SWAY_WORDS + layout.PENDULUM_TARGET + k];
  }
}
