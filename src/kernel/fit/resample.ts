import { polygonVertexNormals } from "../mesh/polygons.js";
import type { Found, Surface } from "../spatial/surface.js";
import { BACKWARDS, FORWARDS, MATCH_NORMALS, PROJECT } from "../wasm/fitLayout.js";
import type { Level } from "./level.js";
import type { RestSurface } from "./tangle.js";
import { untangle } from "./untangle.js";
import { inSlices, SLICE, stage, type Work } from "./work.js";

/** The places found, and the level that they were looked for from. */
export interface Resampled extends Found {
  mesh: RestSurface;
}

/** What the level before learned: where its rays needed repair (1 in x, y and z), and how its points moved in the end. */
interface Guide {
  repaired: Float32Array;
  shifts: Float32Array;
}

/**
 * Finds a place on `surface` for each point of the last level. The levels before it are resampled too, for a third more
 * work: a tangle a few faces wide there is too wide for local repairs at the top.
 */
export function* resample(surface: Surface, levels: readonly Level[], cagePositions: Float32Array, reach: number): Work<Resampled> {
  const top = levels.length - 1;
  let rest = levels[0].pointsOf(cagePositions);
  let guide: Guide | undefined;
  // The cage itself is no guide: it stands too far from its own smooth surface.
  for (let index = Math.min(1, top); ; index++) {
    const level = levels[index];
    if (index > 0) rest = level.smooth(rest);
    guide &&= { repaired: level.smooth(guide.repaired), shifts: level.smooth(guide.shifts) };
    const [from, to] = [4 ** (index - top - 1), 4 ** (index - top)];
    yield from;
    const normals = polygonVertexNormals(rest, level.pointFaces);
    const found = yield* stage(castRays(surface, rest, normals, reach), from, (from + to) / 2);
    const guided = guide ? follow(guide, rest, found) : [];
    const mesh = { rest, normals, faces: level.pointFaces };
    const repaired = yield* stage(untangle(surface, mesh, found, reach, guided), (from + to) / 2, to);
    if (index === top) return { ...found, mesh };
    guide = undefined;
    if (repaired.length === 0) continue;
    guide = { repaired: new Float32Array(rest.length), shifts: found.points };
    for (let i = 0; i < rest.length; i++) guide.shifts[i] -= rest[i];
    for (const point of repaired) guide.repaired.fill(1, 3 * point, 3 * point + 3);
  }
}

/** Both ways along each normal, to the nearest face that faces as the point does. */
function* castRays(surface: Surface, rest: Float32Array, normals: Float32Array, reach: number): Work<Found> {
  const found = { points: new Float32Array(rest.length), triangles: new Int32Array(rest.length / 3) };
  yield* inSlices(rest.length / 3, (start, end) => {
    const [origins, directions] = [rest.subarray(3 * start, 3 * end), normals.subarray(3 * start, 3 * end)];
    const { points, triangles } = surface.search(PROJECT, FORWARDS | BACKWARDS | MATCH_NORMALS, origins, directions, reach);
    found.points.set(points, 3 * start);
    found.triangles.set(triangles, start);
  }, 2 * SLICE);
  return found;
}

/** Takes the points of repaired patches off their rays, to where the guide puts them, and returns them. */
function follow({ repaired, shifts }: Guide, rest: Float32Array, found: Found): number[] {
  const guided: number[] = [];
  for (let point = 0; point < found.triangles.length; point++) {
    if (found.triangles[point] < 0 || repaired[3 * point] < 0.5) continue;
    for (let i = 3 * point; i < 3 * point + 3; i++) found.points[i] = rest[i] + shifts[i];
    guided.push(point);
  }
  return guided;
}
