import { polygonVertexNormals } from "../mesh/polygons.js";
import type { Found, Surface } from "../spatial/surface.js";
import { BACKWARDS, FORWARDS, MATCH_NORMALS, PROJECT } from "../wasm/fitLayout.js";
import type { Level } from "./level.js";
import type { RestSurface } from "./tangle.js";
import { untangle } from "./untangle.js";
import { inSlices, SLICE, stage, type Work } from "../work.js";

/** The places found, and the level that they were looked for from. */
export interface Resampled extends Found {
  mesh: RestSurface;
}

/** What the level before learned: where its rays needed repair (1 in x, y and z), and where its points went in the end. */
interface Guide {
  repaired: Float32Array;
  places: Float32Array;
}

/**
 * Finds a place on `surface` for each point of the last level. The levels before it are untangled first: a tangle a few
 * faces wide there is too wide for local repairs at the top. A point keeps its index at every level, so they need no rays.
 */
export function* resample(
  surface: Surface,
  levels: readonly Level[],
  cagePositions: Float32Array,
  reach: number,
): Work<Resampled> {
  const top = levels.length - 1;
  const rests = [levels[0].pointsOf(cagePositions)];
  for (const level of levels.slice(1)) {
    rests.push(level.smooth(rests.at(-1)!));
    yield 0;
  }
  const normals = polygonVertexNormals(rests[top], levels[top].pointFaces);
  const cast = yield* stage(castRays(surface, rests[top], normals, reach), 0, 0.5);
  let guide: Guide | undefined;
  // The cage itself is no guide: it stands too far from its own smooth surface.
  for (let index = Math.min(1, top); ; index++) {
    const [level, rest] = [levels[index], rests[index]];
    const [from, to] = [0.5 + 4 ** (index - top - 1) / 2, 0.5 + 4 ** (index - top) / 2];
    guide &&= { repaired: level.smooth(guide.repaired), places: level.smooth(guide.places) };
    yield from;
    const found = index === top ? cast : firstOf(cast, rest);
    const guided = guide ? follow(guide, found) : [];
    const mesh = { rest, normals: normals.subarray(0, rest.length), faces: level.pointFaces };
    const repaired = yield* stage(untangle(surface, mesh, found, reach, guided), from, to);
    if (index === top) return { ...found, mesh };
    guide = repaired.length > 0 ? { repaired: new Float32Array(rest.length), places: found.points } : undefined;
    for (const point of repaired) guide!.repaired.fill(1, 3 * point, 3 * point + 3);
  }
}

/** A copy of the top level's places, for the points of a coarser one. A miss stays at that level's `rest`. */
function firstOf({ points, triangles }: Found, rest: Float32Array): Found {
  const found = { points: points.slice(0, rest.length), triangles: triangles.slice(0, rest.length / 3) };
  for (let point = found.triangles.indexOf(-1); point >= 0; point = found.triangles.indexOf(-1, point + 1)) {
    for (let i = 3 * point; i < 3 * point + 3; i++) found.points[i] = rest[i];
  }
  return found;
}

/** Both ways along each normal, to the nearest face that faces as the point does. */
function* castRays(surface: Surface, rest: Float32Array, normals: Float32Array, reach: number): Work<Found> {
  const found = { points: new Float32Array(rest.length), triangles: new Int32Array(rest.length / 3) };
  yield* inSlices(
    rest.length / 3,
    (start, end) => {
      const [origins, directions] = [rest.subarray(3 * start, 3 * end), normals.subarray(3 * start, 3 * end)];
      const { points, triangles } = surface.search(
        PROJECT,
        FORWARDS | BACKWARDS | MATCH_NORMALS,
        origins,
        directions,
        reach,
      );
      found.points.set(points, 3 * start);
      found.triangles.set(triangles, start);
    },
    2 * SLICE,
  );
  return found;
}

/** Takes the points of repaired patches off their rays, to where the guide puts them, and returns them. */
function follow({ repaired, places }: Guide, found: Found): number[] {
  const guided: number[] = [];
  for (let point = 0; point < found.triangles.length; point++) {
    if (found.triangles[point] < 0 || repaired[3 * point] < 0.5) continue;
    for (let i = 3 * point; i < 3 * point + 3; i++) found.points[i] = places[i];
    guided.push(point);
  }
  return guided;
}
