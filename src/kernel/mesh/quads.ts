import { areaNormal, distanceBetween } from "./measure.js";
import { type Edges, previousCorner } from "./topology.js";

const { abs, max } = Math;

/** A quad's corners lie within 28° of square. Two equilateral triangles, at 30°, stay triangles. */
const MAX_CORNER_COSINE = 0.47;
/** A quad's halves meet at under 45°. */
const MIN_FOLD_COSINE = 0.7;

/**
 * Pairs triangles into the quads that they were probably cut from, squarest first.
 * Returns 1 for each edge that is a quad's diagonal. No triangle has more than one.
 */
export function findDiagonals(positions: ArrayLike<number>, triangles: ArrayLike<number>, edges: Edges): Uint8Array {
  const skews = new Float32Array(edges.count);
  const candidates: number[] = [];
  for (let edge = 0; edge < edges.count; edge++) {
    if (edges.sides[2 * edge + 1] < 0) continue;
    const corners = cornersAround(triangles, edges, edge);
    skews[edge] = skewOf(positions, corners[0], corners[1], corners[2], corners[3]);
    if (skews[edge] < MAX_CORNER_COSINE) candidates.push(edge);
  }
  candidates.sort((a, b) => skews[a] - skews[b] || a - b);

  const isDiagonal = new Uint8Array(edges.count);
  const paired = new Uint8Array(triangles.length / 3);
  for (const edge of candidates) {
    const one = (edges.sides[2 * edge] / 3) | 0;
    const other = (edges.sides[2 * edge + 1] / 3) | 0;
    if (!paired[one] && !paired[other]) isDiagonal[edge] = paired[one] = paired[other] = 1;
  }
  return isDiagonal;
}

/** An inner edge's two ends, then the far corners of its two triangles. */
function cornersAround(
  triangles: ArrayLike<number>,
  { ends, sides }: Edges,
  edge: number,
): [number, number, number, number] {
  return [
    ends[2 * edge],
    ends[2 * edge + 1],
    triangles[previousCorner(sides[2 * edge])],
    triangles[previousCorner(sides[2 * edge + 1])],
  ];
}

const oneNormal = new Float64Array(3);
const otherNormal = new Float64Array(3);

/** The largest |cosine| at a corner of the quad a, c, b, d; Infinity if it is folded along ab. */
function skewOf(positions: ArrayLike<number>, a: number, b: number, c: number, d: number): number {
  const ab = distanceBetween(positions, a, b);
  const ac = distanceBetween(positions, a, c);
  const ad = distanceBetween(positions, a, d);
  const bc = distanceBetween(positions, b, c);
  const bd = distanceBetween(positions, b, d);
  const cd = distanceBetween(positions, c, d);
  const areas = areaNormal(positions, a, b, c, oneNormal) * areaNormal(positions, b, a, d, otherNormal);
  const fold = oneNormal[0] * otherNormal[0] + oneNormal[1] * otherNormal[1] + oneNormal[2] * otherNormal[2];
  if (!(fold > MIN_FOLD_COSINE * areas)) return Infinity;
  return max(cosine(ac, ad, cd), cosine(bc, bd, cd), cosine(ac, bc, ab), cosine(ad, bd, ab));
}

const cosine = (side: number, otherSide: number, opposite: number): number =>
  abs(side * side + otherSide * otherSide - opposite * opposite) / (2 * side * otherSide);
