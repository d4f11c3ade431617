import { DrapeError } from "../errors.js";
import { floats, ints, wasm } from "./runtime.js";

/** Blocks of wasm memory with one owner, freed together. Methods return byte addresses. */
export class Arena {
  private blocks: number[] = [];

  /** `count` zeroed 32-bit words. */
  words(count: number): number {
    const address = wasm().allocate(4 * count);
    this.blocks.push(address);
    return address;
  }

  ints(values: ArrayLike<number>): number {
    const address = this.words(values.length);
    ints().set(values, address / 4);
    return address;
  }

  floats(values: ArrayLike<number>): number {
    const address = this.words(values.length);
    floats().set(values, address / 4);
    return address;
  }

  /** x, y, z triples, padded to the four floats that a SIMD load takes. */
  points(positions: ArrayLike<number>): number {
    const address = this.words((4 * positions.length) / 3);
    writePoints(address, positions);
    return address;
  }

  /** Frees every block. The arena can be used again. */
  free(): void {
    for (const address of this.blocks) wasm().release(address);
    this.blocks = [];
  }
}

/** Runs `use` with an arena that is freed afterwards. */
export function withArena<T>(use: (arena: Arena) => T): T {
  const arena = new Arena();
  try {
    return use(arena);
  } finally {
    arena.free();
  }
}

/** Writes x, y, z triples as the padded points that a SIMD load takes. */
export function writePoints(address: number, positions: ArrayLike<number>): void {
  floats().set(positions, address >>> 2);
  wasm().unpackPoints(address, positions.length / 3, address);
}

/** The inverse of `writePoints`. */
export function readPoints(address: number, count: number): Float32Array {
  const memory = floats();
  const positions = new Float32Array(3 * count);
  for (let i = 0, at = address / 4; i < positions.length; i += 3, at += 4) {
    positions[i] = memory[at];
    positions[i + 1] = memory[at + 1];
    positions[i + 2] = memory[at + 2];
  }
  return positions;
}

export function disposedError(subject: string): DrapeError {
  return new DrapeError("DISPOSED", `${subject}: it has been disposed. Make a new one.`);
}
