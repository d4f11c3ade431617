// Matrices and quaternions that lie in long lists of doubles. No function takes or returns a fraction: one that is not
// inlined would box it, on every frame. What runs for every joint is written out, since V8 does not unroll a loop of three.
import { LOCAL } from "./springModel.js";

const { sqrt } = Math;

type Doubles = Float64Array;

/** A node's world matrix, from its place at `at` in `locals` and its parent's matrix in the same list. */
export function placeNode(locals: Doubles, at: number, worlds: Doubles, parent: number, to: number): void {
  const x = locals[at];
  const y = locals[at + 1];
  const z = locals[at + 2];
  const w = locals[at + 3];
  const tx = locals[at + 4];
  const ty = locals[at + 5];
  const tz = locals[at + 6];
  const sx = 2 * locals[at + 7];
  const sy = 2 * locals[at + 8];
  const sz = 2 * locals[at + 9];
  const xx = sx * (0.5 - y * y - z * z);
  const xy = sx * (x * y + z * w);
  const xz = sx * (x * z - y * w);
  const yx = sy * (x * y - z * w);
  const yy = sy * (0.5 - x * x - z * z);
  const yz = sy * (y * z + x * w);
  const zx = sz * (x * z + y * w);
  const zy = sz * (y * z - x * w);
  const zz = sz * (0.5 - x * x - y * y);
  let a = worlds[parent];
  let b = worlds[parent + 3];
  let c = worlds[parent + 6];
  worlds[to] = xx * a + xy * b + xz * c;
  worlds[to + 3] = yx * a + yy * b + yz * c;
  worlds[to + 6] = zx * a + zy * b + zz * c;
  worlds[to + 9] = tx * a + ty * b + tz * c + worlds[parent + 9];
  a = worlds[parent + 1];
  b = worlds[parent + 4];
  c = worlds[parent + 7];
  worlds[to + 1] = xx * a + xy * b + xz * c;
  worlds[to + 4] = yx * a + yy * b + yz * c;
  worlds[to + 7] = zx * a + zy * b + zz * c;
  worlds[to + 10] = tx * a + ty * b + tz * c + worlds[parent + 10];
  a = worlds[parent + 2];
  b = worlds[parent + 5];
  c = worlds[parent + 8];
  worlds[to + 2] = xx * a + xy * b + xz * c;
  worlds[to + 5] = yx * a + yy * b + yz * c;
  worlds[to + 8] = zx * a + zy * b + zz * c;
  worlds[to + 11] = tx * a + ty * b + tz * c + worlds[parent + 11];
}

/** `out` may be `points`. */
export function movePoint(m: Doubles, at: number, points: Doubles, from: number, out: Doubles, to: number): void {
  const x = points[from];
  const y = points[from + 1];
  const z = points[from + 2];
  out[to] = x * m[at] + y * m[at + 3] + z * m[at + 6] + m[at + 9];
  out[to + 1] = x * m[at + 1] + y * m[at + 4] + z * m[at + 7] + m[at + 10];
  out[to + 2] = x * m[at + 2] + y * m[at + 5] + z * m[at + 8] + m[at + 11];
}

/** `out` may be `vectors`. */
export function moveVector(m: Doubles, at: number, vectors: Doubles, from: number, out: Doubles, to: number): void {
  const x = vectors[from];
  const y = vectors[from + 1];
  const z = vectors[from + 2];
  for (let k = 0; k < 3; k++) out[to + k] = x * m[at + k] + y * m[at + 3 + k] + z * m[at + 6 + k];
}

/** Writes the inverse, and then the determinant of the matrix itself: 13 numbers. */
export function invertMatrix(m: Doubles, at: number, out: Doubles): void {
  for (let k = 0; k < 3; k++) {
    const a = at + 3 * ((k + 1) % 3);
    const b = at + 3 * ((k + 2) % 3);
    out[k] = m[a + 1] * m[b + 2] - m[a + 2] * m[b + 1];
    out[3 + k] = m[a + 2] * m[b] - m[a] * m[b + 2];
    out[6 + k] = m[a] * m[b + 1] - m[a + 1] * m[b];
  }
  out[12] = m[at] * out[0] + m[at + 1] * out[3] + m[at + 2] * out[6];
  const scale = 1 / out[12];
  for (let i = 0; i < 9; i++) out[i] *= scale;
  for (let k = 0; k < 3; k++) out[9 + k] = -(m[at + 9] * out[k] + m[at + 10] * out[3 + k] + m[at + 11] * out[6 + k]);
}

const inverse = new Float64Array(13);

/** The motion that takes the matrix at `at` in `before` to the one in `after`. */
export function motionBetween(before: Doubles, after: Doubles, at: number, out: Doubles): void {
  invertMatrix(before, at, inverse);
  for (let row = 0; row < 9; row += 3) moveVector(after, at, inverse, row, out, row);
  movePoint(after, at, inverse, 9, out, 9);
}

/** Blends lists of places by `share[0]`. Rotations go the short way round. `out` may be either list. */
export function blendLocals(from: Doubles, to: Doubles, share: Doubles, out: Doubles): void {
  const t = share[0];
  for (let at = 0; at < out.length; at += LOCAL) {
    let agreement = 0;
    for (let k = at; k < at + 4; k++) agreement += from[k] * to[k];
    const signed = agreement < 0 ? -t : t;
    let squared = 0;
    for (let k = at; k < at + 4; k++) {
      out[k] = (1 - t) * from[k] + signed * to[k];
      squared += out[k] * out[k];
    }
    const scale = 1 / sqrt(squared);
    for (let k = at; k < at + 4; k++) out[k] *= scale;
    for (let k = at + 4; k < at + LOCAL; k++) out[k] = from[k] + t * (to[k] - from[k]);
  }
}
