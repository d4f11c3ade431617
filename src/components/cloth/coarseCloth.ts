// Cloth bends only along edges, so a mesh with next to none is subdivided while it is cloth. Its own vertices keep their
// numbers, and options that count those are carried over to the new ones.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { MAX_CLOTH_VERTICES } from "../../kernel/core.js";
import { authoredOf } from "../mesh/meshBinding.js";
import { SUBDIVIDED, SubdividedLayer, subdivisionOf } from "../mesh/subdividedLayer.js";
import { countVertices, Surface } from "../mesh/surface.js";

/** A piece with as many points as a grid of 3 by 3 bends as it is. */
const FEWEST_POINTS = 9;
/** The largest piece gets about the faces of a grid of 24 by 24 quads. */
const PIECE_FACES = 2 * 24 ** 2;
/** Many pieces, as in bunting, share this many faces. If that leaves each edge too few segments, they stay whole. */
const MOST_FACES = 8192;
const FEWEST_SEGMENTS = 4;

/** How many segments to cut each edge of these meshes into; 1 if they bend as they are. */
export function segmentsFor(meshes: AbstractMesh[], subject: string): number {
  const mostFaces = MOST_FACES / FEWEST_SEGMENTS ** 2;
  if (countVertices(meshes, SUBDIVIDED) > 3 * mostFaces) return 1;
  const {
    welded: { triangles },
    pointCount,
  } = surfaceOf(meshes, subject);
  const leaders = Array.from({ length: pointCount }, (_, point) => point);
  const pieceOf = (point: number): number =>
    leaders[point] === point ? point : (leaders[point] = pieceOf(leaders[point]));
  triangles.forEach((point, corner) => (leaders[pieceOf(point)] = pieceOf(triangles[corner - (corner % 3)])));
  const largestShare = (points: Iterable<number>): number => {
    const counts = new Uint32Array(pointCount);
    for (const point of points) counts[pieceOf(point)]++;
    return Math.max(...counts);
  };
  if (largestShare(leaders.keys()) >= FEWEST_POINTS) return 1;
  const [pieceFaces, faces] = [Math.max(2, largestShare(triangles) / 3), triangles.length / 3];
  const segments = Math.floor(Math.sqrt(Math.min(PIECE_FACES / pieceFaces, MOST_FACES / faces)));
  return segments < FEWEST_SEGMENTS ? 1 : segments;
}

export const subdivide = (meshes: AbstractMesh[], segments: number, subject: string): SubdividedLayer[] =>
  surfaceOf(meshes, subject).sources.map((source) => new SubdividedLayer(source, segments));

const surfaceOf = (meshes: AbstractMesh[], subject: string): Surface =>
  new Surface(meshes, subject, MAX_CLOTH_VERTICES, undefined, SUBDIVIDED);

const drawnCountOf = (mesh: AbstractMesh): number => authoredOf(mesh).geometry?.getTotalVertices() ?? 0;
const ownCountOf = (mesh: AbstractMesh): number => subdivisionOf(mesh)?.source.vertexCount ?? drawnCountOf(mesh);

export const ownVertexCountOf = (meshes: readonly AbstractMesh[]): number =>
  meshes.reduce((sum, mesh) => sum + ownCountOf(mesh), 0);

/**
 * The drawn vertices that a list names. It counts the meshes' own vertices, unless it goes past those, as one that was
 * saved from a running cloth may. Two corners that are pinned leave the edge between them free.
 */
export function drawnIndices(indices: ArrayLike<number>, meshes: readonly AbstractMesh[]): ArrayLike<number> {
  if (!meshes.some(subdivisionOf)) return indices;
  let first = 0;
  const drawn = meshes.flatMap((mesh) => {
    const own = Array.from({ length: ownCountOf(mesh) }, (_, vertex) => first + vertex);
    first += drawnCountOf(mesh);
    return own;
  });
  const mapped = Array.from(indices, (index) => drawn[index]);
  return mapped.some((index) => index === undefined) ? indices : mapped;
}

/** For each drawn vertex of these meshes, the own vertices that it lies between. Undefined if none is subdivided. */
export function parentsIn(meshes: readonly AbstractMesh[]): { vertex: number; weight: number }[][] | undefined {
  if (!meshes.every(subdivisionOf)) return undefined;
  return meshes.flatMap((mesh, m) => {
    const first = ownVertexCountOf(meshes.slice(0, m));
    const { parents, weights, vertexCount } = subdivisionOf(mesh)!.tessellation;
    return Array.from({ length: vertexCount }, (_, vertex) =>
      [0, 1, 2]
        .map((k) => ({ vertex: first + parents[3 * vertex + k], weight: weights[3 * vertex + k] }))
        .filter(({ weight }) => weight > 0),
    );
  });
}

/**
 * Blends a value for each of the meshes' own vertices into one for each drawn vertex. Any other list comes back as it
 * is. Where `infinityPins`, an infinite value holds its own vertex and the edges between such, and does not spread.
 */
export function drawnValues(
  values: ArrayLike<number>,
  meshes: readonly AbstractMesh[],
  infinityPins: boolean,
): ArrayLike<number> {
  const parents = values.length === ownVertexCountOf(meshes) ? parentsIn(meshes) : undefined;
  return (
    parents?.map((all) => {
      const finite = all.filter(({ vertex }) => values[vertex] < Infinity);
      const used = infinityPins && finite.length > 0 ? finite : all;
      const total = used.reduce((sum, { weight }) => sum + weight, 0);
      return used.reduce((sum, { vertex, weight }) => sum + weight * values[vertex], 0) / total;
    }) ?? values
  );
}
