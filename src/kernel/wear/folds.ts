// Finds where fitting has folded a garment or turned a face over, and eases those places back to the artist's shape.
import { piecesOf, placesOf, previousCorner } from "../mesh/topology.js";
import type { Tailoring } from "./tailoring.js";
import { keepRigid } from "./trim.js";

const { max, sqrt } = Math;

/** The least cosines: of a face with the way that it should face, and of the change in an edge's angle. */
type Limits = readonly [face: number, edge: number];
export const CREASED: Limits = [0.25, 0.7];
export const TURNED: Limits = [0.05, -0.1];

/** A fold that has lasted so many rounds is among slivers, and its whole patch takes the authored shape. */
const STUBBORN = 10;
/** A patch of more points than this has had to stretch, and its authored shape would lie inside the body. */
const LARGEST_PATCH = 60;

function patchesOf(isPicked: Uint8Array, ends: Uint32Array): Uint32Array[] {
  const { count, pieceOfPoint } = piecesOf(ends, isPicked.length, (a, b) => isPicked[a] + isPicked[b] === 2);
  const { starts, items } = placesOf(pieceOfPoint, count);
  const patches: Uint32Array[] = [];
  for (let piece = 0; piece < count; piece++)
    if (starts[piece + 1] - starts[piece] > 2 && starts[piece + 1] - starts[piece] <= LARGEST_PATCH)
      patches.push(items.subarray(starts[piece], starts[piece + 1]));
  return patches;
}

function faceNormals(points: Float32Array, triangles: Uint32Array, out: Float32Array): Float32Array {
  for (let t = 0; t < triangles.length; t += 3) {
    const a = 3 * triangles[t];
    const b = 3 * triangles[t + 1];
    const c = 3 * triangles[t + 2];
    const ux = points[b] - points[a];
    const uy = points[b + 1] - points[a + 1];
    const uz = points[b + 2] - points[a + 2];
    const vx = points[c] - points[a];
    const vy = points[c + 1] - points[a + 1];
    const vz = points[c + 2] - points[a + 2];
    const x = uy * vz - uz * vy;
    const y = uz * vx - ux * vz;
    const z = ux * vy - uy * vx;
    const length = sqrt(x * x + y * y + z * z) || 1;
    out[t] = x / length;
    out[t + 1] = y / length;
    out[t + 2] = z / length;
  }
  return out;
}

export class Folds {
  /** Per face: the authored normal, turned with its limb. */
  private readonly expected: Float32Array;
  private readonly normals: Float32Array;
  /** Per edge: the cosine and the sine of its authored angle. */
  private readonly angles: Float32Array;
  private readonly angle = new Float64Array(2);

  constructor(
    private readonly rest: Float32Array,
    private readonly triangles: Uint32Array,
    private readonly turns: Float32Array,
    private readonly tailoring: Tailoring,
  ) {
    const normals = (this.normals = faceNormals(rest, triangles, new Float32Array(triangles.length)));
    this.expected = new Float32Array(triangles.length);
    for (let corner = 0; corner < triangles.length; corner++) {
      const [t, turn] = [corner - (corner % 3), 9 * triangles[corner]];
      for (let i = 0; i < 9; i++) this.expected[t + (i % 3)] += (normals[t + ((i / 3) | 0)] * turns[turn + i]) / 3;
    }
    this.angles = new Float32Array(2 * tailoring.edges.count);
    for (let edge = 0; edge < tailoring.edges.count; edge++)
      if (this.measure(rest, edge)) this.angles.set(this.angle, 2 * edge);
  }

