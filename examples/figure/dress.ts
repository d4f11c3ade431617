import { VertexData } from "@babylonjs/core/Meshes/mesh.vertexData.js";
import { body } from "./anatomy.js";
import { ease, mix, spline } from "./curves.js";
import { blend, distance, exitPoint, project, type Point } from "./fields.js";
import type { Surface } from "./surfaceNets.js";

const { abs, atan2, cos, hypot, PI, round, sin } = Math;

const GAP = 0.007;
const EDGE = 0.023;
const WAIST_Y = 1.08;
const HEM_Y = 0.53;
const SKIRT_ROWS = 26;
const BODICE_ROWS = 11;
const COLUMNS = 44;
const STRAP_ROWS = 12;
/** The columns, counted from the middle of the front and of the back, that each strap joins. */
const STRAP_COLUMNS = [5, 6];

/** The texture's v runs from the hem at 0 to the neckline at 1, and is this at the waist. u runs round from the back. */
export const WAIST_V = 0.72;
export const SKIRT_LENGTH = 0.6;

/** How far the skirt stands out from the waist, at `drop` from 0 (the waist) to 1 (the hem). */
const flare = (drop: number): number => 0.225 * drop + 0.022 * ease(0, 0.3, drop);

/** The distance round the dress at the texture's v, so that a print can keep its shape. */
export const girthAt = (v: number): number =>
  v < WAIST_V
    ? 0.64 + 2 * PI * flare(1 - v / WAIST_V) * mix(1.2, 1, v / WAIST_V)
    : mix(0.64, 0.82, (v - WAIST_V) / (1 - WAIST_V));

/** Height of the neckline by the column, from the middle of the front to the middle of the back. */
const neckline = spline(
  [0, 1.298],
  [3, 1.31],
  [5, 1.335],
  [6, 1.33],
  [8, 1.276],
  [11, 1.246],
  [14, 1.272],
  [16, 1.322],
  [17, 1.326],
  [19, 1.296],
  [22, 1.283],
);

/** The point just above the skin at height y. The angle is 0 at the front. */
function onBody(angle: number, y: number): Point {
  return project(body, exitPoint(body, [0, y, 0], [sin(angle), 0, cos(angle)]), GAP);
}

const angleAt = (u: number): number => (2 * u - 1) * PI;

function bodicePoint(u: number, rise: number): Point {
  // The lower rows stay level, or the belt would copy the neckline's waves.
  const top = mix(1.29, neckline(abs(u - 0.5) * COLUMNS), ease(0.1, 1, rise));
  return onBody(angleAt(u), mix(WAIST_Y, top, rise));
}

function skirtPoint(u: number, drop: number): Point {
  const angle = angleAt(u),
    y = mix(WAIST_Y, HEM_Y, drop),
    radiusOf = ([x, , z]: Point): number => hypot(x, z);
  const waist = mix(radiusOf(onBody(angle, WAIST_Y)), 0.098 - 0.008 * cos(angle), ease(0, 0.9, drop));
  const hips = y > 0.87 ? radiusOf(onBody(angle, y)) : 0;
  // Uneven flutes, like those a circle skirt falls into.
  const flutes = 0.03 * drop * ease(0.1, 0.6, drop) * cos(10 * angle + 0.9 * sin(3 * angle + 1));
  const radius = -blend(-(waist + flare(drop)), -hips, 0.03 * drop) + flutes;
  return [radius * sin(angle), y, radius * cos(angle)];
}

/** One sheet of cloth: a fitted bodice with two straps, and a flared skirt to the knee. It has a UV seam down the back. */
export function tailorDress(): Surface {
  const points: Point[] = [],
    uvs: number[] = [],
    indices: number[] = [];

  const addVertex = (point: Point, u: number, v: number): number => {
    uvs.push(u, v);
    return points.push(point) - 1;
  };
  const addRing = (segments: number, v: number, pointAt: (u: number) => Point): number[] =>
    Array.from({ length: segments + 1 }, (_, i) => addVertex(pointAt((i % segments) / segments), i / segments, v));
  const apart = (a: number, b: number): number => distance(points[a], points[b]);
  /** Joins two rows, which may differ in length, by always taking the shorter diagonal. */
  const stitch = (lower: number[], upper: number[]): void => {
    for (let i = 0, j = 0; i < lower.length - 1 || j < upper.length - 1;) {
      const alongLower =
        j === upper.length - 1 ||
        (i < lower.length - 1 && apart(lower[i + 1], upper[j]) < apart(lower[i], upper[j + 1]));
      if (alongLower) indices.push(lower[i], upper[j], lower[++i]);
      else indices.push(lower[i], upper[j], upper[++j]);
    }
  };

  const rings: number[][] = [];
  for (let row = 0; row < SKIRT_ROWS; row++) {
    const v = (WAIST_V * row) / SKIRT_ROWS,
      segments = Math.max(COLUMNS, round(girthAt(v) / EDGE));
    rings.push(addRing(segments, v, (u) => skirtPoint(u, 1 - row / SKIRT_ROWS)));
  }
  for (let row = 0; row <= BODICE_ROWS; row++) {
    rings.push(addRing(COLUMNS, mix(WAIST_V, 1, row / BODICE_ROWS), (u) => bodicePoint(u, row / BODICE_ROWS)));
  }
  rings.slice(1).forEach((ring, i) => stitch(rings[i], ring));

  const top = rings[rings.length - 1];
  for (const side of [-1, 1]) {
    const columns = STRAP_COLUMNS.map((column) => side * column).sort((a, b) => a - b);
    const front = columns.map((column) => top[COLUMNS / 2 + column]);
    const back = columns.map((column) => top[(COLUMNS - column) % COLUMNS]);
    let previous = front;
    for (let row = 1; row < STRAP_ROWS; row++) {
      const t = row / STRAP_ROWS;
      const next = front.map((vertex, i) =>
        addVertex(overShoulder(points[vertex], points[back[i]], t), uvs[2 * vertex], 1),
      );
      stitch(previous, next);
      previous = next;
    }
    stitch(previous, back);
  }

  const positions = points.flat(),
    normals: number[] = [];
  VertexData.ComputeNormals(positions, indices, normals);
  for (const ring of rings) shareNormal(normals, ring[0], ring[ring.length - 1]);
  return { positions, normals, indices, uvs };
}

/** The point at `t` of a strap's way from the front of the neckline to its back. */
function overShoulder(front: Point, back: Point, t: number): Point {
  const pivotY = 1.335,
    pivotZ = -0.015;
  const angle = mix(atan2(front[2] - pivotZ, front[1] - pivotY), atan2(back[2] - pivotZ, back[1] - pivotY), t);
  const x = mix(front[0], back[0], t) + Math.sign(front[0]) * 0.008 * sin(PI * t);
  return project(body, exitPoint(body, [x, pivotY, pivotZ], [0, cos(angle), sin(angle)]), GAP - 0.001);
}

/** Gives the twins on either side of the seam one normal, which hides it. */
function shareNormal(normals: number[], a: number, b: number): void {
  const sum = [0, 1, 2].map((axis) => normals[3 * a + axis] + normals[3 * b + axis]),
    length = hypot(...sum);
  sum.forEach((value, axis) => (normals[3 * a + axis] = normals[3 * b + axis] = value / length));
}
