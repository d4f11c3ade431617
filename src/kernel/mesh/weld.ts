import { boundsOf, distanceBetween, pickPoints } from "./measure.js";

const { floor, imul } = Math;

/** A triangle mesh in which coincident vertices (UV seams, hard edges, primitives' borders) are one point. */
export interface Welded {
  positions: Float32Array;
  /** Without collapsed or doubled triangles. */
  triangles: Uint32Array;
  pointOfVertex: Uint32Array;
  /** The first vertex that each point stands for. */
  vertexOfPoint: Uint32Array;
}

/** Vertices closer than this share of the mesh's diagonal are one point: exporters round seam twins apart. */
const WELD_SHARE = 1e-5;

export function weld(positions: Float32Array, triangles: ArrayLike<number>): Welded {
  const { pointOfVertex, vertexOfPoint } = findTwins(positions);
  return {
    positions: pickPoints(positions, vertexOfPoint),
    triangles: distinctTriangles(triangles, pointOfVertex, vertexOfPoint.length),
    pointOfVertex,
    vertexOfPoint,
  };
}

function findTwins(positions: Float32Array): Pick<Welded, "pointOfVertex" | "vertexOfPoint"> {
  const count = positions.length / 3;
  const { min, diagonal } = boundsOf(positions);
  const tolerance = WELD_SHARE * diagonal;
  // Cells are much wider than the tolerance, so that most vertices look in one cell only.
  const cell = 16 * tolerance || 1;
  const mask = 2 ** Math.ceil(Math.log2(2 * count + 1)) - 1;
  const firstInSlot = new Int32Array(mask + 1).fill(-1);
  const nextInSlot = new Int32Array(count);
  const cellOf = (vertex: number, axis: number, shift: number): number =>
    floor((positions[3 * vertex + axis] - min[axis] + shift) / cell + 0.5);
  const slotOf = (x: number, y: number, z: number): number => (imul(x, 73856093) ^ imul(y, 19349663) ^ imul(z, 83492791)) & mask;

  const twinOf = (v: number): number => {
    for (let x = cellOf(v, 0, -tolerance); x <= cellOf(v, 0, tolerance); x++) {
      for (let y = cellOf(v, 1, -tolerance); y <= cellOf(v, 1, tolerance); y++) {
        for (let z = cellOf(v, 2, -tolerance); z <= cellOf(v, 2, tolerance); z++) {
          for (let other = firstInSlot[slotOf(x, y, z)]; other >= 0; other = nextInSlot[other]) {
            if (distanceBetween(positions, v, other) <= tolerance) return other;
          }
        }
      }
    }
    return -1;
  };

  const pointOfVertex = new Uint32Array(count);
  const vertexOfPoint: number[] = [];
  for (let v = 0; v < count; v++) {
    const twin = twinOf(v);
    pointOfVertex[v] = twin >= 0 ? pointOfVertex[twin] : vertexOfPoint.push(v) - 1;
    if (twin >= 0) continue;
    const slot = slotOf(cellOf(v, 0, 0), cellOf(v, 1, 0), cellOf(v, 2, 0));
    nextInSlot[v] = firstInSlot[slot];
    firstInSlot[slot] = v;
  }
  return { pointOfVertex, vertexOfPoint: Uint32Array.from(vertexOfPoint) };
}

/** Double-sided meshes repeat each face with the other winding; the first copy is kept. */
function distinctTriangles(triangles: ArrayLike<number>, pointOfVertex: Uint32Array, pointCount: number): Uint32Array {
  const kept = new Uint32Array(triangles.length);
  const lastAtLowest = new Int32Array(pointCount).fill(-1);
  const previous = new Int32Array(triangles.length / 3);
  const has = (t: number, p: number): boolean => kept[3 * t] === p || kept[3 * t + 1] === p || kept[3 * t + 2] === p;
  let count = 0;
  for (let i = 0; i < triangles.length; i += 3) {
    const a = pointOfVertex[triangles[i]];
    const b = pointOfVertex[triangles[i + 1]];
    const c = pointOfVertex[triangles[i + 2]];
    if (a === b || b === c || c === a) continue;
    const lowest = a < b ? (a < c ? a : c) : b < c ? b : c;
    let same = lastAtLowest[lowest];
    while (same >= 0 && !(has(same, a) && has(same, b) && has(same, c))) same = previous[same];
    if (same >= 0) continue;
    kept[3 * count] = a;
    kept[3 * count + 1] = b;
    kept[3 * count + 2] = c;
    previous[count] = lastAtLowest[lowest];
    lastAtLowest[lowest] = count++;
  }
  return kept.slice(0, 3 * count);
}
