import type { Welded } from "../mesh/weld.js";
import type { Arena } from "../wasm/arena.js";
import type { Address } from "../wasm/exports.js";
import { extendWasm } from "../wasm/extension.js";
import { floats, wasm } from "../wasm/runtime.js";

/** A welded mesh in wasm memory, which follows the vertices that it was welded from. The arena owns it. */
export class WeldedPoints {
  readonly pointCount: number;
  readonly triangleCount: number;
  readonly points: Address;
  readonly triangles: Address;
  /** Stale until `updateNormals`. */
  readonly normals: Address;

  constructor(
    arena: Arena,
    readonly welded: Welded,
  ) {
    extendWasm(); // for its normals, and for a Surface made of it
    this.pointCount = welded.vertexOfPoint.length;
    this.triangleCount = welded.triangles.length / 3;
    this.points = arena.points(welded.positions);
    this.triangles = arena.ints(welded.triangles);
    this.normals = arena.words(4 * this.pointCount);
  }

  /** `positions` has one entry per vertex. */
  moveTo(positions: ArrayLike<number>): void {
    const memory = floats();
    const { vertexOfPoint } = this.welded;
    for (let point = 0, at = this.points / 4; point < vertexOfPoint.length; point++, at += 4) {
      for (let k = 0; k < 3; k++) memory[at + k] = positions[3 * vertexOfPoint[point] + k];
    }
  }

  updateNormals(): void {
    wasm().angleWeightedNormals(this.points, this.pointCount, this.triangles, this.triangleCount, this.normals);
  }
}
