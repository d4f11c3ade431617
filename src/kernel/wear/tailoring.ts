// How a garment is put together: what is sewn to what, what lies on what, and where it spans the legs.
import { shortestPaths } from "../mesh/geodesic.js";
import { areaNormal, boundsOf, distanceBetween } from "../mesh/measure.js";
import { type Edges, edgesOf, type Lists, neighboursOf, piecesOf, placesOf } from "../mesh/topology.js";
import { TriangleTree } from "../spatial/triangleTree.js";
import { regionsOf } from "./bodySurface.js";
import { findCaps } from "./caps.js";
import { type Coordinates, CROTCH } from "./chains.js";
import { armShareOf, LEG, type Placed, sideOf, smoothstep } from "./stick.js";

const { abs, hypot, min } = Math;

/** Layers of one garment that are within this distance of each other move as one. */
const THICKEST = 0.03;
/** A separate piece up to this size is a button or a buckle, unless it goes round a limb. */
const LARGEST_TRIM = 0.11;
/** A fifth of a trouser leg faces the other leg. Anything with less than this share is no trousers. */
const INSEAM = 0.07;
/** How far apart a sleeve and the trunk count as being, and a leg and the middle. */
const ARM_APART = 0.12;
const LEG_APART = 0.08;

export interface Tailoring {
  /** The faces that are not caps, and 1 for each of their points. */
  cloth: Uint32Array;
  isCloth: Uint8Array;
  edges: Edges;
  /** Along the edges. */
  neighbours: Lists;
  /** Pairs of points: the edges, and each point with the layer that it lies on. */
  links: Uint32Array;
  regions: Uint8Array;
  /** Per point: 1 if more of the garment lies between it and the body. */
  isOuter: Uint8Array;
  /** Per point: 1 or -1 on one leg, passing through 0 where the cloth spans from one to the other. */
  sides: Float32Array;
  /** Per point: 1 if its piece of the garment goes round both legs together, if it reaches them. */
  isSkirt: Uint8Array;
  /** Two coordinates per point, which tell the limbs apart. */
  limbs: Float32Array;
  /** The points of each rigid piece. */
  trim: Uint32Array[];
}

/** How much of a point at height `y` follows the legs, and not the trunk. */
export const legShareAt = (y: number, knee: number): number => smoothstep(0, 2 * CROTCH * knee, y);

export function readTailoring(garment: Placed, coordinates: Coordinates): Tailoring {
  const { outward } = coordinates;
  const { points, triangles, shares, stick } = garment;
  const count = points.length / 3;
  const edges = edgesOf(triangles, count);
  const regions = regionsOf(garment);
  const tree = new TriangleTree({ positions: points, indices: triangles });
  const [{ pairs, isOuter }, isCap] = [findLayers(garment, outward, regions, tree), findCaps(garment, edges, tree)];
  tree.dispose();
  const cloth = triangles.filter((_, corner) => !isCap[(corner / 3) | 0]);
  const isCloth = new Uint8Array(count);
  for (const point of cloth) isCloth[point] = 1;
  const links = new Uint32Array(edges.ends.length + pairs.length);
  links.set(edges.ends);
  links.set(pairs, edges.ends.length);
  const isSkirt = findSkirts(garment, coordinates, links);
  const sides = findSides(garment, links, isSkirt);
  const limbs = new Float32Array(2 * count);
  for (let point = 0; point < count; point++) {
    limbs[2 * point] = ARM_APART * (armShareOf(shares, point, 0) - armShareOf(shares, point, 1));
    limbs[2 * point + 1] = LEG_APART * sides[point] * legShareAt(points[3 * point + 1], stick.legs[0][1][1]);
  }
  const neighbours = neighboursOf(edges.ends, count);
  return {
    cloth,
    isCloth,
    edges,
    neighbours,
    links,
    regions,
    isOuter,
    isSkirt,
    sides,
    limbs,
    trim: findTrim(points, edges, outward),
  };
}

