import { describe, DrapeError } from "../errors.js";
import type { Arena } from "../wasm/arena.js";
import type { Address } from "../wasm/exports.js";
import { floats, wasm } from "../wasm/runtime.js";

/**
 * Turns a shift per welded point into positions in the caller's vertex order. Seam twins get the same shift, and a
 * vertex with none comes back bit for bit.
 */
export class ResultBuffer {
  readonly vertexCount: number;
  /** A v128 per point, for the owner to fill. */
  readonly shifts: Address;
  /** A v128 per vertex: what the shifts are added to. */
  readonly rest: Address;
  readonly pointOfVertex: Address;
  private readonly packed: Address;
  private view: Float32Array = new Float32Array(0);

  constructor(arena: Arena, rest: Float32Array, pointOfVertex: Uint32Array, pointCount: number) {
    this.vertexCount = pointOfVertex.length;
    this.shifts = arena.words(4 * pointCount);
    this.rest = arena.points(rest);
    this.pointOfVertex = arena.ints(pointOfVertex);
    this.packed = arena.words(rest.length + 1); // the last SIMD store runs one word over
  }

  read(out: Float32Array = new Float32Array(3 * this.vertexCount)): Float32Array {
    wasm().shiftVertices(this.rest, this.shifts, this.pointOfVertex, this.vertexCount, this.packed);
    // Growth of the memory empties the view; until then it is kept, so that a frame makes no garbage.
    if (this.view.length === 0) this.view = floats().subarray(this.packed / 4, this.packed / 4 + out.length);
    out.set(this.view);
    return out;
  }
}

export function checkOut(out: Float32Array, vertexCount: number, subject: string): void {
  if (ArrayBuffer.isView(out) && out[Symbol.toStringTag] === "Float32Array" && out.length === 3 * vertexCount) return;
  throw new DrapeError(
    "INVALID_ARGUMENT",
    `${subject}: out is ${describe(out)}. Give a Float32Array with x, y and z for each of the source's ${vertexCount} vertices.`,
  );
}
