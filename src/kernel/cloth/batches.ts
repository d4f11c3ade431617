import { placesOf } from "../mesh/topology.js";
import type { Arena } from "../wasm/arena.js";
import type { Address } from "../wasm/exports.js";
import { floats, ints } from "../wasm/runtime.js";
import type { Particles } from "./particles.js";

/** Constraints of one kind: `arity` points each, and the caller's number for each. */
export interface Members {
  arity: number;
  members: Uint32Array;
  sources: ArrayLike<number>;
}

/** Constraints of one kind, laid out four to a batch as clothLayout.ts describes. */
export class Batches implements Members {
  readonly address: Address;
  readonly batchCount: number;
  readonly arity: number;
  readonly members: Uint32Array;
  readonly sources: ArrayLike<number>;
  private readonly lanes: Uint32Array;
  private readonly rows: number;

  constructor(arena: Arena, particles: Particles, rows: number, { arity, members, sources }: Members) {
    this.arity = arity;
    this.members = members;
    this.sources = sources;
    this.rows = rows;
    const own = members.map((point) => particles.ofPoint[point]);
    const colours = colourise(own, arity, particles.freeCount);
    const byPlace = placesOf(
      colours.map((_, i) => own[arity * i]),
      particles.points.length,
    ).items;
    // The constraints are solved in runs: tile by tile, and in each tile colour by colour.
    const tileOf = (particle: number): number => (particle / TILE) | 0;
    const { starts, items } = placesOf(
      byPlace.map((i) => COLOURS * tileOf(own[arity * i]) + colours[i]),
      COLOURS * (tileOf(particles.points.length) + 1),
    );
    // Each run starts a new batch, and goes through memory in order.
    this.lanes = new Uint32Array(sources.length);
    let lane = 0;
    for (let run = 1; run < starts.length; run++) {
      for (let i = starts[run - 1]; i < starts[run]; i++, lane += run % COLOURS ? 1 : 4)
        this.lanes[byPlace[items[i]]] = lane;
      lane = 4 * Math.ceil(lane / 4);
    }
    this.batchCount = lane / 4;
    this.address = arena.words(4 * rows * this.batchCount);
    const memory = ints();
    for (let batch = 0, at = this.address >>> 2; batch < this.batchCount; batch++, at += 4 * rows) {
      memory.fill(4 * particles.wordOf(particles.points.length), at, at + 4 * arity);
    }
    for (let i = 0; i < own.length; i++) memory[this.wordOf((i / arity) | 0, i % arity)] = 4 * particles.wordOf(own[i]);
  }

  /** The index in `floats()` of one value of one constraint. */
  wordOf(constraint: number, row: number): number {
    const lane = this.lanes[constraint];
    return (this.address >>> 2) + 4 * (this.rows * (lane >> 2) + row) + (lane & 3);
  }

  /** Copies the points' inverse masses in, so that the solver need not gather them. */
  copyMasses(inverseMasses: Float32Array): void {
    const { arity, members } = this;
    const memory = floats();
    for (let i = 0; i < members.length; i++)
      memory[this.wordOf((i / arity) | 0, arity + (i % arity))] = inverseMasses[members[i]];
  }
}

const COLOURS = 32;
/** This many particles stay in the processor's first cache while all their colours are solved. */
const TILE = 1024;

/**
 * Greedy graph colouring: constraints of one colour share no free particle, so four can be solved at once.
 * The last colour takes what is left over, and is solved one at a time.
 */
function colourise(particles: Uint32Array, arity: number, freeCount: number): Uint32Array {
  const used = new Int32Array(freeCount);
  const colours = new Uint32Array(particles.length / arity);
  for (let first = 0; first < particles.length; first += arity) {
    let taken = 0;
    for (let i = first; i < first + arity; i++) if (particles[i] < freeCount) taken |= used[particles[i]];
    const bit = ~taken & (taken + 1);
    for (let i = first; i < first + arity; i++) if (particles[i] < freeCount) used[particles[i]] |= bit;
    colours[first / arity] = bit === 0 ? COLOURS - 1 : 31 - Math.clz32(bit);
  }
  return colours;
}
