// A garment seen from afar is a few dozen particles, whose offsets from their skinning are spread over the drawn mesh.
import { areaOf, distanceBetween, meanEdge } from "../../mesh/measure.js";
import { compact, facesWhere } from "../../mesh/pieces.js";
import { TriangleTree } from "../../spatial/triangleTree.js";
import { finish } from "../../work.js";
import { decimate } from "../proxy/decimate.js";

const { abs, max, sqrt } = Math;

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
  const length = max(shortest, sqrt(areaOf(points, free) / (0.87 * mostPoints)));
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

/** For each vertex that moves. */
export interface OffsetBlend {
  /** Four numbers each: the vertex, and the three particles that it follows. All are counted in floats. */
  places: Uint32Array;
  /** Seven numbers each: the particles' weights, the way out of the body, and how far it may go the other way. */
  terms: Float32Array;
}

/** Vertices of a mesh: their places in the proxy's space, and the rest in the mesh's own. */
export interface Followers {
  vertices: Uint32Array;
  positions: Float32Array;
  maxDistance: Float32Array;
  outward: Float32Array;
  backstop: Float32Array;
}

/** A vertex follows the nearest place on the proxy, and by less if its max distance is shorter than that place's. */
export function blendFrom(proxy: FarProxy, particleLimits: Float32Array, followers: Followers): OffsetBlend {
  const { vertices, positions, maxDistance, outward, backstop } = followers;
  const tree = new TriangleTree(proxy);
  const { triangles, barycentrics } = tree.closestPoints(positions);
  const [places, terms] = [new Uint32Array(4 * vertices.length), new Float32Array(7 * vertices.length)];
  tree.dispose();
  vertices.forEach((vertex, i) => {
    let limit = 0;
    places[4 * i] = 3 * vertex;
    for (let k = 0; k < 3; k++) {
      const particle = tree.triangles[3 * triangles[i] + k];
      places[4 * i + 1 + k] = 3 * particle;
      limit += barycentrics[3 * i + k] * particleLimits[particle] || 0;
    }
    for (let k = 0; k < 3; k++) {
      terms[7 * i + k] = barycentrics[3 * i + k] * (limit > maxDistance[i] ? maxDistance[i] / limit : 1);
      terms[7 * i + 3 + k] = outward[3 * i + k];
    }
    terms[7 * i + 6] = backstop[i];
  });
  return { places, terms };
}

/**
 * Moves the vertices of the blend. This is before skinning, where the
 * body has the same place in every pose, so one fixed plane keeps each vertex out of it.
 */
export function displace({ places, terms }: OffsetBlend, offsets: Float32Array, out: Float32Array): void {
  for (let i = 0, t = 0; i < places.length; i += 4, t += 7) {
    const at = places[i];
    const a = places[i + 1];
    const b = places[i + 2];
    const c = places[i + 3];
    const u = terms[t];
    const v = terms[t + 1];
    const w = terms[t + 2];
    const x = u * offsets[a] + v * offsets[b] + w * offsets[c];
    const y = u * offsets[a + 1] + v * offsets[b + 1] + w * offsets[c + 1];
    const z = u * offsets[a + 2] + v * offsets[b + 2] + w * offsets[c + 2];
    const room = x * terms[t + 3] + y * terms[t + 4] + z * terms[t + 5] + terms[t + 6];
    const back = (abs(room) - room) / 2;
    out[at] += x + back * terms[t + 3];
    out[at + 1] += y + back * terms[t + 4];
    out[at + 2] += z + back * terms[t + 5];
  }
}
