// A garment seen from afar is a few dozen particles, whose offsets from their skinning are spread over the drawn mesh.
import { distanceBetween, meanEdge } from "../../mesh/measure.js";
import { compact, facesWhere } from "../../mesh/pieces.js";
import { finish } from "../../work.js";
import { decimate, edgeFor } from "../proxy/decimate.js";

export interface FarProxy extends ReturnType<typeof compact> {
  edge: number;
  /** For each particle, the nearest one that is pinned; itself if none is. */
  anchors: number[];
}

/** Simplifies what hangs to edges of `shortest`, or longer ones if it would otherwise need more than about `mostPoints`. */
export function chooseFarProxy(
  points: Float32Array,
  triangles: Uint32Array,
  maxDistance: Float32Array,
  shortest: number,
  mostPoints: number,
): FarProxy {
  const hangs = (a: number, b: number, c: number): boolean => maxDistance[a] + maxDistance[b] + maxDistance[c] > 0;
  const free = facesWhere(triangles, hangs);
  const length = edgeFor(points, free, shortest, mostPoints);
  const proxy = compact(points, finish(decimate(points, free, length, (point) => maxDistance[point] === 0)));
  const { used, positions, indices } = proxy;
  const pins = [...used.keys()].filter((particle) => maxDistance[used[particle]] === 0);
  const anchors = used.map((_, particle) =>
    pins.reduce(
      (best, pin) =>
        distanceBetween(positions, particle, pin) < distanceBetween(positions, particle, best) ? pin : best,
      pins[0] ?? particle,
    ),
  );
  return { ...proxy, edge: meanEdge(positions, indices), anchors };
}
