import { DrapeError } from "../errors.js";
import type { Welded } from "../mesh/weld.js";
import { Arena, readPoints, withArena } from "../wasm/arena.js";
import type { Address } from "../wasm/exports.js";
import { floats, ints, wasm } from "../wasm/runtime.js";
import { WeldedPoints } from "./weldedPoints.js";

/** A tree over a welded mesh, so that it can tell inside from outside across seams. Callers check their own input. */
export class Surface {
  readonly mesh: WeldedPoints;
  readonly address: Address;
  private readonly arena = new Arena();
  private tree: Address;

  /** Without `hasSides` it is made sooner, but can only `search` for the nearest face or along a line. */
  constructor(welded: Welded, subject: string, hasSides = true) {
    if (welded.triangles.length === 0) {
      throw new DrapeError(
        "INVALID_MESH",
        `${subject}: every face has collapsed to a line or a point. Give a mesh with some area.`,
      );
    }
    const { arena } = this;
    const mesh = (this.mesh = new WeldedPoints(arena, welded));
    const [starts, corners] = hasSides
      ? [arena.words(mesh.pointCount + 2), arena.words(welded.triangles.length)]
      : [0, 0];
    if (hasSides) wasm().surfaceListCorners(mesh.triangles, welded.triangles.length, mesh.pointCount, starts, corners);
    this.tree = wasm().treeCreate(mesh.points, mesh.triangles, mesh.triangleCount);
    wasm().treeAllowSlabs(this.tree);
    wasm().treeAllowDiscs(this.tree);
    this.address = wasm().surfaceCreate(this.tree, starts, corners, mesh.normals);
  }

  /** `positions` has one entry per vertex. */
  refit(positions: ArrayLike<number>): void {
    this.mesh.moveTo(positions);
    wasm().treeRefit(this.tree);
  }

  signedDistances(points: Float32Array, reach: number): Float32Array {
    const count = points.length / 3;
    return withArena((arena) => {
      const distances = arena.words(count);
      wasm().surfaceSignedDistances(this.address, arena.points(points), count, reach, distances);
      return floats().slice(distances / 4, distances / 4 + count);
    });
  }

  /** `method` and `flags` are from fitLayout.ts. A miss gives triangle -1 and its own point. */
  search(method: number, flags: number, points: Float32Array, normals: Float32Array, reach: number): Found {
    const count = points.length / 3;
    return withArena((arena) => {
      const places = arena.points(points);
      const triangles = arena.words(count);
      wasm().surfaceSearch(this.address, method, flags, places, arena.points(normals), count, reach, triangles);
      return { triangles: ints().slice(triangles / 4, triangles / 4 + count), points: readPoints(places, count) };
    });
  }

  dispose(): void {
    if (!this.tree) return;
    wasm().release(this.address);
    wasm().treeDestroy(this.tree);
    this.tree = 0;
    this.arena.free();
  }
}

export interface Found {
  triangles: Int32Array;
  points: Float32Array;
}
