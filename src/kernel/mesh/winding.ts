import { areaNormal } from "./measure.js";
import { edgesOf, nextCorner } from "./topology.js";

export function flipTriangles(triangles: Uint32Array): Uint32Array {
  return triangles.map((_, corner) => triangles[corner % 3 === 0 ? corner : corner % 3 === 1 ? corner + 1 : corner - 1]);
}

/** Six times the volume between a triangle and `centre`: positive if the triangle faces away from it. */
function volumeFrom(centre: number[], positions: Float32Array, triangles: Uint32Array, t: number, normal: Float64Array): number {
  const a = triangles[3 * t];
  areaNormal(positions, a, triangles[3 * t + 1], triangles[3 * t + 2], normal);
  return centre.reduce((sum, value, k) => sum + normal[k] * (positions[3 * a + k] - value), 0);
}

/**
 * Winds the faces of a welded mesh so that neighbours agree, and the whole encloses a positive volume.
 * Each connected patch keeps the winding that most of its faces have, so a cavity stays a cavity.
 */
export function windOutward(positions: Float32Array, triangles: Uint32Array): Uint32Array {
  const wound = windAlike(triangles, positions.length / 3);
  const centre = [0, 0, 0];
  for (const point of wound) for (let k = 0; k < 3; k++) centre[k] += positions[3 * point + k] / wound.length;
  const normal = new Float64Array(3);
  let volume = 0;
  for (let t = 0; t < wound.length / 3; t++) volume += volumeFrom(centre, positions, wound, t, normal);
  return volume < 0 ? flipTriangles(wound) : wound;
}

/** Flips the faces that disagree with most of their connected patch. */
export function windAlike(triangles: Uint32Array, pointCount: number): Uint32Array {
  const { sides, edgeOfSide } = edgesOf(triangles, pointCount);
  const wound = triangles.slice();
  const signs = new Int8Array(triangles.length / 3);
  for (let seed = 0; seed < signs.length; seed++) {
    if (signs[seed] !== 0) continue;
    signs[seed] = 1;
    const patch = [seed];
    let balance = 0;
    for (const t of patch) {
      balance += signs[t];
      for (let side = 3 * t; side < 3 * t + 3; side++) {
        const pair = 2 * edgeOfSide[side];
        const other = sides[pair] === side ? sides[pair + 1] : sides[pair + 1] === side ? sides[pair] : -1;
        const neighbour = (other / 3) | 0;
        if (other < 0 || signs[neighbour] !== 0) continue;
        signs[neighbour] = triangles[other] === triangles[nextCorner(side)] ? signs[t] : -signs[t];
        patch.push(neighbour);
      }
    }
    for (const t of patch) {
      if (signs[t] > 0 !== balance >= 0) wound.subarray(3 * t + 1, 3 * t + 3).reverse();
    }
  }
  return wound;
}
