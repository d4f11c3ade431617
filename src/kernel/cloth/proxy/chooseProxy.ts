// Chooses a single, even sheet to simulate in place of a dense, thick or many-piece garment.
import { areaNormal, areaOf, distanceBetween, pickPoints } from "../../mesh/measure.js";
import type { Vec3 } from "../../mesh/meshData.js";
import { compact, facesWhere } from "../../mesh/pieces.js";
import { countUp, edgesOf, piecesOf, placesOf } from "../../mesh/topology.js";
import { dotWith, vec3At } from "../../mesh/vec3.js";
import { windOutward } from "../../mesh/winding.js";
import { TriangleTree } from "../../spatial/triangleTree.js";
import type { Work } from "../../work.js";
import { decimate, edgeFor } from "./decimate.js";
import { addHem, type Hem } from "./hem.js";

/** A piece is attached to a larger one if this share of it lies within this many edge lengths of that one's free part. */
const ATTACHED_SHARE = 0.6;
const ATTACHED_REACH = 1.5;
/** A wall stands for a thick piece if at least this share of it hangs from its pins. */
const SOUND_WALL = 0.8;
/** Only the largest pieces are tried as something to be attached to. */
const MOST_HOSTS = 8;
/** A mesh is simplified if more than this share of its free edges are under half the wanted length. */
const DENSE_SHARE = 0.2;

export interface Garment {
  points: Float32Array;
  triangles: Uint32Array;
  maxDistance: Float32Array;
  /** Unit direction away from the wearer; missing if there is none. */
  outward?: Float32Array;
  up?: Vec3;
}

/** Its faces are over the garment's own points. */
export interface ProxyChoice extends Hem {
  /** 1 for a point of a piece or a wall that is not simulated, and is attached to what is. */
  isAttached: Uint8Array;
  /** The garment's faces that it moves. */
  drawn: Uint32Array;
}

/**
 * Undefined if the garment is best simulated as it is. `shortest` is the wanted edge length; it grows if the free part
 * would otherwise need more than about `mostPoints`.
 */
export function* chooseProxy(garment: Garment, shortest: number, mostPoints: number): Work<ProxyChoice | undefined> {
  const { points, maxDistance } = garment;
  const isFree = (point: number): boolean => maxDistance[point] > 0;
  if (maxDistance.every((limit) => limit === 0)) return undefined;
  const isAttached = new Uint8Array(maxDistance.length);
  const drawn = facesWhere(garment.triangles, (a, b, c) => isFree(a) || isFree(b) || isFree(c));
  const walls = piecesIn(drawn, isAttached.length).flatMap((piece) => {
    const wall = outerWall(garment, piece);
    const parts =
      wall === piece
        ? []
        : piecesIn(wall, isAttached.length).filter((part) => piece.every(isFree) || !part.every(isFree));
    if (parts.reduce((sum, part) => sum + part.length, 0) < SOUND_WALL * wall.length) return [piece];
    for (const point of piece) isAttached[point] = 1;
    for (const part of parts) for (const point of part) isAttached[point] = 0;
    return parts;
  });
  yield 0;
  const kept = Uint32Array.from(
    dropAttached(garment, walls, ATTACHED_REACH * shortest, isAttached).flatMap((piece) => Array.from(piece)),
  );
  yield 0;
  const hanging = facesWhere(kept, (a, b, c) => isFree(a) || isFree(b) || isFree(c));
  const length = edgeFor(points, hanging, shortest, mostPoints);
  const { ends, count } = edgesOf(kept, isAttached.length);
  const free = Array.from({ length: count }, (_, edge) => edge).filter(
    (edge) => isFree(ends[2 * edge]) || isFree(ends[2 * edge + 1]),
  );
  const dense =
    free.filter((edge) => distanceBetween(points, ends[2 * edge], ends[2 * edge + 1]) < length / 2).length >
    DENSE_SHARE * free.length;
  if (free.length === 0 || (!dense && !isAttached.includes(1))) return undefined;
  const sheet = dense ? yield* decimate(points, kept, length, (point) => !isFree(point)) : kept;
  const attached = countUp(isAttached.length).filter((point) => isAttached[point]);
  return { ...(yield* addHem(points, sheet, attached, isFree, length)), isAttached, drawn };
}

function piecesIn(triangles: Uint32Array, pointCount: number): Uint32Array[] {
  const { count, pieceOfPoint } = piecesOf(edgesOf(triangles, pointCount).ends, pointCount);
  const { starts, items } = placesOf(
    triangles.map((point) => pieceOfPoint[point]),
    count,
  );
  return Array.from({ length: count }, (_, piece) => items.subarray(starts[piece], starts[piece + 1]))
    .filter((corners) => corners.length > 0)
    .map((corners) => corners.map((corner) => triangles[corner]));
}

/**
 * Of a piece modelled with thickness, or closed underneath, the wall that faces away from the wearer. Two simulated walls
 * would pass through each other, and the legs pass through a floor.
 */
function outerWall({ points, outward, up }: Garment, piece: Uint32Array): Uint32Array {
  if (!outward || !up) return piece;
  const { used, positions, indices } = compact(points, piece);
  const normal = new Float64Array(3);
  const wall = facesWhere(
    windOutward(positions, indices).map((i) => used[i]),
    (a, b, c) => {
      const size = areaNormal(points, a, b, c, normal);
      const facing = vec3At(normal, 0);
      const out = dotWith(outward, a, facing) + dotWith(outward, b, facing) + dotWith(outward, c, facing);
      return out > 0.6 * size && dotWith(normal, 0, up) > -0.8 * size;
    },
  );
  const share = areaOf(points, wall) / areaOf(points, piece);
  return share > 0.3 && share < 0.75 ? wall : piece;
}

/** Leaves out, and marks in `isAttached`, the pieces that lie along a larger one (linings, pockets, buttons) or hang from it (ruffles). */
function dropAttached(
  { points, maxDistance }: Garment,
  pieces: Uint32Array[],
  reach: number,
  isAttached: Uint8Array,
): Uint32Array[] {
  const isFree = (point: number): boolean => maxDistance[point] > 0;
  const ranked = pieces
    .map((piece) => ({ piece, free: facesWhere(piece, (a, b, c) => isFree(a) && isFree(b) && isFree(c)) }))
    .map((entry) => ({ ...entry, area: areaOf(points, entry.free) }))
    .sort((a, b) => b.area - a.area);
  const hosts: TriangleTree[] = [];
  const liesOnHosts = (chosen: number[]): boolean => {
    const hits = hosts.map((host) => host.closestPoints(pickPoints(points, chosen), reach).triangles);
    return chosen.filter((_, i) => hits.some((triangles) => triangles[i] >= 0)).length > ATTACHED_SHARE * chosen.length;
  };
  const kept: Uint32Array[] = [];
  for (const { piece, free } of ranked) {
    const { used } = compact(points, piece);
    if (liesOnHosts(used.filter(isFree)) || liesOnHosts(used.filter((point) => !isFree(point)))) {
      for (const point of used) isAttached[point] = 1;
    } else if (used.some(isFree)) {
      kept.push(piece);
      if (free.length > 0 && hosts.length < MOST_HOSTS) hosts.push(new TriangleTree(compact(points, free)));
    }
  }
  for (const host of hosts) host.dispose();
  return kept;
}
