import { Arena, writePoints } from "../wasm/arena.js";
import type { Address } from "../wasm/exports.js";
import { floats, wasm } from "../wasm/runtime.js";

/** Point i follows the joints `joints[starts[i]]` up to `joints[starts[i + 1]]`, by the matching weights. */
export interface Influences {
  starts: Uint32Array;
  joints: Uint32Array;
  weights: Float32Array;
}

/** Linear blend skinning in wasm. */
export class Skinner {
  private readonly arena = new Arena();
  private readonly count: number;
  private readonly rest: Address;
  private readonly starts: Address;
  private readonly joints: Address;
  private readonly weights: Address;
  private readonly matrices: Address;
  private readonly posed: Address;

  constructor(rest: Float32Array, influences: Influences, jointCount: number) {
    const { arena } = this;
    this.count = rest.length / 3;
    this.rest = arena.points(rest);
    this.starts = arena.ints(influences.starts);
    this.joints = arena.ints(influences.joints);
    this.weights = arena.floats(influences.weights);
    this.matrices = arena.words(16 * jointCount);
    this.posed = arena.words(4 * this.count);
  }

  setRest(rest: Float32Array): void {
    writePoints(this.rest, rest);
  }

  /** `matrices` holds 16 numbers per joint: the images of x, y, z and the origin, each followed by a 0. */
  pose(matrices: Float32Array, out: Float32Array): void {
    const memory = floats();
    memory.set(matrices, this.matrices / 4);
    wasm().skinPoints(this.rest, this.count, this.starts, this.joints, this.weights, this.matrices, this.posed);
    for (let i = 0, at = this.posed >>> 2; i < out.length; i += 3, at += 4) {
      out[i] = memory[at];
      out[i + 1] = memory[at + 1];
      out[i + 2] = memory[at + 2];
    }
  }

  dispose(): void {
    this.arena.free();
  }
}
