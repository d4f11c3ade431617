// The stretches of a cloth that swing, and how far each point of them is from what holds it.
import { shortestPaths } from "../../mesh/geodesic.js";
import { areaOf, pickPoints } from "../../mesh/measure.js";
import { facesWhere } from "../../mesh/pieces.js";
import { edgesOf, type Lists, neighboursOf, piecesOf } from "../../mesh/topology.js";
import { TriangleTree } from "../../spatial/triangleTree.js";
import type { RestCloth } from "./bakeData.js";

/** A panel is a layer of a larger one if this share of it lies within this share of that one's length. */
const [COVERED, LAYER_GAP] = [0.6, 0.2];

export interface Panel {
  /** Those that are free. */
  points: number[];
  /** With a free corner. */
  faces: Uint32Array;
  area: number;
  length: number;
}

export interface Panels {
  /** Largest first. An underskirt or a lining is not listed: it moves with what it lies on. */
  panels: Panel[];
  /** Along the cloth, from the pins. Infinity on a piece that has none. */
  depths: Float64Array;
  neighbours: Lists;
}

export function findPanels({ points, triangles, maxDistance }: RestCloth): Panels {
  const count = maxDistance.length;
  const { ends } = edgesOf(triangles, count);
  const neighbours = neighboursOf(ends, count);
  const starts = Float64Array.from(maxDistance, (limit) => (limit > 0 ? Infinity : 0));
  const { distances: depths } = shortestPaths(points, neighbours, starts);
  const isFree = (point: number): boolean => depths[point] > 0 && depths[point] < Infinity;
  const { pieceOfPoint } = piecesOf(ends, count, (a, b) => isFree(a) && isFree(b));
  const members = new Map<number, number[]>();
  for (let point = 0; point < count; point++)
    if (isFree(point))
      (members.get(pieceOfPoint[point]) ?? members.set(pieceOfPoint[point], []).get(pieceOfPoint[point])!).push(point);
  const all = [...members].map(([piece, own]): Panel => {
    const faces = facesWhere(
      triangles,
      (a, b, c) => pieceOfPoint[a] === piece || pieceOfPoint[b] === piece || pieceOfPoint[c] === piece,
    );
    const length = own.reduce((deepest, point) => Math.max(deepest, depths[point]), 0);
    return { points: own, faces, area: areaOf(points, faces), length };
  });
  const panels: Panel[] = [];
  for (const panel of all.filter(({ area }) => area > 0).sort((a, b) => b.area - a.area)) {
    const isLayer = panels.some(({ faces, length }) => {
      const tree = new TriangleTree({ positions: points, indices: faces });
      const hits = tree.closestPoints(pickPoints(points, panel.points), LAYER_GAP * length).triangles;
      tree.dispose();
      return hits.filter((triangle) => triangle >= 0).length > COVERED * hits.length;
    });
    if (!isLayer) panels.push(panel);
  }
  return { panels, depths, neighbours };
}
