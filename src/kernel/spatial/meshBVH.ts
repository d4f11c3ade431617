import { checkPositions, type MeshData } from "../mesh/meshData.js";
import { weld } from "../mesh/weld.js";
import { disposedError, readPoints, writePoints } from "../wasm/arena.js";
import type { Exports } from "../wasm/exports.js";
import { extendWasm } from "../wasm/extension.js";
import { wasm } from "../wasm/runtime.js";
import { Surface } from "./surface.js";
import { type Hits, TriangleTree } from "./triangleTree.js";

/**
 * Closest points, rays and signed distances on a mesh, many per call.
 * @example
 * const tree = new MeshBVH(body);
 * const { distances } = tree.closestPoints(shirt.positions, 0.05);
 * tree.dispose();
 */
export class MeshBVH extends TriangleTree {
  /** Built by the first signed query: only signs need the seams welded. */
  private surface?: Surface;

  constructor(mesh: MeshData) {
    extendWasm();
    super(mesh);
    wasm().treeAllowDiscs(this.tree);
  }

  override closestPoints(points: Float32Array, maxDistance = Infinity): Hits {
    return this.query(points, "points", maxDistance, (arena, count, hits) =>
      wasm().treeClosestPointsWithDiscs(this.tree, arena.points(points), count, maxDistance, hits),
    );
  }

  /**
   * Negative inside, and Infinity past `maxDistance` on either side. An open mesh has no inside: there the sign says
   * whether the point is behind the nearest face. Vertices that coincide at the first call count as one from then on.
   */
  signedDistances(points: Float32Array, maxDistance = Infinity): Float32Array {
    this.checkQuery(points, "points", maxDistance);
    this.surface ??= new Surface(weld(readPoints(this.points, this.vertexCount), this.triangles), "MeshBVH");
    return this.surface.signedDistances(points, maxDistance);
  }

  /** Follows the mesh to a new shape. Answers stay exact; queries slow down if it changes beyond recognition. */
  refit(positions: Float32Array): void {
    if (!this.tree) throw disposedError("MeshBVH");
    checkPositions(positions, this.vertexCount, "MeshBVH", "positions");
    writePoints(this.points, positions);
    wasm().treeRefit(this.tree);
    this.surface?.refit(positions);
  }

  override dispose(): void {
    super.dispose();
    this.surface?.dispose();
  }

  protected override get cast(): Exports["treeRaycasts"] {
    return wasm().treeRaycastsTogether;
  }
}
