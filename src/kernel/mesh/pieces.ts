// Parts of a triangle mesh.
import { pickPoints } from "./measure.js";

export function facesWhere(triangles: Uint32Array, keep: (a: number, b: number, c: number) => boolean): Uint32Array {
  const kept = new Uint32Array(triangles.length);
  let count = 0;
  for (let i = 0; i < triangles.length; i += 3) {
    if (keep(triangles[i], triangles[i + 1], triangles[i + 2]))
      for (let k = 0; k < 3; k++) kept[count++] = triangles[i + k];
  }
  return kept.slice(0, count);
}

/** Each point's number in a piece, from 1. It is all zeros between calls. */
let numbers = new Uint32Array(0);

/** A piece on its own points, numbered from 0, so that work on it costs its own size and not the whole mesh's. */
export function compact(
  points: Float32Array,
  piece: Uint32Array,
): { used: number[]; positions: Float32Array; indices: Uint32Array } {
  if (numbers.length < points.length / 3) numbers = new Uint32Array(points.length / 3);
  const used: number[] = [];
  const indices = new Uint32Array(piece.length);
  for (let i = 0; i < piece.length; i++) indices[i] = (numbers[piece[i]] ||= used.push(piece[i])) - 1;
  for (const point of used) numbers[point] = 0;
  return { used, positions: pickPoints(points, used), indices };
}
