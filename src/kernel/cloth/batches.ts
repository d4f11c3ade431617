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
    this.sources = placesOf(colours, COLOURS).items.map((place) => moving[place]);
    this.members = new Uint32Array(arity * moving.length);
    this.sources.forEach((source, i) => this.members.set(membersOf(source), arity * i));
    this.batchCount = Math.ceil(moving.length / 4);
    this.address = arena.words(4 * rows * this.batchCount);
    const memory = ints();
    for (let i = 0; i < 4 * this.batchCount; i++) {
      for (let role = 0; role < arity; role++) {
        memory[this.wordOf(i, role)] = 4 * wordOf(particles, i < moving.length ? this.members[arity * i + role] : particles.count);
      }
    }
  }

  /** The index in `floats()` of one value of one constraint. */
  wordOf(constraint: number, row: number): number {
    return (this.address >>> 2) + 4 * (this.rows * (constraint >> 2) + row) + (constraint & 3);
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
 * Where they do (past the last colour, or in a batch of two colours), their corrections add up, which is harmless.
 */
function colourise(sources: number[], membersOf: (source: number) => number[], particleCount: number): Uint8Array {
  const used = new Int32Array(particleCount);
  return Uint8Array.from(sources, (source) => {
    const members = membersOf(source);
    const taken = members.reduce((mask, particle) => mask | used[particle], 0);
    const bit = ~taken & (taken + 1);
    for (const particle of members) used[particle] |= bit;
    return bit === 0 ? source % COLOURS : 31 - Math.clz32(bit);
  });
}
