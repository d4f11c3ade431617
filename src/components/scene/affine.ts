// Affine matrices as 16 numbers in Babylon's order: the images of x, y and z, then of the origin, each padded to four.
// Babylon's own are float32, which loses millimetres a few kilometres from the origin; these sum in doubles.
// The padding is kept at 0, as the kernel wants it.

export type Affine = Float64Array;
type Out = Float64Array | Float32Array;

export const identity = (): Affine => Float64Array.of(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0);

/** A copy of one of Babylon's matrices, or of one of these. */
export function affineOf(m: ArrayLike<number>, out: Affine = identity()): Affine {
  for (let row = 0; row < 16; row += 4) for (let k = 0; k < 3; k++) out[row + k] = m[row + k];
  return out;
}

/** First `a` (from index `at`), then `b`. It is written from index `to` of `out`, which must overlap neither. */
export function compose(a: ArrayLike<number>, b: ArrayLike<number>, out: Affine = identity(), at = 0, to = 0): Affine {
  for (let row = 0; row < 16; row += 4) {
    const x = a[at + row];
    const y = a[at + row + 1];
    const z = a[at + row + 2];
    out[to + row] = x * b[0] + y * b[4] + z * b[8];
    out[to + row + 1] = x * b[1] + y * b[5] + z * b[9];
    out[to + row + 2] = x * b[2] + y * b[6] + z * b[10];
  }
  for (let k = 12; k < 15; k++) out[to + k] += b[k];
  return out;
}

const volume = new Float64Array(1);

/** It is short enough to be inlined always. A call that is not would box the result, on every frame. */
export function determinant(m: ArrayLike<number>): number {
  measureVolume(m);
  return volume[0];
}

function measureVolume(m: ArrayLike<number>): void {
  volume[0] =
    m[0] * (m[5] * m[10] - m[6] * m[9]) - m[1] * (m[4] * m[10] - m[6] * m[8]) + m[2] * (m[4] * m[9] - m[5] * m[8]);
}

/** `out` must not be `m`. */
export function invert(m: ArrayLike<number>, out: Affine = identity()): Affine {
  const scale = 1 / determinant(m);
  for (let row = 0; row < 3; row++) {
    for (let k = 0; k < 3; k++) {
      const a = 4 * ((k + 1) % 3);
      const b = 4 * ((k + 2) % 3);
      out[4 * row + k] =
        (m[a + ((row + 1) % 3)] * m[b + ((row + 2) % 3)] - m[a + ((row + 2) % 3)] * m[b + ((row + 1) % 3)]) * scale;
    }
  }
  for (let k = 0; k < 3; k++) out[12 + k] = -(m[12] * out[k] + m[13] * out[4 + k] + m[14] * out[8 + k]);
  return out;
}

/** Transforms the point at `from` in `points`, less `origin`, to the place `to` in `out`. */
export function transformPoint(
  m: ArrayLike<number>,
  points: ArrayLike<number>,
  from: number,
  out: Out | number[],
  to: number,
  origin?: ArrayLike<number>,
): void {
  const x = points[from];
  const y = points[from + 1];
  const z = points[from + 2];
  for (let k = 0; k < 3; k++)
    out[to + k] = x * m[k] + y * m[4 + k] + z * m[8 + k] + (m[12 + k] - (origin ? origin[k] : 0));
}

/**
 * {@link transformPoint} for code that runs every frame. A function that meets many kinds of array boxes each number
 * that it reads, so this one takes doubles only.
 */
export function transformDoubles(m: Affine, points: Float64Array, from: number, out: Float64Array, to: number): void {
  for (let k = 0; k < 3; k++)
    out[to + k] = points[from] * m[k] + points[from + 1] * m[4 + k] + points[from + 2] * m[8 + k] + m[12 + k];
}

export function transformed(matrix: Affine, points: Float32Array): Float32Array {
  const out = new Float32Array(points.length);
  for (let i = 0; i < points.length; i += 3) transformPoint(matrix, points, i, out, i);
  return out;
}

/** Transforms the direction at `from` in `vectors` to unit length, or to zero if it has none. */
export function transformDirection(
  m: ArrayLike<number>,
  vectors: ArrayLike<number>,
  from: number,
  out: Out,
  to: number,
): void {
  for (let k = 0; k < 3; k++)
    out[to + k] = vectors[from] * m[k] + vectors[from + 1] * m[4 + k] + vectors[from + 2] * m[8 + k];
  const length = Math.sqrt(out[to] * out[to] + out[to + 1] * out[to + 1] + out[to + 2] * out[to + 2]);
  for (let k = 0; k < 3; k++) out[to + k] = length > 0 && length < Infinity ? out[to + k] / length : 0;
}

/** Writes the transpose of the linear part, from index `at`. Normals go by the transpose of the inverse. */
export function transpose<T extends Out>(m: ArrayLike<number>, out: T, at = 0): T {
  for (let row = 0; row < 3; row++) for (let k = 0; k < 3; k++) out[at + 4 * row + k] = m[4 * k + row];
  return out;
}

/** The dot product of the images of two axes. */
export function axisDot(m: ArrayLike<number>, one: number, other: number): number {
  return m[4 * one] * m[4 * other] + m[4 * one + 1] * m[4 * other + 1] + m[4 * one + 2] * m[4 * other + 2];
}

/** Whether it is finite and does not flatten space. */
export function isSound(m: ArrayLike<number>): boolean {
  measureVolume(m);
  return Math.abs(volume[0]) > 1e-30 && Number.isFinite(volume[0] + m[12] + m[13] + m[14]);
}
