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

export function disposedError(subject: string): DrapeError {
  return new DrapeError("DISPOSED", `${subject}: it has been disposed. Make a new one.`);
}
