import { findDiagonals } from "../mesh/quads.js";
import { type Edges, edgesOf } from "../mesh/topology.js";

/** How a cloth is woven. It stays the same when the rest shape, the fabric or the pins change. */
export interface Pattern {
  count: number;
  triangles: Uint32Array;
  edges: Edges;
  /** 1 for an edge that cuts across a quad: it resists shear. The other edges are threads. */
  isDiagonal: Uint8Array;
  /** 1 for a triangle that is half of a quad. */
  inQuad: Uint8Array;
}

/** `positions` and `triangles` must be welded. */
export function patternOf(positions: Float32Array, triangles: Uint32Array): Pattern {
  const count = positions.length / 3;
  const edges = edgesOf(triangles, count);
  const isDiagonal = findDiagonals(positions, triangles, edges);
  const inQuad = new Uint8Array(triangles.length / 3);
  edges.edgeOfSide.forEach((edge, side) => (inQuad[(side / 3) | 0] |= isDiagonal[edge]));
  return { count, triangles, edges, isDiagonal, inQuad };
}
