import { withoutCaps } from "./caps.js";
import { boundsOf, pickPoints } from "./measure.js";

const { clz32, imul, max } = Math;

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
/** The least width of the cells in which twins are looked for. */
const CELL_SHARE = 2 ** -11;

/** For a mesh joined from several primitives, `firstVertices` says where each starts. */
export function weld(positions: Float32Array, triangles: Uint32Array, firstVertices: readonly number[] = [0]): Welded {
  // A stray vertex far away must not widen the tolerance, so the size is that of the faces.
  const { diagonal } = boundsOf(positions, distinctOf(triangles, positions.length / 3));
  const { pointOfVertex, vertexOfPoint } = findTwins(positions, diagonal, firstVertices);
  const points =
    3 * vertexOfPoint.length < positions.length ? pickPoints(positions, vertexOfPoint) : new Float32Array(positions);
  const distinct = distinctTriangles(triangles, pointOfVertex, vertexOfPoint.length);
  return { positions: points, triangles: withoutCaps(points, distinct), pointOfVertex, vertexOfPoint };
}

/** `weld`, for the vertices alone. Any `triangles` only give the size. */
export function weldPoints(positions: Float32Array, triangles?: Uint32Array): Twins {
  const used = triangles && distinctOf(triangles, positions.length / 3);
  return findTwins(positions, boundsOf(positions, used).diagonal, [0]);
}

/** Each point that the corners name, once and in order. */
export function distinctOf(corners: Uint32Array, count: number): Uint32Array {
  const isUsed = new Uint8Array(count),
    used = new Uint32Array(count);
  for (let i = 0; i < corners.length; i += 3) isUsed[corners[i]] = isUsed[corners[i + 1]] = isUsed[corners[i + 2]] = 1;
  let found = 0;
  for (let point = 0; point < count; point++) if (isUsed[point]) used[found++] = point;
  return used.subarray(0, found);
}

type Twins = Pick<Welded, "pointOfVertex" | "vertexOfPoint">;

function findTwins(positions: Float32Array, size: number, firstVertices: readonly number[]): Twins {
  const count = positions.length / 3;
  const starts = firstVertices.filter((first) => first < count);
  const reach = size * (starts.length > 1 ? STITCH_SHARE : WELD_SHARE);
  // Cells are much wider than the reach, so that most vertices look in one cell only.
  const perCell = 1 / (max(8 * reach, CELL_SHARE * size) || 1),
    margin = reach * perCell;
  // Two words a slot: the last point in it, from 1, and a bit for each of its cells. Few searches get past the bits.
  const mask = 2 ** (32 - clz32(count)) - 1,
    slots = new Int32Array(2 * mask + 2);
  const previous = new Int32Array(count);
  const pointOfVertex = new Uint32Array(count);
  const vertexOfPoint = new Uint32Array(count);
  const withinPrimitive = (WELD_SHARE * size) ** 2,
    betweenPrimitives = reach ** 2;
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
    const i = (u - margin) | 0;
    const j = (v - margin) | 0;
    const k = (w - margin) | 0;
    // One bit for each axis along which the reach spans two cells.
    const spans =
      ((((u + margin) | 0) - i) & 1) | (((((v + margin) | 0) - j) & 1) << 1) | (((((w + margin) | 0) - k) & 1) << 2);
    let twin = -1;
    for (let cell = 0; cell <= spans && twin < 0; cell++) {
      const hash = hashOf(i + (cell & 1), j + ((cell >> 1) & 1), k + (cell >> 2)),
        slot = 2 * ((hash >>> 5) & mask);
      if (cell & ~spans || !(slots[slot + 1] & (1 << hash))) continue;
      for (twin = slots[slot] - 1; twin >= 0; twin = previous[twin]) {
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
    const hash = hashOf(u | 0, v | 0, w | 0),
      slot = 2 * ((hash >>> 5) & mask);
    previous[vertex] = slots[slot] - 1;
    slots[slot] = vertex + 1;
    slots[slot + 1] |= 1 << hash;
    vertexOfPoint[pointCount] = vertex;
    pointOfVertex[vertex] = pointCount++;
  }
  return { pointOfVertex, vertexOfPoint: vertexOfPoint.slice(0, pointCount) };
}

/** The shift brings down the high bits: on a regular grid the low ones repeat. */
function hashOf(i: number, j: number, k: number): number {
  const sum = (imul(i, 0x9e3779b1) + imul(j, 0x85ebca77) + imul(k, 0xc2b2ae3d)) | 0;
  return sum ^ (sum >>> 15);
}

/** Double-sided meshes repeat each face with the other winding; the first copy is kept. `faces` is told which those are. */
export function distinctTriangles(
  triangles: Uint32Array,
  pointOfVertex: Uint32Array,
  pointCount: number,
  faces?: Uint32Array,
): Uint32Array {
  const kept = new Uint32Array(triangles.length);
  // As in `findTwins`, with a slot for each sum of three points.
  const slots = new Int32Array(6 * pointCount);
  const previous = new Int32Array(triangles.length / 3);
  let count = 0;
  for (let i = 0; i < triangles.length; i += 3) {
    const a = pointOfVertex[triangles[i]] | 0;
    const b = pointOfVertex[triangles[i + 1]] | 0;
    const c = pointOfVertex[triangles[i + 2]] | 0;
    if (a === b || b === c || c === a) continue;
    const slot = 2 * (a + b + c),
      bit = 1 << (imul(imul(a, a) ^ imul(b, b) ^ imul(c, c), 0x9e3779b1) >>> 27);
    let same = slots[slot + 1] & bit ? slots[slot] - 1 : -1;
    for (; same >= 0; same = previous[same]) {
      const p = kept[3 * same];
      const q = kept[3 * same + 1];
      // The sums are equal, so the third corner follows.
      if ((p === a || p === b || p === c) && (q === a || q === b || q === c)) break;
    }
    if (same >= 0) continue;
    kept[3 * count] = a;
    kept[3 * count + 1] = b;
    kept[3 * count + 2] = c;
    if (faces) faces[count] = i / 3;
    previous[count] = slots[slot] - 1;
    slots[slot] = ++count;
    slots[slot + 1] |= bit;
  }
  return 3 * count < kept.length ? kept.slice(0, 3 * count) : kept;
}
