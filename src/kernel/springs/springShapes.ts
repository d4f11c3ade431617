// The shapes that springs collide with, as rows of doubles in the world. The figure's own come first, then the scene's.
import { MATRIX, type ShapeModel } from "./springModel.js";
import { invertMatrix, movePoint } from "./transforms.js";

const { abs, max, sqrt } = Math;

export const OUTSIDE = 0;
export const INSIDE = 1;
export const PLANE = 2;
export const BOX = 3;

export const SHAPE_ROW = 16;
/** After the origin: a capsule's axis, a plane's normal or a box's half extents. */
export const SHAPE_VECTOR = 3;
/** At each end of a capsule. */
export const SHAPE_RADIUS = 6;
export const SHAPE_ROTATION = 8;
/** The centre and the radius of a ball that holds the shape. */
export const SHAPE_BALL = 12;

/** A tail that is being moved: x, y and z, then these. */
export const TAIL_RADIUS = 3;
/** The share of its distance from a capsule's axis that it must keep. */
export const TAIL_CLEARANCE = 4;
/** Where a push with no clearance found it: its distance from a capsule's axis, as a share of that at which they touch. */
export const TAIL_NEARNESS = 5;

const KINDS = { outside: OUTSIDE, inside: INSIDE, plane: PLANE };
const inverse = new Float64Array(13);
const turned = new Float64Array(3);

export class SpringShapes {
  readonly ownCount: number;
  kinds: Uint8Array;
  rows: Float64Array;
  /** The scene's rows in the latest frame, and in the one before. */
  latest = new Float64Array(0);
  private before = new Float64Array(0);
  private readonly nodes: Int32Array;
  private readonly locals: Float64Array;

  constructor(shapes: readonly ShapeModel[]) {
    this.ownCount = shapes.length;
    this.kinds = Uint8Array.from(shapes, ({ kind }) => KINDS[kind]);
    this.rows = new Float64Array(SHAPE_ROW * shapes.length);
    this.nodes = Int32Array.from(shapes, ({ node }) => node);
    this.locals = Float64Array.from(shapes.flatMap(({ a, b, radius, radiusB }) => [...a, ...b, radius, radiusB]));
  }

  /** Makes room for the scene's shapes. */
  setSceneKinds(kinds: readonly number[]): void {
    const { ownCount, rows } = this;
    this.kinds = Uint8Array.from([...this.kinds.subarray(0, ownCount), ...kinds]);
    (this.rows = new Float64Array(SHAPE_ROW * this.kinds.length)).set(rows.subarray(0, SHAPE_ROW * ownCount));
    [this.latest, this.before] = [0, 1].map(() => new Float64Array(SHAPE_ROW * kinds.length));
  }

  /** Starts a frame. `latest` is then to be filled in. */
  next(): void {
    this.before.set(this.latest);
  }

  /** Has one of the scene's shapes jump to its latest place. */
  cut(index: number): void {
    for (let i = SHAPE_ROW * index; i < SHAPE_ROW * (index + 1); i++) this.before[i] = this.latest[i];
  }

  /** Puts the scene's shapes `share[0]` of the way through the frame. */
  placeScene(share: Float64Array): void {
    const { rows, latest, before, ownCount } = this;
    for (let i = 0; i < latest.length; i++)
      rows[SHAPE_ROW * ownCount + i] = latest[i] - (1 - share[0]) * (latest[i] - before[i]);
    for (let shape = ownCount; shape < this.kinds.length; shape++) this.bound(shape);
  }

  /** Places the figure's shapes that are on nodes from `first` up to `end`. Radii are multiplied by `size[0]`. */
  placeOwn(worlds: Float64Array, first: number, end: number, size: Float64Array): void {
    const { rows, locals, nodes } = this;
    for (let shape = 0; shape < nodes.length; shape++) {
      if (nodes[shape] < first || nodes[shape] >= end) continue;
      const matrix = MATRIX * nodes[shape];
      const from = 8 * shape;
      const at = SHAPE_ROW * shape;
      movePoint(worlds, matrix, locals, from, rows, at);
      if (this.kinds[shape] === PLANE) {
        invertMatrix(worlds, matrix, inverse);
        for (let k = 0; k < 3; k++) {
          turned[k] = 0;
          for (let i = 0; i < 3; i++) turned[k] += inverse[3 * k + i] * locals[from + 3 + i];
        }
        const length = sqrt(turned[0] * turned[0] + turned[1] * turned[1] + turned[2] * turned[2]);
        for (let k = 0; k < 3; k++) rows[at + SHAPE_VECTOR + k] = turned[k] / length;
      } else {
        movePoint(worlds, matrix, locals, from + 3, rows, at + SHAPE_VECTOR);
        for (let k = 0; k < 3; k++) rows[at + SHAPE_VECTOR + k] -= rows[at + k];
      }
      rows[at + SHAPE_RADIUS] = size[0] * locals[from + 6];
      rows[at + SHAPE_RADIUS + 1] = size[0] * locals[from + 7];
      this.bound(shape);
    }
  }

