import { countUp, TriangleTree } from "../kernel/core.js";
import { asTriangles } from "./anchors.js";

export interface Located {
  /** For each vertex, the exported one at its place, or -1. */
  sources?: Int32Array;
  /** How far they are from those, on average. */
  distance: number;
}

/** Where an exported mesh's vertices were, and which of them lies at a place. */
export class SavedPoints {
  /** For each vertex, the first at the same place. It is set by `locate`, which finds only those. */
  twins: Uint32Array | undefined;
  private tree: TriangleTree | undefined;

  /** A vertex that no face used is NaN. */
  constructor(
    private readonly points: Float32Array,
    private readonly tolerance: number,
  ) {}

  /** If `positions` are still a run of the vertices, from one of `starts`. */
  inOrder(positions: Float32Array, starts: number[]): Located | undefined {
    const { points, tolerance } = this;
    const start = starts.find(
      (first) =>
        3 * first + positions.length <= points.length &&
        !positions.some((value, i) => Math.abs(value - points[3 * first + i]) > tolerance),
    );
    if (start === undefined) return undefined;
    const sum = positions.reduce((all, value, i) => all + (Math.abs(value - points[3 * start + i]) || 0), 0);
    return {
      sources: new Int32Array(positions.length / 3).map((_, i) => start + i),
      distance: (2 * sum) / positions.length,
    };
  }

  locate(positions: Float32Array): Located {
    const tree = (this.tree ??= this.plant());
    const { triangles, distances } = tree.closestPoints(positions, this.tolerance);
    const found = distances.filter(Number.isFinite);
    return {
      sources: Int32Array.from(triangles, (triangle) => (triangle < 0 ? -1 : tree.triangles[3 * triangle])),
      distance: found.reduce((sum, distance) => sum + distance, 0) / found.length,
    };
  }

  dispose(): void {
    this.tree?.dispose();
  }

  private plant(): TriangleTree {
    const { points } = this;
    const firsts = new Map<string, number>();
    this.twins = countUp(points.length / 3).map((vertex) => {
      const place = points.subarray(3 * vertex, 3 * vertex + 3).join();
      return firsts.get(place) ?? firsts.set(place, vertex).get(place)!;
    });
    const used = Uint32Array.from(firsts.values()).filter((vertex) => !Number.isNaN(points[3 * vertex]));
    return new TriangleTree({ positions: points.map((value) => value || 0), indices: asTriangles(used) });
  }
}
