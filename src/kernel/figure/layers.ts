// Finds what lies near each piece of hanging cloth: trim that must follow it, and the layers under and over it.
import { boundsOf, pickPoints } from "../mesh/measure.js";
import { compact, facesWhere } from "../mesh/pieces.js";
import { placesOf } from "../mesh/topology.js";
import { TriangleTree } from "../spatial/triangleTree.js";
import type { Carried } from "./carried.js";
import type { FigureReading } from "./figureData.js";
import type { Hanging } from "./hanging.js";
import { HEAD } from "./limbs.js";
import type { Survey } from "./survey.js";

/** In statures: a piece is a layer of the cloth within the first, and may be sewn to it within the second. */
const LAYER_REACH = 0.06;
const TRIM_REACH = 0.025;
/** A piece is trim if this share of what holds it lies on the cloth. */
const TRIM_SHARE = 0.6;
/** A prop that is longer than this many statures stays rigid, even if it lies on cloth. */
const LARGEST_TRINKET = 0.15;
/** So many points stand for a piece. */
const MOST_SAMPLES = 400;

export type Layers = Pick<FigureReading, "hosts" | "neighbours">;

/** Trim is given the max distance of the cloth that it lies on. */
export function findLayers(
  survey: Survey,
  { carried, fits, extremity }: Carried,
  { parts, maxDistance, props }: Hanging,
): Layers {
  const { points, triangles, pieceOfPoint, pieceCount, stature, outward, zones, isBody, gaps } = survey;
  const { starts, items } = placesOf(pieceOfPoint, pieceCount);
  const pointsOf = (piece: number): Uint32Array => items.subarray(starts[piece], starts[piece + 1]);
  const sizes = Array.from({ length: pieceCount }, (_, piece) => boundsOf(points, pointsOf(piece)).diagonal);
  const hangs = new Uint8Array(maxDistance.length);
  for (const part of parts) for (const point of part.points) hangs[point] = 1;
  const loose = facesWhere(triangles, (a, b, c) => Boolean(hangs[a] | hangs[b] | hangs[c]));
  const cloths = new Set(parts.map(({ piece }) => piece).sort((a, b) => sizes[b] - sizes[a]));
  const layers: Layers = { hosts: new Map(), neighbours: new Map() };

  for (const cloth of cloths) {
    if (layers.hosts.has(cloth)) continue;
    const sheet = compact(
      points,
      facesWhere(loose, (a) => pieceOfPoint[a] === cloth),
    );
    const tree = new TriangleTree(sheet);
    const [{ min, max }, reach] = [boundsOf(sheet.positions), LAYER_REACH * stature];
    const isInBox = (point: number): boolean => {
      for (let k = 0; k < 3; k++)
        if (points[3 * point + k] < min[k] - reach || points[3 * point + k] > max[k] + reach) return false;
      return zones[point] !== HEAD;
    };
    const sides = new Map<number, "under" | "over">();
    for (let piece = 0; piece < pieceCount; piece++) {
      if (piece === cloth || layers.hosts.has(piece)) continue;
      const own = pointsOf(piece);
      const samples = thinned(thinned(own, 5 * MOST_SAMPLES).filter(isInBox));
      if (samples.length === 0) continue;
      const hits = tree.closestPoints(pickPoints(points, samples), reach);
      let lead = 0;
      samples.forEach((point, i) => {
        let rise = 0;
        for (let k = 0; k < 3; k++) rise += (points[3 * point + k] - hits.points[3 * i + k]) * outward[3 * point + k];
        lead += Math.sign(rise);
      });
      if (hits.triangles.every((triangle) => triangle < 0)) continue;
      const isWorn = own.some((point) => fits[point] | extremity[point] | isBody[point]);
      const isFlesh = own.some((point) => isBody[point] || (extremity[point] && gaps[point] === 0));
      sides.set(piece, lead > 0 && !isFlesh ? "over" : "under");

      const isTooLarge =
        sizes[piece] > (own.some((point) => props[point]) ? LARGEST_TRINKET * stature : sizes[cloth] * 1.5);
      if (isWorn || isTooLarge || layers.neighbours.has(piece)) continue;
      const holders = thinned(cloths.has(piece) ? own.filter((point) => carried[point]) : own);
      const seats = tree.closestPoints(pickPoints(points, holders), TRIM_REACH * stature);
      // What is under the cloth and nearer to the body, such as a garter or a scrap of skin, is not sewn to it.
      const sewn = holders.filter((point, i) => {
        const corners = tree.triangles.subarray(3 * seats.triangles[i], 3 * seats.triangles[i] + 3);
        if (seats.triangles[i] < 0 || !(lead > 0 || 3 * seats.distances[i] < gaps[point])) return false;
        return corners.some((corner, k) => hangs[sheet.used[corner]] && seats.barycentrics[3 * i + k] > 0.1);
      });
      if (sewn.length <= TRIM_SHARE * holders.length) continue;
      layers.hosts.set(piece, cloth);
      sides.delete(piece);
      const { triangles: faces, barycentrics } = tree.closestPoints(pickPoints(points, own));
      own.forEach((point, i) => {
        maxDistance[point] = 0;
        for (let k = 0; k < 3; k++)
          maxDistance[point] += barycentrics[3 * i + k] * maxDistance[sheet.used[tree.triangles[3 * faces[i] + k]]];
      });
    }
    tree.dispose();
    layers.neighbours.set(cloth, sides);
  }
  return layers;
}

function thinned(points: Uint32Array, most = MOST_SAMPLES): Uint32Array {
  const step = Math.ceil(points.length / most) || 1;
  return new Uint32Array(Math.ceil(points.length / step)).map((_, i) => points[i * step]);
}