  /** 1 at each corner of a face that faces less than `turned` the way that it should, or of an edge folded past `folded`. */
  find(points: Float32Array, [turned, folded]: Limits): Uint8Array {
    const { triangles, expected, angles, angle } = this;
    const { ends, count } = this.tailoring.edges;
    const normals = faceNormals(points, triangles, this.normals);
    const isBad = new Uint8Array(points.length / 3);
    for (let t = 0; t < triangles.length; t += 3) {
      const facing = normals[t] * expected[t] + normals[t + 1] * expected[t + 1] + normals[t + 2] * expected[t + 2];
      if (facing < turned && facing !== 0) isBad[triangles[t]] = isBad[triangles[t + 1]] = isBad[triangles[t + 2]] = 1;
    }
    for (let edge = 0; edge < count; edge++) {
      if (!this.measure(points, edge) || angle[0] * angles[2 * edge] + angle[1] * angles[2 * edge + 1] >= folded)
        continue;
      isBad[ends[2 * edge]] = isBad[ends[2 * edge + 1]] = 1;
      for (let k = 0; k < 2; k++) isBad[triangles[previousCorner(this.tailoring.edges.sides[2 * edge + k])]] = 1;
    }
    return isBad;
  }

  /** Each point at a fold goes to where its neighbours would have it, by the authored edges. It stops when none is left. */
  unfold(points: Float32Array, rounds: number, limits: Limits): void {
    const { rest, turns } = this;
    const { starts, items } = this.tailoring.neighbours;
    const [sum, isStiff] = [new Float64Array(3), new Uint8Array(points.length / 3)];
    for (let round = 0; round < rounds; round++) {
      const isBad = this.find(points, limits);
      const bad: number[] = [];
      // What a few rounds have not mended is held by its neighbours, so they give way too.
      for (let point = 0; point < isBad.length; point++) {
        let isPicked = isBad[point];
        for (let at = starts[point]; round >= 3 && !isPicked && at < starts[point + 1]; at++)
          isPicked = isBad[items[at]];
        if (isPicked) bad.push(point);
      }
      if (bad.length === 0) return;
      if (round >= STUBBORN && round % 2 === 0) {
        for (const point of bad) isStiff[point] = 1;
        keepRigid(points, rest, turns, patchesOf(isStiff, this.tailoring.edges.ends));
        continue;
      }
      for (let sweep = 0; sweep < 2; sweep++) {
        for (const point of bad) {
          let total = 0;
          sum[0] = sum[1] = sum[2] = 0;
          for (let at = starts[point]; at < starts[point + 1]; at++) {
            const other = items[at];
            const x = rest[3 * point] - rest[3 * other];
            const y = rest[3 * point + 1] - rest[3 * other + 1];
            const z = rest[3 * point + 2] - rest[3 * other + 2];
            const weight = 1 / max(x * x + y * y + z * z, 1e-10);
            total += weight;
            for (let k = 0, p = 9 * point, q = 9 * other; k < 3; k++, p++, q++) {
              const edge =
                x * (turns[p] + turns[q]) + y * (turns[p + 3] + turns[q + 3]) + z * (turns[p + 6] + turns[q + 6]);
              sum[k] += weight * (points[3 * other + k] + edge / 2);
            }
          }
          for (let k = 0; k < 3; k++) points[3 * point + k] += 0.6 * (sum[k] / total - points[3 * point + k]);
        }
      }
    }
  }

  /** Writes `angle` from the normals last worked out. False on a border, and beside a face with no area. */
  private measure(points: Float32Array, edge: number): boolean {
    const { normals: n, angle } = this;
    const { ends, sides } = this.tailoring.edges;
    if (sides[2 * edge + 1] < 0) return false;
    const f = sides[2 * edge] - (sides[2 * edge] % 3);
    const g = sides[2 * edge + 1] - (sides[2 * edge + 1] % 3);
    const a = 3 * ends[2 * edge];
    const b = 3 * ends[2 * edge + 1];
    const x = points[b] - points[a];
    const y = points[b + 1] - points[a + 1];
    const z = points[b + 2] - points[a + 2];
    const twist =
      x * (n[f + 1] * n[g + 2] - n[f + 2] * n[g + 1]) +
      y * (n[f + 2] * n[g] - n[f] * n[g + 2]) +
      z * (n[f] * n[g + 1] - n[f + 1] * n[g]);
    angle[0] = n[f] * n[g] + n[f + 1] * n[g + 1] + n[f + 2] * n[g + 2];
    angle[1] = twist / (sqrt(x * x + y * y + z * z) || 1);
    return angle[0] !== 0 || angle[1] !== 0;
  }
}
