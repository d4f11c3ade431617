// Chooses a single, even sheet to simulate in place of a dense, thick or many-piece garment.
import { isClosed } from "../cloth/colliderBody.js";
import { areaNormal, distanceBetween, pickPoints } from "../mesh/measure.js";
import { countUp, edgesOf, piecesOf, placesOf } from "../mesh/topology.js";
import { windOutward } from "../mesh/winding.js";
import { TriangleTree } from "../spatial/triangleTree.js";
import { decimate } from "./decimate.js";
import { addHem, type Hem } from "./hem.js";

/** A piece rides on a larger one if this share of it lies within this many edge lengths of that one's free part. */
const RIDING_SHARE = 0.6;
const RIDING_REACH = 1.5;
/** A wall stands for a thick piece if at least this share of it hangs from its pins. */
const SOUND_WALL = 0.8;
/** Only the largest pieces are tried as something to ride on. */
const MOST_HOSTS = 8;
/** A mesh is simplified if more than this share of its free edges are under half the wanted length. */
const DENSE_SHARE = 0.2;

export interface Garment {
  points: Float32Array;
  triangles: Uint32Array;
  maxDistance: Float32Array;
  /** Unit direction away from the wearer; missing if there is none. */
  outward?: Float32Array;
}

/** Its faces are over the garment's own points. */
export interface ProxyChoice extends Hem {
  /** 1 for a point of a piece or a wall that is not simulated, and rides on what is. */
  rides: Uint8Array;
}

/**
 * Undefined if the garment is best simulated as it is. `shortest` is the wanted edge length; it grows if the free part
 * would otherwise need more than about `mostPoints`.
 */
export function chooseProxy(garment: Garment, shortest: number, mostPoints: number): ProxyChoice | undefined {
  const { points, maxDistance } = garment;
  const isFree = (point: number): boolean => maxDistance[point] > 0;
  if (maxDistance.every((limit) => limit === 0)) return undefined;
  const rides = new Uint8Array(maxDistance.length);
  const walls = piecesIn(garment.triangles, rides.length).flatMap((piece) => {
    const wall = outerWall(garment, piece);
    const parts = wall === piece ? [] : piecesIn(wall, rides.length).filter((part) => piece.every(isFree) || !part.every(isFree));
    if (parts.reduce((sum, part) => sum + part.length, 0) < SOUND_WALL * wall.length) return [piece];
    for (const point of piece) rides[point] = 1;
    for (const part of parts) for (const point of part) rides[point] = 0;
    return parts;
  });
  const kept = Uint32Array.from(dropRiders(garment, walls, RIDING_REACH * shortest, rides).flatMap((piece) => Array.from(piece)));
  const freeArea = areaOf(
    points,
    facesWhere(kept, (a, b, c) => isFree(a) || isFree(b) || isFree(c)),
  );
  const length = Math.max(shortest, Math.sqrt(freeArea / (0.87 * mostPoints)));
  const { ends, count } = edgesOf(kept, rides.length);
  const free = Array.from({ length: count }, (_, edge) => edge).filter(
    (edge) => isFree(ends[2 * edge]) || isFree(ends[2 * edge + 1]),
  );
  const dense =
    free.filter((edge) => distanceBetween(points, ends[2 * edge], ends[2 * edge + 1]) < length / 2).length >
    DENSE_SHARE * free.length;
  if (free.length === 0 || (!dense && !rides.includes(1))) return undefined;
  const sheet = dense ? decimate(points, kept, length, (point) => !isFree(point)) : kept;
  return { ...addHem(points, sheet, countUp(rides.length).filter((point) => rides[point]), isFree, length), rides };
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

function areaOf(points: Float32Array, triangles: Uint32Array): number {
  const normal = new Float64Array(3);
  let area = 0;
  for (let i = 0; i < triangles.length; i += 3)
    area += areaNormal(points, triangles[i], triangles[i + 1], triangles[i + 2], normal) / 2;
  return area;
}

function facesWhere(triangles: Uint32Array, keep: (a: number, b: number, c: number) => boolean): Uint32Array {
  const kept = new Uint32Array(triangles.length);
  let count = 0;
  for (let i = 0; i < triangles.length; i += 3) {
    if (keep(triangles[i], triangles[i + 1], triangles[i + 2])) for (let k = 0; k < 3; k++) kept[count++] = triangles[i + k];
  }
  return kept.slice(0, count);
}

/** Each point's number in a piece, from 1. It is all zeros between calls. */
let numbers = new Uint32Array(0);

/** A piece on its own points, numbered from 0, so that work on it costs its own size and not the garment's. */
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

/** Of a piece modelled with thickness, the wall that faces away from the wearer. Two simulated walls would pass through each other. */
function outerWall({ points, outward, maxDistance }: Garment, piece: Uint32Array): Uint32Array {
  if (!outward || !piece.some((point) => maxDistance[point] > 0)) return piece;
  const { used, positions, indices } = compact(points, piece);
  if (!isClosed(positions, indices)) return piece;
  const normal = new Float64Array(3);
  const wall = facesWhere(
    windOutward(positions, indices).map((i) => used[i]),
    (a, b, c) => {
      const size = areaNormal(points, a, b, c, normal);
      return (
        normal.reduce((sum, value, k) => sum + value * (outward[3 * a + k] + outward[3 * b + k] + outward[3 * c + k]), 0) >
        0.6 * size
      );
    },
  );
  const share = areaOf(points, wall) / areaOf(points, piece);
  return share > 0.3 && share < 0.6 ? wall : piece;
}

/** Leaves out, and marks in `rides`, the pieces that lie along a larger one (linings, pockets, buttons) or hang from it (ruffles). */
function dropRiders({ points, maxDistance }: Garment, pieces: Uint32Array[], reach: number, rides: Uint8Array): Uint32Array[] {
  const isFree = (point: number): boolean => maxDistance[point] > 0;
  const ranked = pieces
    .map((piece) => ({ piece, free: facesWhere(piece, (a, b, c) => isFree(a) && isFree(b) && isFree(c)) }))
    .map((entry) => ({ ...entry, area: areaOf(points, entry.free) }))
    .sort((a, b) => b.area - a.area);
  const hosts: TriangleTree[] = [];
  const liesOnHosts = (chosen: number[]): boolean => {
    const hits = hosts.map((host) => host.closestPoints(pickPoints(points, chosen), reach).triangles);
    return chosen.filter((_, i) => hits.some((triangles) => triangles[i] >= 0)).length > RIDING_SHARE * chosen.length;
  };
  const kept: Uint32Array[] = [];
  for (const { piece, free } of ranked) {
    const { used } = compact(points, piece);
    if (liesOnHosts(used.filter(isFree)) || liesOnHosts(used.filter((point) => !isFree(point)))) {
      for (const point of used) rides[point] = 1;
    } else if (used.some(isFree)) {
      kept.push(piece);
      if (free.length > 0 && hosts.length < MOST_HOSTS) hosts.push(new TriangleTree(compact(points, free)));
    }
  }
  for (const host of hosts) host.dispose();
  return kept;
}
