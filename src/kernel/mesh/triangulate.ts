import { areaNormal, distanceBetween } from "./measure.js";
import type { MeshData } from "./meshData.js";

/** Three indices per triangle. A face of n corners gives n - 2 consecutive triangles, concave faces included. */
export function triangulate({ positions, indices, faceSizes }: MeshData): Uint32Array {
  if (!faceSizes) return new Uint32Array(indices);
  const triangles: number[] = [];
  for (let face = 0, start = 0; face < faceSizes.length; start += faceSizes[face++]) {
    if (faceSizes[face] === 3) triangles.push(indices[start], indices[start + 1], indices[start + 2]);
    else if (faceSizes[face] === 4) cutQuad(positions, indices, start, triangles);
    else
      clipEars(
        positions,
        Array.from({ length: faceSizes[face] }, (_, k) => indices[start + k]),
        triangles,
      );
  }
  return new Uint32Array(triangles);
}

const [oneHalf, otherHalf] = [new Float64Array(3), new Float64Array(3)];

/** A convex quad is cut along its shorter diagonal, as {@link clipEars} would at many times the cost. */
function cutQuad(positions: Float32Array, indices: ArrayLike<number>, start: number, triangles: number[]): void {
  const a = indices[start],
    b = indices[start + 1],
    c = indices[start + 2],
    d = indices[start + 3];
  if (!halvesAgree(positions, a, b, c, d) || !halvesAgree(positions, b, c, d, a))
    clipEars(positions, [a, b, c, d], triangles);
  else if (distanceBetween(positions, a, c) < distanceBetween(positions, d, b)) triangles.push(a, b, c, a, c, d);
  else triangles.push(d, a, b, b, c, d);
}

function halvesAgree(positions: Float32Array, a: number, b: number, c: number, d: number): boolean {
  areaNormal(positions, a, b, c, oneHalf);
  areaNormal(positions, a, c, d, otherHalf);
  return oneHalf[0] * otherHalf[0] + oneHalf[1] * otherHalf[1] + oneHalf[2] * otherHalf[2] > 0;
}

/** Cuts off the ear with the shortest diagonal until a triangle is left. */
function clipEars(positions: Float32Array, corners: number[], triangles: number[]): void {
  const scratch = new Float64Array(3);
  const normal = new Float64Array(3);
  for (let k = 2; k < corners.length; k++) {
    areaNormal(positions, corners[0], corners[k - 1], corners[k], scratch);
    for (let axis = 0; axis < 3; axis++) normal[axis] += scratch[axis];
  }
  const turn = (a: number, b: number, c: number): number => {
    areaNormal(positions, a, b, c, scratch);
    return scratch[0] * normal[0] + scratch[1] * normal[1] + scratch[2] * normal[2];
  };
  const around = (k: number): [number, number, number] => [
    corners.at(k - 1)!,
    corners[k],
    corners[(k + 1) % corners.length],
  ];
  // Only a corner that is not convex can lie inside an ear.
  const reflex = corners.filter((_, k) => turn(...around(k)) <= 0);

  while (corners.length > 3) {
    let best = 1; // a face with no ear has no area: any cut will do
    let shortest = Infinity;
    for (let k = 0; k < corners.length; k++) {
      const [a, b, c] = around(k);
      const diagonal = distanceBetween(positions, a, c);
      if (diagonal >= shortest || turn(a, b, c) <= 0) continue;
      const covers = (p: number): boolean =>
        p !== a && p !== b && p !== c && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0;
      if (!reflex.some(covers)) [best, shortest] = [k, diagonal];
    }
    triangles.push(...around(best));
    corners.splice(best, 1);
  }
  triangles.push(corners[0], corners[1], corners[2]);
}
