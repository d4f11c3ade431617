// A cap is a triangle whose apex lies on its opposite side, or nearly. Exporters leave them at T-junctions, and where a
// polygon has three corners in a row. It has no normal and no stiffness, yet it may be all that holds a seam together.
import { nextCorner, previousCorner } from "./topology.js";

/** The apex of a cap turns by under this many radians. A long, thin right triangle is not one. */
const MAX_TURN = 0.02;
/** Mending one cap may uncover another. Past this many rounds, the rest stay. */
const MAX_ROUNDS = 8;

/** The same surface without caps: each is dropped, and the faces across its long side are cut in two at its apex. */
export function withoutCaps(positions: Float32Array, triangles: Uint32Array): Uint32Array {
  // Mending makes only faces that have an apex as a corner, so later rounds look no further.
  let isSuspect: Uint8Array | undefined;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const apexes = findApexes(positions, triangles, isSuspect);
    const mended = apexes.length > 0 && mend(triangles, apexes, positions.length / 3);
    if (!mended) break;
    isSuspect = new Uint8Array(positions.length / 3);
    for (const corner of apexes) isSuspect[triangles[corner]] = 1;
    triangles = mended;
  }
  return triangles;
}

/** The corners that are a cap's apex. */
function findApexes(positions: Float32Array, triangles: Uint32Array, isSuspect?: Uint8Array): number[] {
  const apexes: number[] = [];
  const straight = Math.cos(MAX_TURN) ** 2;
  for (let t = 0; t < triangles.length; t += 3) {
    if (isSuspect && !(isSuspect[triangles[t]] | isSuspect[triangles[t + 1]] | isSuspect[triangles[t + 2]])) continue;
    const a = 3 * triangles[t],
      b = 3 * triangles[t + 1],
      c = 3 * triangles[t + 2];
    const ux = positions[b] - positions[a],
      uy = positions[b + 1] - positions[a + 1],
      uz = positions[b + 2] - positions[a + 2];
    const vx = positions[c] - positions[a],
      vy = positions[c + 1] - positions[a + 1],
      vz = positions[c + 2] - positions[a + 2];
    const ab = ux * ux + uy * uy + uz * uz;
    const ac = vx * vx + vy * vy + vz * vz;
    // The dot products of the two sides at each corner follow from these three.
    const atA = ux * vx + uy * vy + uz * vz;
    // Few faces are thin enough for any of their corners to be one.
    if (ab * ac - atA * atA > 2 * (1 - straight) * (ab + ac) * (ab + ac)) continue;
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
  const sidesAlong = sidesAlongCaps(triangles, apexes, pointCount);
  const faceOf = (corner: number): number => Math.floor(corner / 3);
  const replacements = new Map<number, number[]>();
  apexes.forEach((corner, cap) => {
    const [apex, longSide, sides] = [triangles[corner], nextCorner(corner), sidesAlong[cap]];
    // With nothing across it, the cap is a hair on a border, and dropping it could leave a corner with no face.
    if (sides.length === 1 || sides.some((side) => replacements.has(faceOf(side)))) return;
    for (const side of sides) {
      const [from, to, far] = [triangles[side], triangles[nextCorner(side)], triangles[previousCorner(side)]];
      replacements.set(faceOf(side), side === longSide ? [] : [from, apex, far, apex, to, far]);
    }
  });
  if (replacements.size === 0) return undefined;
  const mended = new Uint32Array(triangles.length + 3 * replacements.size);
  let [read, written] = [0, 0];
  const write = (corners: ArrayLike<number>): void => {
    mended.set(corners, written);
    written += corners.length;
  };
  for (const face of Uint32Array.from(replacements.keys()).sort()) {
    write(triangles.subarray(read, 3 * face));
    write(replacements.get(face)!);
    read = 3 * face + 3;
  }
  write(triangles.subarray(read));
  return mended.slice(0, written);
}

/** For each cap, every side that lies along its long one. Caps are few, so the whole mesh's edges are not worth finding. */
function sidesAlongCaps(triangles: Uint32Array, apexes: number[], pointCount: number): number[][] {
  const isEnd = new Uint8Array(pointCount);
  const sidesOfEdge = new Map<number, number[]>();
  const edgeOf = (side: number): number => {
    const [a, b] = [triangles[side], triangles[nextCorner(side)]];
    return Math.min(a, b) * pointCount + Math.max(a, b);
  };
  for (const corner of apexes) {
    isEnd[triangles[nextCorner(corner)]] = isEnd[triangles[previousCorner(corner)]] = 1;
    sidesOfEdge.set(edgeOf(nextCorner(corner)), []);
  }
  for (let t = 0; t < triangles.length; t += 3) {
    if (isEnd[triangles[t]] + isEnd[triangles[t + 1]] + isEnd[triangles[t + 2]] < 2) continue;
    for (let side = t; side < t + 3; side++) sidesOfEdge.get(edgeOf(side))?.push(side);
  }
  return apexes.map((corner) => sidesOfEdge.get(edgeOf(nextCorner(corner)))!);
}
