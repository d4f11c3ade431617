import { inClusters } from "../mesh/spatialOrder.js";
import { withArena } from "../wasm/arena.js";
import { BLOCK_WORDS, CLUSTER, PARTICLES_PER_BLOCK } from "../wasm/clothLayout.js";
import type { Address } from "../wasm/exports.js";
import { wasm } from "../wasm/runtime.js";

/** The points that the solver holds: the free ones, then the pins that they depend on. Neighbours lie close in memory. */
export class Particles {
  readonly points: number[];
  readonly freeCount: number;
  /** Each point's place in `points`; -1 if it has none. */
  readonly ofPoint: Int32Array;
  private readonly address: Address;

  /** `needed` lists, in any order and any number of times, the points that faces and constraints refer to. */
  constructor(cloth: Address, rest: Float32Array, pinned: Uint8Array, ...needed: Uint32Array[]) {
    const ofPoint = (this.ofPoint = new Int32Array(pinned.length).fill(-1));
    for (const list of needed) for (let i = 0; i < list.length; i++) ofPoint[list[i]] = 0;
    const kinds: number[][] = [[], []];
    for (let point = 0; point < pinned.length; point++)
      if (!pinned[point] || ofPoint[point] === 0) kinds[pinned[point]].push(point);
    const points = (this.points = kinds.flatMap((kind) => inClusters(rest, kind, CLUSTER)));
    points.forEach((point, particle) => (ofPoint[point] = particle));
    this.freeCount = kinds[0].length;
    this.address = withArena((arena) => wasm().clothArrange(cloth, arena.ints(points), points.length, this.freeCount));
  }

  /** The index in `floats()` of a particle. The one after the last fills unused lanes. */
  wordOf(particle: number): number {
    const inBlock = particle % PARTICLES_PER_BLOCK;
    return (this.address >>> 2) + ((particle - inBlock) / PARTICLES_PER_BLOCK) * BLOCK_WORDS + 4 * inBlock;
  }
}
