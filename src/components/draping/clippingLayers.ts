// What of an avatar the clipping search should look at.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { areaOf, compact, EXTREMITY, facesWhere, FOOT, HEAD, PROP, TriangleTree } from "../../kernel/core.js";
import type { Anatomy } from "../avatar/anatomy.js";
import type { Avatar } from "../avatar/avatar.js";
import { guessLayerOrder } from "../clipping/fixClipping.js";
import type { ClippingLayer } from "../clipping/layers.js";
import { OVERLAP, ranksOfPieces } from "./layersWithin.js";

/** In statures. A mesh covers what lies this near under it. Parts that only join cover too little, as does a strap. */
const LAYER_GAP = 0.015;

/** Innermost first; none if nothing is worn over anything. Meshes that are sewn together are one layer, or several if skin is among them. */
export function clippingLayersOf(avatar: Avatar, given: AbstractMesh[]): ClippingLayer[] {
  const { anatomy, meshes } = avatar;
  const { points, zones, kinds, stature, usedByMesh } = anatomy;
  const layers = anatomy.sewn
    .map((group, i) => ({
      group,
      ...compact(
        points,
        facesWhere(anatomy.triangles, (a) => anatomy.groupOfPoint[a] === i),
      ),
    }))
    .filter(({ group }) => group.every((mesh) => given.includes(meshes[mesh]) && meshes[mesh].skeleton))
    // Hair, eyes and hats, and what the hands hold, are not layers of clothing.
    .filter(({ used }) => used.some((point) => kinds[point] !== EXTREMITY || zones[point] >= FOOT))
    .filter(({ used }) => !isArmour(anatomy, used));
  const isWorn = (point: number): boolean => kinds[point] !== EXTREMITY && kinds[point] !== PROP;
  const split = layers.map(({ group, used }) =>
    layers.length === 1 || used.some((point) => zones[point] === HEAD) ? layersWithin(avatar, group) : [],
  );
  const isLayered =
    split.some(({ length }) => length > 1) ||
    layers.some((under) => {
      const tree = new TriangleTree(under);
      const isCovered = layers.some(({ used, positions, indices }) => {
        if (used === under.used) return false;
        const { triangles } = tree.closestPoints(positions, LAYER_GAP * stature);
        const covering = facesWhere(indices, (...corners) =>
          corners.every((i) => triangles[i] >= 0 && isWorn(used[i])),
        );
        return areaOf(positions, covering) > OVERLAP * stature ** 2;
      });
      tree.dispose();
      return isCovered;
    });
  if (!isLayered) return [];

  const largestOf = (group: number[]): AbstractMesh =>
    meshes[group.reduce((most, mesh) => (usedByMesh[mesh].length > usedByMesh[most].length ? mesh : most))];
  const largest = layers.map(({ group }) => largestOf(group));
  return guessLayerOrder(largest).flatMap((mesh) => {
    const i = largest.indexOf(mesh);
    return split[i].length > 1 ? split[i] : [layers[i].group.map((one) => meshes[one])];
  });
}

/** Whether each piece of some points follows one bone of an arm or a leg. A fix would bend such plates like fabric. */
function isArmour(
  { influences: { starts, joints, weights }, bones, pieceOfPoint }: Anatomy,
  points: number[],
): boolean {
  const boneOfPiece = new Map<number, number>();
  return points.every((point) => {
    const [piece, bone] = [pieceOfPoint[point], joints[starts[point]]];
    if (!boneOfPiece.has(piece) && /Shoulder|Arm|Leg/.test(bones.names[bone] ?? "")) boneOfPiece.set(piece, bone);
    return boneOfPiece.get(piece) === bone && weights[starts[point]] > 0.99;
  });
}

/** The layers of meshes that are sewn together, each as some of their vertices. */
function layersWithin({ anatomy, meshes }: Avatar, group: number[]): ClippingLayer[] {
  const { triangles, sewn, groupOfPoint, pointsOfMesh, usedByMesh, pieceOfPoint } = anatomy;
  const ranks = ranksOfPieces(
    anatomy,
    facesWhere(triangles, (a) => sewn[groupOfPoint[a]] === group),
  );
  return [...new Set(ranks.values())]
    .sort((a, b) => a - b)
    .map((rank) => {
      const isIn = (point: number): boolean => ranks.get(pieceOfPoint[point]) === rank;
      return group
        .filter((mesh) => usedByMesh[mesh].some(isIn))
        .map((mesh) => ({
          mesh: meshes[mesh],
          vertices: Uint32Array.from(pointsOfMesh[mesh].keys()).filter((vertex) => isIn(pointsOfMesh[mesh][vertex])),
        }));
    });
}
