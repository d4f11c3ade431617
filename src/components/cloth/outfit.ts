// How a garment sits among its wearer's meshes in the bind pose: what is under it, what is over it, and so what hangs.
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import { boundsOf, findFreedom, type Hits, TriangleTree, nextCorner, pickPoints } from "../../kernel/core.js";
import { identityOf, isAncestor } from "../mesh/bones.js";
import type { Surface } from "../mesh/surface.js";
import { bonesByJoint, findBody, isShown, mainBones } from "./wearer.js";

/** Another mesh is a layer of this garment where it comes within this share of the wearer's height. */
const LAYER_REACH = 0.025;
/** Where the garment is this close to both the skin and a layer above, it is held between them. */
const COVER_REACH = 0.012;

/** The share of a figure that is below its waist. */
const WAIST = 0.62;

export interface Outfit {
  body: Surface[];
  /** The wearer's other meshes, less those worn over the garment. */
  under: Surface[];
  height: number;
  /** Per point: how far it may swing, how far it is from the body, and which way is out. */
  freedom: Float32Array;
  gaps: Float32Array;
  outward: Float32Array;
}

/** The nearest point on any of several surfaces. */
interface Nearest {
  distances: Float32Array;
  points: Float32Array;
  bones: (Bone | undefined)[];
}

/** `others` are the wearer's other meshes, in the garment's bind space. */
export function measureOutfit(garment: Surface, others: Surface[]): Outfit {
  const { positions: points, triangles } = garment.welded;
  const { body } = findBody(others);
  const trees = new Map(
    others.map((surface) => [surface, new TriangleTree({ positions: surface.welded.positions, indices: surface.welded.triangles })]),
  );
  try {
    const { height, waist } = measureFigure([garment, ...body]);
    const skin = nearestOn(body, trees, points);
    const outward = points.map((value, i) => (value - skin.points[i]) / (skin.distances[Math.floor(i / 3)] || 1));
    const fixed = standsInForBody(garment, others);
    const under = others.filter((layer) => {
      if (body.includes(layer)) return false;
      const hits = trees.get(layer)!.closestPoints(points, LAYER_REACH * height);
      const above = pointsUnder(hits, skin, (queries) => nearestOn(body, trees, queries).distances);
      if (!above) return true;
      const shown = isShown(layer.sources[0].mesh);
      for (const point of above)
        if (
          shown &&
          skin.distances[point] < COVER_REACH * height &&
          isStraightAbove(hits, points, outward, point, COVER_REACH * height)
        )
          fixed[point] = 1;
      return false;
    });
    const { distances } = nearestOn(
      under.filter(({ sources }) => isShown(sources[0].mesh)),
      trees,
      points,
      LAYER_REACH * height,
    );
    const gaps = skin.distances.map((gap, point) => Math.min(gap, distances[point]));
    const freedom = findFreedom({
      points,
      triangles,
      height,
      waist,
      gaps,
      outward,
      spansLimbs: spansLimbs(garment, skin.bones),
      fixed,
    });
    return { body, under, height, freedom, gaps: skin.distances, outward };
  } finally {
    for (const tree of trees.values()) tree.dispose();
  }
}

/** The height is the longest side of the box round the surfaces, which makes it an animal's length. */
function measureFigure(surfaces: Surface[]): { height: number; waist: number } {
  const { min, max } = boundsOf(
    surfaces.flatMap(({ bounds }) => [...bounds.min, ...bounds.max]),
  );
  return { height: Math.max(...max.map((value, k) => value - min[k])), waist: min[1] + WAIST * (max[1] - min[1]) };
}

function nearestOn(surfaces: Surface[], trees: Map<Surface, TriangleTree>, queries: Float32Array, reach = Infinity): Nearest {
  const nearest: Nearest = { distances: new Float32Array(queries.length / 3).fill(Infinity), points: queries.slice(), bones: [] };
  for (const surface of surfaces) {
    const { distances, points, triangles } = trees.get(surface)!.closestPoints(queries, reach);
    const bones = bonesByJoint(surface);
    distances.forEach((distance, i) => {
      if (distance >= nearest.distances[i]) return;
      nearest.distances[i] = distance;
      nearest.bones[i] = bones[surface.mainJoints[surface.welded.triangles[3 * triangles[i]]]];
      for (let k = 3 * i; k < 3 * i + 3; k++) nearest.points[k] = points[k];
    });
  }
  return nearest;
}

/** If a layer is mostly farther from the skin than the garment beside it, the garment's points that it lies over. */
function pointsUnder(hits: Hits, skin: Nearest, gapsOf: (queries: Float32Array) => Float32Array): number[] | undefined {
  const near = Array.from(hits.triangles.keys()).filter((point) => hits.triangles[point] >= 0);
  const layerGaps = gapsOf(pickPoints(hits.points, near));
  const covered = near.filter((point, i) => layerGaps[i] > skin.distances[point]);
  return 2 * covered.length > near.length ? covered : undefined;
}

function isStraightAbove(hits: Hits, points: Float32Array, outward: Float32Array, point: number, reach: number): boolean {
  let rise = 0;
  for (let i = 3 * point; i < 3 * point + 3; i++) rise += (hits.points[i] - points[i]) * outward[i];
  return hits.distances[point] < reach && rise > 0.7 * hits.distances[point];
}

/** Marks the edges whose ends are nearest to two limbs, neither of which carries the other. */
function spansLimbs({ welded: { triangles }, pointCount }: Surface, bones: (Bone | undefined)[]): Uint8Array {
  const spans = new Uint8Array(pointCount);
  for (let corner = 0; corner < triangles.length; corner++) {
    const one = bones[triangles[corner]];
    const other = bones[triangles[nextCorner(corner)]];
    if (!one || !other || one === other || isAncestor(one, other) || isAncestor(other, one)) continue;
    spans[triangles[corner]] = spans[triangles[nextCorner(corner)]] = 1;
  }
  return spans;
}

/**
 * A game outfit often has no body under it: its tunic is the torso. Marks the points on bones that only the garment
 * fleshes out and that carry other flesh. A skirt's or a cape's own bones carry none.
 */
function standsInForBody(garment: Surface, others: Surface[]): Uint8Array {
  const { fleshOf } = findBody([...others, garment]);
  const ownedBy = (surface: Surface): Bone[] =>
    mainBones(surface).flatMap(([bone]) => (fleshOf.get(identityOf(bone)) === surface ? bone : []));
  const fleshed = others.flatMap(ownedBy);
  const trunk = garment.sources[0].skeleton ? ownedBy(garment).filter((bone) => fleshed.some((other) => isAncestor(bone, other))) : [];
  const isTrunk = bonesByJoint(garment).map((bone) => Number(trunk.includes(bone!)));
  return new Uint8Array(garment.pointCount).map((_, point) => isTrunk[garment.mainJoints[point]]);
}
