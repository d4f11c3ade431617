// A cap is a triangle whose apex lies on its opposite side, or nearly. Exporters leave them at T-junctions, and where a
// polygon has three corners in a row. It has no normal and no stiffness, yet it may be all that holds a seam together.
import { edgesOf, nextCorner, placesOf, previousCorner } from "./topology.js";

/** The apex of a cap turns by under this many radians. A long, thin right triangle is not one. */
const MAX_TURN = 0.02;
/** Mending one cap may uncover another. Past this many rounds, the rest stay. */
const MAX_ROUNDS = 8;

/** The same surface without caps: each is dropped, and the faces across its long side are cut in two at its apex. */
export function withoutCaps(positions: Float32Array, triangles: Uint32Array): Uint32Array {
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const apexes = findApexes(positions, triangles);
    const mended = apexes.length > 0 && mend(triangles, apexes, positions.length / 3);
    if (!mended) break;
    triangles = mended;
  }
  return triangles;
}

/** The corners that are a cap's apex. */
function findApexes(positions: Float32Array, triangles: Uint32Array): number[] {
  const apexes: number[] = [];
  const straight = Math.cos(MAX_TURN) ** 2;
  for (let t = 0; t < triangles.length; t += 3) {
    const a = 3 * triangles[t], b = 3 * triangles[t + 1], c = 3 * triangles[t + 2];
    const ux = positions[b] - positions[a], uy = positions[b + 1] - positions[a + 1], uz = positions[b + 2] - positions[a + 2];
    const vx = positions[c] - positions[a], vy = positions[c + 1] - positions[a + 1], vz = positions[c + 2] - positions[a + 2];
    const ab = ux * ux + uy * uy + uz * uz;
    const ac = vx * vx + vy * vy + vz * vz;
    // The dot products of the two sides at each corner follow from these three.
    const atA = ux * vx + uy * vy + uz * vz;
    const atB = ab - atA;
    const atC = ac - atA;
    if (atA < 0 && atA * atA > straight * ab * ac) apexes.push(t);
    else if (atB < 0 && atB * atB > straight * ab * (atB + atC)) apexes.push(t + 1);
    else if (atC < 0 && atC * atC > straight * ac * (atB + atC)) apexes.push(t + 2);
  }
  return apexes;
}

/** Mends the caps that do not get in each other's way. Undefined if there are none. */
function mend(triangles: Uint32Array, apexes: number[], pointCount: number): Uint32Array | undefined {
  const { count, edgeOfSide } = edgesOf(triangles, pointCount);
  const { starts, items } = placesOf(edgeOfSide, count);
  const faceOf = (corner: number): number => Math.floor(corner / 3);
  const replacements = new Map<number, number[]>();
  for (const corner of apexes) {
    const [apex, longSide] = [triangles[corner], nextCorner(corner)];
    const sides = items.subarray(starts[edgeOfSide[longSide]], starts[edgeOfSide[longSide] + 1]);
    // With nothing across it, the cap is a hair on a border, and dropping it could leave a corner with no face.
    if (sides.length === 1 || sides.some((side) => replacements.has(faceOf(side)))) continue;
    for (const side of sides) {
      const [from, to, far] = [triangles[side], triangles[nextCorner(side)], triangles[previousCorner(side)]];
      replacements.set(faceOf(side), side === longSide ? [] : [from, apex, far, apex, to, far]);
    }
  }
  if (replacements.size === 0) return undefined;
  const mended: number[] = [];
  for (let t = 0; t < triangles.length; t += 3) {
    const replacement = replacements.get(t / 3);
    if (replacement) mended.push(...replacement);
    else mended.push(triangles[t], triangles[t + 1], triangles[t + 2]);
  }
  return new Uint32Array(mended);
}
