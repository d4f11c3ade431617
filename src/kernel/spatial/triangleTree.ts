import { describe, DrapeError } from "../errors.js";
import { checkMesh, checkPositions, type MeshData } from "../mesh/meshData.js";
import { triangulate } from "../mesh/triangulate.js";
import { Arena, disposedError, withArena } from "../wasm/arena.js";
import type { Address, Exports } from "../wasm/exports.js";
import { HIT_DISTANCE, HIT_POINT, HIT_TRIANGLE, HIT_WEIGHTS, HIT_WORDS } from "../wasm/layout.js";
import { floats, ints, wasm } from "../wasm/runtime.js";

export const MAX_TREE_VERTICES = 3_000_000;

/** One result per query. */
export interface Hits {
  /** Index of the triangle in `MeshBVH.triangles`; -1 on a miss. */
  triangles: Int32Array;
  /** Infinity on a miss. */
  distances: Float32Array;
  /** x, y, z; the query point on a miss. */
  points: Float32Array;
  /** The weights of the triangle's three corners, in order; zeros on a miss. */
  barycentrics: Float32Array;
}

/** The part of `MeshBVH` that finds closest points and casts rays. Cloth uses this one, which keeps the rest out of its page. */
export class TriangleTree {
  /** Three vertex indices per triangle. A face of n corners gives n - 2 consecutive triangles. */
  readonly triangles: Uint32Array;
  protected readonly vertexCount: number;
  protected readonly points: Address;
  protected tree: Address;
  private readonly arena = new Arena();

  constructor(mesh: MeshData) {
    checkMesh(mesh, "MeshBVH", MAX_TREE_VERTICES);
    this.triangles = triangulate(mesh);
    this.vertexCount = mesh.positions.length / 3;
    this.points = this.arena.points(mesh.positions);
    this.tree = wasm().treeCreate(this.points, this.arena.ints(this.triangles), this.triangles.length / 3);
    wasm().treeAllowSlabs(this.tree);
  }

  closestPoints(points: Float32Array, maxDistance = Infinity): Hits {
    return this.query(points, "points", maxDistance, (arena, count, hits) =>
      wasm().treeClosestPoints(this.tree, arena.points(points), count, maxDistance, hits),
    );
  }

  /** Both faces count. Directions may have any length; distances are in the mesh's units. */
  raycasts(origins: Float32Array, directions: Float32Array, maxDistance = Infinity): Hits {
    return this.query(origins, "origins", maxDistance, (arena, count, hits) => {
      checkPositions(directions, count, "MeshBVH", "directions");
      this.cast(this.tree, arena.points(origins), arena.points(directions), count, maxDistance, hits);
    });
  }

  dispose(): void {
    if (this.tree) wasm().treeDestroy(this.tree);
    this.tree = 0;
    this.arena.free();
  }

  protected get cast(): Exports["treeRaycasts"] {
    return wasm().treeRaycasts;
  }

  protected checkQuery(points: Float32Array, name: string, maxDistance: number): void {
    if (!this.tree) throw disposedError("MeshBVH");
    checkPositions(points, points?.length / 3, "MeshBVH", name);
    if (typeof maxDistance !== "number" || !(maxDistance >= 0)) {
      throw new DrapeError(
        "INVALID_ARGUMENT",
        `MeshBVH: maxDistance is ${describe(maxDistance)}. Give 0 or more, or leave it out.`,
      );
    }
  }

  protected query(
    points: Float32Array,
    name: string,
    maxDistance: number,
    run: (arena: Arena, count: number, hits: Address) => void,
  ): Hits {
    this.checkQuery(points, name, maxDistance);
    const count = points.length / 3;
    return withArena((arena) => {
      const records = arena.words(HIT_WORDS * count);
      run(arena, count, records);
      return readHits(records, count);
    });
  }
}

function readHits(records: Address, count: number): Hits {
  const triangles = new Int32Array(count);
  const distances = new Float32Array(count);
  const points = new Float32Array(3 * count);
  const barycentrics = new Float32Array(3 * count);
  const [asInts, asFloats] = [ints(), floats()];
  for (let i = 0, at = records / 4; i < count; i++, at += HIT_WORDS) {
    triangles[i] = asInts[at + HIT_TRIANGLE];
    distances[i] = asFloats[at + HIT_DISTANCE];
    for (let k = 0; k < 3; k++) {
      points[3 * i + k] = asFloats[at + HIT_POINT + k];
      barycentrics[3 * i + k] = asFloats[at + HIT_WEIGHTS + k];
    }
  }
  return { triangles, distances, points, barycentrics };
}
