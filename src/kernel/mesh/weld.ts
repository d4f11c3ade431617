import { withoutCaps } from "./caps.js";
import { boundsOf, pickPoints } from "./measure.js";
import { slotsFor } from "./topology.js";

const { floor, imul } = Math;

/** A triangle mesh in which coincident vertices (UV seams, hard edges, primitives' borders) are one point. */
export interface Welded {
  positions: Float32Array;
  /** Without collapsed or doubled triangles, nor flat ones between others. */
  triangles: Uint32Array;
  pointOfVertex: Uint32Array;
  /** The first vertex that each point stands for. */
  vertexOfPoint: Uint32Array;
}

/** Vertices closer than this share of the mesh's diagonal are one point: exporters round seam twins apart. */
const WELD_SHARE = 1e-5;
/** The same for vertices of two primitives. Draco and quantizers round each primitive to a 14-bit grid of its own. */
const STITCH_SHARE = 2 ** -13;

/** For a mesh joined from several primitives, `firstVertices` says where each starts. */
export function weld(positions: Float32Array, triangles: ArrayLike<number>, firstVertices: readonly number[] = [0]): Welded {
  // A stray vertex far away must not widen the tolerance, so the size is that of the faces.
  const { diagonal } = boundsOf(positions, triangles.length > 0 ? distinctOf(triangles, positions.length / 3) : undefined);
  const { pointOfVertex, vertexOfPoint } = findTwins(positions, diagonal, firstVertices);
  const points = pickPoints(positions, vertexOfPoint);
  const distinct = distinctTriangles(triangles, pointOfVertex, vertexOfPoint.length);
  return { positions: points, triangles: withoutCaps(points, distinct), pointOfVertex, vertexOfPoint };
}

/** Each vertex that the corners name, once and in order. */
function distinctOf(corners: ArrayLike<number>, vertexCount: number): Uint32Array {
  const isUsed = new Uint8Array(vertexCount), used = new Uint32Array(vertexCount);
  for (let i = 0; i < corners.length; i++) isUsed[corners[i]] = 1;
  let count = 0;
  for (let vertex = 0; vertex < vertexCount; vertex++) if (isUsed[vertex]) used[count++] = vertex;
  return used.subarray(0, count);
}

type Twins = Pick<Welded, "pointOfVertex" | "vertexOfPoint">;

function findTwins(positions: Float32Array, size: number, firstVertices: readonly number[]): Twins {
  const count = positions.length / 3;
  const starts = firstVertices.filter((first) => first < count);
  const reach = size * (starts.length > 1 ? STITCH_SHARE : WELD_SHARE);
  // Cells are much wider than the reach, so that most vertices look in one cell only.
  const perCell = 1 / (16 * reach || 1);
  const lastInSlot = slotsFor(2 * count);
  const mask = lastInSlot.length - 1;
  const previous = new Int32Array(count);
  const pointOfVertex = new Uint32Array(count);
  const vertexOfPoint = new Uint32Array(count);
  const [withinPrimitive, betweenPrimitives] = [(WELD_SHARE * size) ** 2, reach ** 2];
  let pointCount = 0;

  for (let vertex = 0, primitive = 0; vertex < count; vertex++) {
    while (primitive + 1 < starts.length && starts[primitive + 1] <= vertex) primitive++;
    const x = positions[3 * vertex];
    const y = positions[3 * vertex + 1];
    const z = positions[3 * vertex + 2];
    // The half puts round coordinates, which are common, in the middle of a cell.
    const u = x * perCell + 0.5;
    const v = y * perCell + 0.5;
    const w = z * perCell + 0.5;
    const i = floor(u - 1 / 16);
    const j = floor(v - 1 / 16);
    const k = floor(w - 1 / 16);
    // One bit for each axis along which the reach spans two cells.
    const spans = (floor(u + 1 / 16) > i ? 1 : 0) | (floor(v + 1 / 16) > j ? 2 : 0) | (floor(w + 1 / 16) > k ? 4 : 0);
    let twin = -1;
    for (let cell = 0; cell <= spans && twin < 0; cell++) {
      if (cell & ~spans) continue;
      twin = lastInSlot[hashOf(i + (cell & 1), j + ((cell >> 1) & 1), k + (cell >> 2)) & mask];
      for (; twin >= 0; twin = previous[twin]) {
        const dx = positions[3 * twin] - x;
        const dy = positions[3 * twin + 1] - y;
        const dz = positions[3 * twin + 2] - z;
        if (dx * dx + dy * dy + dz * dz <= (twin < starts[primitive] ? betweenPrimitives : withinPrimitive)) break;
      }
    }
    if (twin >= 0) {
      pointOfVertex[vertex] = pointOfVertex[twin];
      continue;
    }
    const slot = hashOf(floor(u), floor(v), floor(w)) & mask;
    previous[vertex] = lastInSlot[slot];
    lastInSlot[slot] = vertexOfPoint[pointCount] = vertex;
    pointOfVertex[vertex] = pointCount++;
  }
  return { pointOfVertex, vertexOfPoint: vertexOfPoint.slice(0, pointCount) };
}

/** The shift brings down the high bits: on a regular grid the low ones repeat. */
const hashOf = (i: number, j: number, k: number): number => (imul(i, 0x9e3779b1) + imul(j, 0x85ebca77) + imul(k, 0xc2b2ae3d)) >>> 8;

/** Double-sided meshes repeat each face with the other winding; the first copy is kept. `faces` is told which those are. */
export function distinctTriangles(
  triangles: ArrayLike<number>, pointOfVertex: Uint32Array, pointCount: number, faces?: Uint32Array,
): Uint32Array {
  const kept = new Uint32Array(triangles.length);
  const lastInSlot = slotsFor(triangles.length > 0 ? 3 * pointCount : 0);
  const mask = lastInSlot.length - 1;
  const previous = new Int32Array(triangles.length / 3);
  let count = 0;
  for (let i = 0; i < triangles.length; i += 3) {
    const a = pointOfVertex[triangles[i]];
    const b = pointOfVertex[triangles[i + 1]];
    const c = pointOfVertex[triangles[i + 2]];
    if (a === b || b === c || c === a) continue;
    const slot = (a + b + c) & mask;
    let same = lastInSlot[slot];
    for (; same >= 0; same = previous[same]) {
      const p = kept[3 * same];
      const q = kept[3 * same + 1];
      const r = kept[3 * same + 2];
      if ((p === a || p === b || p === c) && (q === a || q === b || q === c) && (r === a || r === b || r === c)) break;
    }
    if (same >= 0) continue;
    kept[3 * count] = a;
    kept[3 * count + 1] = b;
    kept[3 * count + 2] = c;
    if (faces) faces[count] = i / 3;
    previous[count] = lastInSlot[slot];
    lastInSlot[slot] = count++;
  }
  return kept.slice(0, 3 * count);
}
