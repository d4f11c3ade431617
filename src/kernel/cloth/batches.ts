import type { Arena } from "../wasm/arena.js";
import { PARTICLE_INVERSE_MASS, PARTICLE_WORDS } from "../wasm/clothLayout.js";
import type { Address } from "../wasm/exports.js";
import { floats, ints } from "../wasm/runtime.js";
import { placesOf } from "../mesh/topology.js";

/** The particle records of a cloth. One more follows the last; it has no mass and fills unused lanes. */
export interface Particles {
  address: Address;
  count: number;
}

/** The index in `floats()` of a particle's record. */
export const wordOf = (particles: Particles, particle: number): number => (particles.address >>> 2) + PARTICLE_WORDS * particle;

/** Constraints of one kind, laid out four to a batch as clothLayout.ts describes. */
export class Batches {
  readonly address: Address;
  readonly batchCount: number;
  /** `arity` particles per constraint. */
  readonly members: Uint32Array;
  /** For each constraint, the caller's number for it. */
  readonly sources: Uint32Array;
  private readonly particles: Particles;
  private readonly lanes: Uint32Array;
  private readonly arity: number;
  private readonly rows: number;

  /** `membersOf` gives the particles of each of `sources`; `isFree` tells which particles move. */
  constructor(
    arena: Arena,
    particles: Particles,
    { arity, rows }: { arity: number; rows: number },
    sources: number[],
    membersOf: (source: number) => readonly number[],
    isFree: (particle: number) => boolean,
  ) {
    this.particles = particles;
    this.arity = arity;
    this.rows = rows;
    const moving = sources.filter((source) => membersOf(source).some(isFree));
    const colours = colourise(moving, (source) => membersOf(source).filter(isFree), particles.count);
    const { starts, items } = placesOf(colours, COLOURS);
    this.sources = items.map((place) => moving[place]);
    this.members = new Uint32Array(arity * moving.length);
    this.sources.forEach((source, i) => this.members.set(membersOf(source), arity * i));
    // Each colour starts a new batch.
    this.lanes = new Uint32Array(moving.length);
    let lane = 0;
    for (let colour = 0; colour < COLOURS; colour++) {
      for (let i = starts[colour]; i < starts[colour + 1]; i++, lane += colour < COLOURS - 1 ? 1 : 4) this.lanes[i] = lane;
      lane = 4 * Math.ceil(lane / 4);
    }
    this.batchCount = lane / 4;
    this.address = arena.words(4 * rows * this.batchCount);
    const memory = ints();
    for (let batch = 0, at = this.address >>> 2; batch < this.batchCount; batch++, at += 4 * rows) {
      memory.fill(4 * wordOf(particles, particles.count), at, at + 4 * arity);
    }
    this.members.forEach((particle, i) => (memory[this.wordOf((i / arity) | 0, i % arity)] = 4 * wordOf(particles, particle)));
  }

  /** The index in `floats()` of one value of one constraint. */
  wordOf(constraint: number, row: number): number {
    const lane = this.lanes[constraint];
    return (this.address >>> 2) + 4 * (this.rows * (lane >> 2) + row) + (lane & 3);
  }

  /** Copies the particles' inverse masses in, so that the solver need not gather them. */
  copyMasses(): void {
    const { arity, members, particles } = this;
    const memory = floats();
    for (let i = 0; i < this.sources.length; i++) {
      for (let role = 0; role < arity; role++) {
        memory[this.wordOf(i, arity + role)] = memory[wordOf(particles, members[arity * i + role]) + PARTICLE_INVERSE_MASS];
      }
    }
  }
}

const COLOURS = 32;

/**
 * Greedy graph colouring: constraints of one colour share no particle, so four can be solved at once.
 * The last colour takes what is left over, and is solved one at a time.
 */
function colourise(sources: number[], membersOf: (source: number) => number[], particleCount: number): Uint8Array {
  const used = new Int32Array(particleCount);
  return Uint8Array.from(sources, (source) => {
    const members = membersOf(source);
    const taken = members.reduce((mask, particle) => mask | used[particle], 0);
    const bit = ~taken & (taken + 1);
    for (const particle of members) used[particle] |= bit;
    return bit === 0 ? COLOURS - 1 : 31 - Math.clz32(bit);
  });
}