  /** Writes the ball of each listed shape, as four numbers. */
  gatherBalls(listed: Int32Array, balls: Float64Array): void {
    for (let i = 0; i < listed.length; i++)
      for (let k = 0; k < 4; k++) balls[4 * i + k] = this.rows[SHAPE_ROW * listed[i] + SHAPE_BALL + k];
  }

  /** Moves a tail out of a shape. False if it was not in it. */
  push(shape: number, tail: Float64Array): boolean {
    const { rows } = this;
    const kind = this.kinds[shape];
    const at = SHAPE_ROW * shape;
    if (kind === BOX) return pushFromBox(rows, at, tail);
    let x = tail[0] - rows[at];
    let y = tail[1] - rows[at + 1];
    let z = tail[2] - rows[at + 2];
    const vx = rows[at + SHAPE_VECTOR];
    const vy = rows[at + SHAPE_VECTOR + 1];
    const vz = rows[at + SHAPE_VECTOR + 2];
    const along = x * vx + y * vy + z * vz;
    if (kind === PLANE) {
      const depth = tail[TAIL_RADIUS] - along;
      if (!(depth > 0)) return false;
      for (let k = 0; k < 3; k++) tail[k] += depth * rows[at + SHAPE_VECTOR + k];
      return true;
    }
    const squared = vx * vx + vy * vy + vz * vz;
    const t = along <= 0 ? 0 : along >= squared ? 1 : along / squared;
    x -= t * vx;
    y -= t * vy;
    z -= t * vz;
    const apart = x * x + y * y + z * z;
    const radius = rows[at + SHAPE_RADIUS] + t * (rows[at + SHAPE_RADIUS + 1] - rows[at + SHAPE_RADIUS]);
    const touching = kind === INSIDE ? max(0, radius - tail[TAIL_RADIUS]) : radius + tail[TAIL_RADIUS];
    const wanted = touching * tail[TAIL_CLEARANCE];
    if (wanted === 0) tail[TAIL_NEARNESS] = sqrt(apart) / touching;
    if (!(kind === INSIDE ? apart > wanted * wanted : apart < wanted * wanted && apart > 0)) return false;
    const scale = wanted / sqrt(apart) - 1;
    tail[0] += scale * x;
    tail[1] += scale * y;
    tail[2] += scale * z;
    return true;
  }

  private bound(shape: number): void {
    const { rows } = this;
    const kind = this.kinds[shape];
    const at = SHAPE_ROW * shape;
    let squared = 0;
    for (let k = 0; k < 3; k++) {
      const side = rows[at + SHAPE_VECTOR + k];
      rows[at + SHAPE_BALL + k] = rows[at + k] + (kind === OUTSIDE ? side / 2 : 0);
      squared += side * side;
    }
    if (kind === OUTSIDE)
      rows[at + SHAPE_BALL + 3] = sqrt(squared) / 2 + max(rows[at + SHAPE_RADIUS], rows[at + SHAPE_RADIUS + 1]);
    else rows[at + SHAPE_BALL + 3] = kind === BOX ? sqrt(squared) : Infinity;
  }
}

/** Turns `turned` by the row's quaternion, which need not be of unit length; with a `sign` of -1, back. */
function turn(rows: Float64Array, at: number, sign: number): void {
  const x = rows[at + SHAPE_ROTATION];
  const y = rows[at + SHAPE_ROTATION + 1];
  const z = rows[at + SHAPE_ROTATION + 2];
  const w = sign * rows[at + SHAPE_ROTATION + 3];
  const scale = 2 / (x * x + y * y + z * z + w * w);
  const cx = scale * (y * turned[2] - z * turned[1]);
  const cy = scale * (z * turned[0] - x * turned[2]);
  const cz = scale * (x * turned[1] - y * turned[0]);
  turned[0] += w * cx + y * cz - z * cy;
  turned[1] += w * cy + z * cx - x * cz;
  turned[2] += w * cz + x * cy - y * cx;
}

function pushFromBox(rows: Float64Array, at: number, tail: Float64Array): boolean {
  for (let k = 0; k < 3; k++) turned[k] = tail[k] - rows[at + k];
  turn(rows, at, -1);
  let squared = 0;
  let nearest = 0;
  let beyond = -Infinity;
  for (let k = 0; k < 3; k++) {
    const excess = abs(turned[k]) - rows[at + SHAPE_VECTOR + k];
    if (excess > 0) squared += excess * excess;
    if (excess <= beyond) continue;
    beyond = excess;
    nearest = k;
  }
  const distance = squared > 0 ? sqrt(squared) : beyond;
  const depth = tail[TAIL_RADIUS] - distance;
  if (!(depth > 0)) return false;
  for (let k = 0; k < 3; k++) {
    const share = squared > 0 ? max(0, abs(turned[k]) - rows[at + SHAPE_VECTOR + k]) / distance : k === nearest ? 1 : 0;
    turned[k] = turned[k] < 0 ? -share * depth : share * depth;
  }
  turn(rows, at, 1);
  for (let k = 0; k < 3; k++) tail[k] += turned[k];
  return true;
}
