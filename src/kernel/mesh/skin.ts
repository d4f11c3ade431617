import { Arena, writePoints } from "../wasm/arena.js";
import type { Address } from "../wasm/exports.js";
import { Port } from "../wasm/port.js";
import { wasm } from "../wasm/runtime.js";

/** Point i follows the joints `joints[starts[i]]` up to `joints[starts[i + 1]]`, by the matching weights. */
export interface Influences {
  starts: Uint32Array;
  joints: Uint32Array;
  weights: Float32Array;
}

/** Points in their meshes' own space, and the joints that move them. */
export interface Rigging {
  rest: Float32Array;
  influences: Influences;
  jointCount: number;
}

/** Those of the given points, in that order. */
export function pickInfluences({ starts, joints, weights }: Influences, points: ArrayLike<number>): Influences {
  const own = new Uint32Array(points.length + 1);
  for (let i = 0; i < points.length; i++) own[i + 1] = own[i] + starts[points[i] + 1] - starts[points[i]];
  const count = own[points.length];
  const picked = { starts: own, joints: new Uint32Array(count), weights: new Float32Array(count) };
  for (let i = 0; i < points.length; i++) {
    for (let from = starts[points[i]], to = own[i]; to < own[i + 1]; from++, to++) {
      picked.joints[to] = joints[from];
      picked.weights[to] = weights[from];
    }
  }
  return picked;
}

/** A {@link Rigging} in wasm memory. */
export class Skin {
  readonly address: Address;
  protected readonly arena = new Arena();
  private readonly rest: Address;

  constructor({ rest, influences: { starts, joints, weights }, jointCount }: Rigging) {
    const { arena } = this;
    this.rest = arena.words((4 * rest.length) / 3);
    this.setRest(rest);
    this.address = wasm().skinCreate(
      this.rest,
      arena.ints(starts),
      arena.ints(joints),
      arena.floats(weights),
      jointCount,
    );
  }

  setRest(rest: Float32Array): void {
    writePoints(this.rest, rest);
  }

  dispose(): void {
    wasm().release(this.address);
    this.arena.free();
  }
}

/** Linear blend skinning. */
export class Skinner extends Skin {
  private readonly matrices: Port;
  private readonly posed: Port;

  constructor(rigging: Rigging) {
    super(rigging);
    this.matrices = new Port(this.arena, 16 * rigging.jointCount);
    this.posed = new Port(this.arena, rigging.rest.length);
  }

  /** `matrices` holds 16 numbers per joint: the images of x, y, z and the origin, each followed by a 0. */
  pose(matrices: Float32Array, out: Float32Array): void {
    this.matrices.write(matrices);
    wasm().skinPacked(this.address, out.length / 3, this.matrices.address, this.posed.address);
    this.posed.read(out);
  }
}
