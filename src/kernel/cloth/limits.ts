import type { Welded } from "../mesh/weld.js";

/** One limit per welded point from one number, or one per vertex. Of seam twins the tightest counts. */
export function limitPerPoint(
  limit: number | ArrayLike<number>,
  { pointOfVertex, vertexOfPoint }: Welded,
): Float32Array {
  const limits = new Float32Array(vertexOfPoint.length).fill(typeof limit === "number" ? limit : Infinity);
  if (typeof limit !== "number")
    pointOfVertex.forEach((point, vertex) => (limits[point] = Math.min(limits[point], limit[vertex])));
  return limits;
}

/** Pins the points of the given vertices, and the points that no face uses: they have nothing to hang from. */
export function applyPins(
  maxDistance: Float32Array,
  pins: ArrayLike<number>,
  { pointOfVertex, triangles }: Welded,
): Float32Array {
  const used = new Uint8Array(maxDistance.length);
  for (const point of triangles) used[point] = 1;
  const limits = maxDistance.map((limit, point) => (used[point] ? limit : 0));
  for (let i = 0; i < pins.length; i++) limits[pointOfVertex[pins[i]]] = 0;
  return limits;
}
