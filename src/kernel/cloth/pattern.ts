import { findDiagonals } from "../mesh/quads.js";
import { type Edges, edgesOf, placesOf, previousCorner } from "../mesh/topology.js";
import { FACE_WORDS, OWNS_CORNER, OWNS_EDGE } from "../wasm/clothLayout.js";
import type { Members } from "./batches.js";
import type { Particles } from "./particles.js";

/** How a cloth is woven. It stays the same when the rest shape, the fabric or the pins change. */
export interface Pattern {
  count: number;
  triangles: Uint32Array;
  edges: Edges;
  /** 1 for an edge that cuts across a quad: it resists shear. The other edges resist stretch. */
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

/** The chosen edges that move a free point: each one's ends and, for an `arity` of 4, the far corners of its two faces. */
export function aroundEdges(
  { triangles, edges }: Pattern,
  pinned: Uint8Array,
  arity: 2 | 4,
  chosen: (edge: number) => boolean,
): Members {
  const members = new Uint32Array(arity * edges.count);
  const sources: number[] = [];
  for (let edge = 0; edge < edges.count; edge++) {
    if (!chosen(edge)) continue;
    let allPinned = 1;
    for (let k = 0; k < arity; k++) {
      const point = k < 2 ? edges.ends[2 * edge + k] : triangles[previousCorner(edges.sides[2 * edge + k - 2])];
      allPinned &= pinned[(members[arity * sources.length + k] = point)];
    }
    if (!allPinned) sources.push(edge);
  }
  return { arity, members: members.slice(0, arity * sources.length), sources };
}

export function isPinnedFace({ triangles }: Pattern, pinned: Uint8Array, face: number): boolean {
  return (pinned[triangles[3 * face]] & pinned[triangles[3 * face + 1]] & pinned[triangles[3 * face + 2]]) === 1;
}

/** The faces with a free corner as the solver's records, in the order of their particles; then, `withPinned`, the rest. */
export function faceRecords(
  pattern: Pattern,
  pinned: Uint8Array,
  { ofPoint, points }: Particles,
  withPinned: boolean,
): Int32Array {
  const { triangles, edges } = pattern;
  const firsts = new Uint32Array(triangles.length / 3).map((_, face) =>
    isPinnedFace(pattern, pinned, face)
      ? points.length
      : Math.min(ofPoint[triangles[3 * face]], ofPoint[triangles[3 * face + 1]], ofPoint[triangles[3 * face + 2]]),
  );
  const { starts, items } = placesOf(firsts, points.length + 1);
  const records = new Int32Array(FACE_WORDS * (withPinned ? firsts.length : starts[points.length]));
  const [edgeTaken, pointTaken] = [new Uint8Array(edges.count), new Uint8Array(pinned.length)];
  for (let at = 0; at < records.length; at += FACE_WORDS) {
    for (let k = 0, corner = 3 * items[at / FACE_WORDS]; k < 3; k++, corner++) {
      const point = triangles[corner];
      const edge = edges.edgeOfSide[corner];
      records[at + k] = ofPoint[point];
      if (!edgeTaken[edge] && (withPinned || !(pinned[edges.ends[2 * edge]] & pinned[edges.ends[2 * edge + 1]])))
        records[at + 3] |= OWNS_EDGE << k;
      if (!pointTaken[point]) records[at + 3] |= OWNS_CORNER << k;
      edgeTaken[edge] = pointTaken[point] = 1;
    }
  }
  return records;
}
