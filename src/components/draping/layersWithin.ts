// Skin and clothes may come as one mesh. Its layers are then its connected pieces, by which lies over which.
import { areaNormal, dotWith, EXTREMITY, FOOT, PROP, TriangleTree, vec3At } from "../../kernel/core.js";
import type { Anatomy } from "../avatar/anatomy.js";

/** In statures: how far over one piece another is looked for, and how far from its own surface a ray starts. */
const REACH = 0.045;
const LIFT = 1e-4;
/** One thing is worn over another if it covers this many square statures of it, about the front of a shirt. */
export const OVERLAP = 0.05;
/** A piece that covers less than this, in square statures, is no layer of its own. */
const LEAST_COVER = 0.01;

/**
 * For each piece of some of a figure's faces, how many layers lie under it. Hair, eyes, props and pieces that meet no
 * layer are left out.
 * Where two pieces cross, the one that is outside over more of their area is the outer.
 */
export function ranksOfPieces(anatomy: Anatomy, faces: Uint32Array): Map<number, number> {
  const { kinds, zones, pieceOfPoint, stature } = anatomy;
  const pieces = new Set<number>();
  for (const point of faces) {
    if (kinds[point] !== PROP && (kinds[point] !== EXTREMITY || zones[point] >= FOOT)) pieces.add(pieceOfPoint[point]);
  }
  const covers = coversOf(anatomy, faces, pieces);
  const coverOf = (outer: number, inner: number): number => covers.get(outer)?.get(inner) ?? 0;
  const isOver = (outer: number, inner: number): boolean =>
    coverOf(outer, inner) > Math.max(coverOf(inner, outer), LEAST_COVER * stature ** 2);
  const ranks = new Map<number, number>();
  // Straps and hems that merely overlap were fitted by their artist, and a fix would only bend them.
  if (![...covers.values()].some((own) => [...own.values()].some((area) => area > OVERLAP * stature ** 2)))
    return ranks;
  const rankOf = (piece: number): number => {
    if (ranks.has(piece)) return ranks.get(piece)!;
    ranks.set(piece, 0); // ends a ring of pieces that each cover the next
    const under = [...(covers.get(piece)?.keys() ?? [])].filter((inner) => isOver(piece, inner));
    return ranks.set(piece, Math.max(0, ...under.map((inner) => 1 + rankOf(inner)))).get(piece)!;
  };
  const layers = [
    ...new Set(
      [...covers].flatMap(([outer, own]) =>
        [...own.keys()].flatMap((inner) => (isOver(outer, inner) ? [outer, inner] : [])),
      ),
    ),
  ];
  layers.forEach(rankOf);
  for (const piece of pieces) {
    if (ranks.has(piece)) continue;
    // A button or a pocket goes with the outermost layer that it lies on, or else with the innermost that lies on it.
    const under = layers.filter((layer) => coverOf(piece, layer) > coverOf(layer, piece)).map(rankOf);
    const over = layers.filter((layer) => coverOf(layer, piece) > 0).map(rankOf);
    if (under.length + over.length > 0) ranks.set(piece, under.length > 0 ? Math.max(...under) : Math.min(...over));
  }
  return ranks;
}

/** By outer piece and then by inner, the area of the inner that has the outer next over it. */
function coversOf(anatomy: Anatomy, faces: Uint32Array, pieces: Set<number>): Map<number, Map<number, number>> {
  const { points, outward, pieceOfPoint, stature } = anatomy;
  const [origins, directions] = [new Float32Array(faces.length), new Float32Array(faces.length)];
  faces.forEach((point, corner) => {
    for (let k = 0, at = corner - (corner % 3); k < 3; k++) {
      origins[at + k] += (points[3 * point + k] + LIFT * stature * outward[3 * point + k]) / 3;
      directions[at + k] += outward[3 * point + k];
    }
  });
  const tree = new TriangleTree({ positions: points, indices: faces });
  const { triangles } = tree.raycasts(origins, directions, REACH * stature);
  tree.dispose();
  const [covers, normal] = [new Map<number, Map<number, number>>(), new Float64Array(3)];
  triangles.forEach((hit, face) => {
    const [inner, outer] = [pieceOfPoint[faces[3 * face]], pieceOfPoint[faces[3 * hit]]];
    if (hit < 0 || inner === outer || !pieces.has(inner) || !pieces.has(outer)) return;
    // A cuff that hangs beside a hip is not worn over it.
    if (dotWith(outward, faces[3 * hit], vec3At(outward, faces[3 * face])) < 0.5) return;
    const areas = covers.get(outer) ?? covers.set(outer, new Map()).get(outer)!;
    const area = areaNormal(points, faces[3 * face], faces[3 * face + 1], faces[3 * face + 2], normal) / 2;
    areas.set(inner, (areas.get(inner) ?? 0) + area);
  });
  return covers;
}