function findLayers(
  { points, triangles }: Placed,
  outward: Float32Array,
  regions: Uint8Array,
  tree: TriangleTree,
): { pairs: number[]; isOuter: Uint8Array } {
  const hits = tree.raycasts(
    points.map((value, i) => value - 5e-4 * outward[i]),
    outward.map((value) => -value),
    THICKEST,
  );
  const [pairs, isOuter] = [[] as number[], new Uint8Array(regions.length)];
  hits.triangles.forEach((triangle, point) => {
    for (let k = 0; triangle >= 0 && k < 3; k++) {
      const under = triangles[3 * triangle + k];
      if (hits.barycentrics[3 * point + k] < 0.3 || regions[under] !== regions[point] || under === point) continue;
      pairs.push(point, under);
      isOuter[point] = 1;
    }
  });
  return { pairs, isOuter };
}

/** By the distance along the cloth from where it crosses the middle. Trousers cross only at the seat, and a skirt all the way down. */
function findSides(garment: Placed, links: Uint32Array, isSkirt: Uint8Array): Float32Array {
  const { points, stick } = garment;
  const sides = new Float32Array(points.length / 3).map((_, point) => 1 - 2 * sideOf(garment, point));
  const starts = new Float64Array(sides.length).fill(Infinity);
  for (let end = 0; end < links.length; end++) {
    const [a, b] = [links[end], links[end ^ 1]];
    if (sides[a] !== sides[b]) starts[a] = min(starts[a], abs(points[3 * a]), distanceBetween(points, a, b));
  }
  const width = 1.25 * Math.max(stick.legs[0][0][0], stick.legs[0][1][0]);
  const { distances } = shortestPaths(points, neighboursOf(links, sides.length), starts);
  return sides.map((side, point) => {
    // A full skirt shares a stride among a quarter of its hem on each side.
    const over = Math.max(width, isSkirt[point] * 1.5 * hypot(points[3 * point], points[3 * point + 2]));
    return side * (2 * smoothstep(-over, over, distances[point]) - 1);
  });
}

/** Trousers have cloth between the legs, and a skirt or a coat has none. A small piece goes with the garment as a whole. */
function findSkirts({ points, triangles }: Placed, { parts, outward }: Coordinates, links: Uint32Array): Uint8Array {
  const { count, pieceOfPoint } = piecesOf(links, parts.length);
  const [onLegs, between] = [new Float64Array(count + 1), new Float64Array(count + 1)];
  const normal = new Float64Array(3);
  for (let t = 0; t < triangles.length; t += 3) {
    const point = triangles[t];
    if (parts[point] < LEG) continue;
    const area = areaNormal(points, point, triangles[t + 1], triangles[t + 2], normal);
    const isInseam = outward[3 * point] * (parts[point] === LEG ? -1 : 1) > 0.8 && abs(normal[0]) > 0.7 * area;
    for (const piece of [pieceOfPoint[point], count]) {
      onLegs[piece] += area;
      if (isInseam) between[piece] += area;
    }
  }
  return Uint8Array.from(pieceOfPoint, (own) => {
    const piece = onLegs[own] > 0.15 * onLegs[count] ? own : count;
    return Number(between[piece] <= INSEAM * onLegs[piece]);
  });
}

function findTrim(points: Float32Array, { ends }: Edges, outward: Float32Array): Uint32Array[] {
  const { count, pieceOfPoint } = piecesOf(ends, points.length / 3);
  const { starts, items } = placesOf(pieceOfPoint, count);
  return Array.from({ length: count }, (_, piece) => items.subarray(starts[piece], starts[piece + 1])).filter((own) => {
    if (own.length < 3 || boundsOf(points, own).diagonal > LARGEST_TRIM) return false;
    return hypot(...[0, 1, 2].map((k) => own.reduce((sum, point) => sum + outward[3 * point + k], 0))) > own.length / 2;
  });
}
