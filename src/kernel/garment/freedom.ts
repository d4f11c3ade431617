// Works out which part of a garment is carried by its wearer, and how far the rest may swing.
//
// The garment is cut into rings at even distances from its top. A ring that goes round the body and fits it all the
// way (a waistband, a bodice, a cuff) carries what is above it. Below the last such ring the garment hangs.
// Lengths are shares of the wearer's height, so the same garment at any scale gives the same answer.
import { shortestPaths } from "../mesh/geodesic.js";
import { distanceBetween } from "../mesh/measure.js";
import { DisjointSets, type Edges, edgesOf, type Lists, neighboursOf, nextCorner, piecesOf } from "../mesh/topology.js";

const { abs, floor, hypot, max, min } = Math;

/** A ring fits if it is nowhere farther than this from the body: 4.4 cm on a figure of 1.7 m. */
const FIT_GAP = 0.026;
/** Above the waist a garment has nowhere to swing, and may be this much looser. */
const BODICE_GAP = 0.052;
const RING_SPACING = 0.0125;
/** A ring goes round the body if its outward directions nearly cancel. Half a circle leaves 0.64. */
const MAX_RING_RESULTANT = 0.4;
/** The top of a piece is looked for this far below its highest point. */
const TOP_DEPTH = 0.1;
/** Cloth lies on the body where the way out is at least this much upward. */
const RESTING_SLOPE = 0.5;
/** What reaches less far than this past the carried part is its edge, such as the end of a sleeve. */
const SHORTEST_HANG = 0.05;
/** Freedom starts slowly over about this share of a hanging part's length, then grows as fast as the distance. */
const EASE_IN = 0.4;
/** A part whose widest gap is g may swing g² / this: a baggy sleeve by about its gap, a skirt by several times its own. */
const SNUG_GAP = 0.015;

/** How a garment sits on its wearer in the bind pose, per welded point. Y is up. */
export interface Fit {
  points: Float32Array;
  triangles: Uint32Array;
  /** The wearer's height. */
  height: number;
  /** The y of its waist. */
  waist: number;
  /** Distance to the body; Infinity if there is none. */
  gaps: Float32Array;
  /** Unit direction away from the body; zero if there is none. */
  outward: Float32Array;
  /** 1 where the garment spans two limbs, as a skirt does the legs: it hangs there however narrow it is. */
  spansLimbs: Uint8Array;
  /** 1 where it must follow the skinning whatever its shape, as under another garment. */
  fixed: Uint8Array;
}

/** How far each point may leave its skinned position. 0 follows the skinning. */
export function findFreedom(fit: Fit): Float32Array {
  const { points, triangles, height, gaps, fixed } = fit;
  const count = gaps.length;
  const edges = edgesOf(triangles, count);
  const neighbours = neighboursOf(edges.ends, count);
  const drops = dropsBelowTop(fit, edges, neighbours);
  const { distances: depths, order } = shortestPaths(points, neighbours, drops);

  const carried = Uint8Array.from(drops, (drop) => Number(drop < Infinity));
  growOverShoulders(fit, neighbours, carried);
  const atFittingRing = findFittingRings(fit, edges, depths);
  for (const point of order.reverse()) {
    if (!atFittingRing[point]) continue;
    carried[point] = 1;
    for (const next of around(neighbours, point)) if (depths[next] < depths[point]) atFittingRing[next] = 1;
  }
  fixed.forEach((isFixed, point) => (carried[point] |= isFixed));

  const { distances } = shortestPaths(
    points,
    neighbours,
    Float64Array.from(carried, (isCarried) => (isCarried ? 0 : Infinity)),
  );
  const { partOfPoint, widest, longest } = measureHangingParts(fit, edges, carried, distances);
  return Float32Array.from(distances, (distance, point) => {
    const part = partOfPoint[point];
    if (longest[part] < SHORTEST_HANG * height) return 0;
    const grown = (distance * distance) / (distance + EASE_IN * longest[part]);
    const limit = max(widest[part], FIT_GAP * height) ** 2 / (SNUG_GAP * height);
    return limit === Infinity ? grown : limit * Math.tanh(grown / limit);
  });
}

const around = ({ starts, items }: Lists, point: number): Uint32Array => items.subarray(starts[point], starts[point + 1]);

/** For the points along the top of each piece (a neckline, shoulders, a waistband), the drop from its highest point. */
function dropsBelowTop({ points, height }: Fit, edges: Edges, neighbours: Lists): Float64Array {
  const { count, pieceOfPoint } = piecesOf(edges.ends, points.length / 3);
  const y = (point: number): number => points[3 * point + 1];
  const highest = new Float64Array(count).fill(-Infinity);
  const lowest = new Float64Array(count).fill(Infinity);
  pieceOfPoint.forEach((piece, point) => {
    highest[piece] = max(highest[piece], y(point));
    lowest[piece] = min(lowest[piece], y(point));
  });
  return Float64Array.from(pieceOfPoint, (piece, point) => {
    const drop = highest[piece] - y(point);
    if (drop > min(TOP_DEPTH * height, (highest[piece] - lowest[piece]) / 4)) return Infinity;
    return around(neighbours, point).some((next) => y(next) - y(point) > 0.5 * distanceBetween(points, point, next))
      ? Infinity
      : drop;
  });
}

/** Adds what lies on the body and joins the top. A hem that lies on a foot does not. */
function growOverShoulders({ gaps, outward, height }: Fit, neighbours: Lists, carried: Uint8Array): void {
  const queue = Array.from(carried.keys()).filter((point) => carried[point]);
  for (const point of queue) {
    for (const next of around(neighbours, point)) {
      if (carried[next] || gaps[next] > FIT_GAP * height || outward[3 * next + 1] < RESTING_SLOPE) continue;
      carried[next] = 1;
      queue.push(next);
    }
  }
}

/** Marks the points just above each ring that fits. */
function findFittingRings(
  { triangles, height, gaps, outward, spansLimbs, points, waist }: Fit,
  edges: Edges,
  depths: Float64Array,
): Uint8Array {
  const { ends, edgeOfSide } = edges;
  const spacing = RING_SPACING * height;
  const levelOf = (point: number): number => floor(depths[point] / spacing);
  // A node is an edge's crossing of a level. Edge e has the nodes firstNode[e] up to firstNode[e + 1].
  const firstLevel = (edge: number): number => min(levelOf(ends[2 * edge]), levelOf(ends[2 * edge + 1])) + 1;
  const firstNode = new Uint32Array(edges.count + 1);
  for (let edge = 0; edge < edges.count; edge++) {
    firstNode[edge + 1] = firstNode[edge] + abs(levelOf(ends[2 * edge]) - levelOf(ends[2 * edge + 1]));
  }
  const nodeAt = (edge: number, level: number): number => {
    const node = firstNode[edge] + level - firstLevel(edge);
    return node >= firstNode[edge] && node < firstNode[edge + 1] ? node : -1;
  };
  const nodeCount = firstNode[edges.count];
  const rings = new DisjointSets(nodeCount);
  for (let side = 0; side < triangles.length; side++) {
    const edge = edgeOfSide[side];
    const next = edgeOfSide[nextCorner(side)];
    for (let node = firstNode[edge]; node < firstNode[edge + 1]; node++) {
      const other = nodeAt(next, firstLevel(edge) + node - firstNode[edge]);
      if (other >= 0) rings.join(node, other);
    }
  }

  const loose = new Uint8Array(nodeCount);
  const weights = new Float64Array(nodeCount);
  const resultants = new Float64Array(3 * nodeCount);
  const forEachNode = (visit: (ring: number, upper: number, lower: number, share: number) => void): void => {
    for (let edge = 0; edge < edges.count; edge++) {
      const flip = Number(depths[ends[2 * edge]] > depths[ends[2 * edge + 1]]);
      const upper = ends[2 * edge + flip];
      const lower = ends[2 * edge + 1 - flip];
      for (let node = firstNode[edge]; node < firstNode[edge + 1]; node++) {
        const depth = (firstLevel(edge) + node - firstNode[edge]) * spacing;
        visit(rings.find(node), upper, lower, (depth - depths[upper]) / (depths[lower] - depths[upper]));
      }
    }
  };
  forEachNode((ring, upper, lower, share) => {
    const widest = (points[3 * lower + 1] > waist ? BODICE_GAP : FIT_GAP) * height;
    if (!(gaps[upper] + share * (gaps[lower] - gaps[upper]) <= widest) || spansLimbs[upper]) loose[ring] = 1;
    const weight = distanceBetween(points, upper, lower);
    weights[ring] += weight;
    for (let k = 0; k < 3; k++) resultants[3 * ring + k] += weight * outward[3 * upper + k];
  });
  const marked = new Uint8Array(gaps.length);
  forEachNode((ring, upper) => {
    const resultant = hypot(resultants[3 * ring], resultants[3 * ring + 1], resultants[3 * ring + 2]);
    if (!loose[ring] && resultant < MAX_RING_RESULTANT * weights[ring]) marked[upper] = 1;
  });
  return marked;
}

interface HangingParts {
  partOfPoint: Uint32Array;
  /** Per part: its widest gap to the body, and its greatest distance from what carries it. */
  widest: Float32Array;
  longest: Float32Array;
}

function measureHangingParts(
  { gaps, spansLimbs, height }: Fit,
  { ends }: Edges,
  carried: Uint8Array,
  distances: Float64Array,
): HangingParts {
  const hanging = ends.filter((_, i) => !carried[ends[i]] && !carried[ends[i ^ 1]]);
  const { count, pieceOfPoint } = piecesOf(hanging, gaps.length);
  const widest = new Float32Array(count);
  const longest = new Float32Array(count);
  pieceOfPoint.forEach((part, point) => {
    widest[part] = max(widest[part], gaps[point], spansLimbs[point] * 2 * FIT_GAP * height);
    longest[part] = max(longest[part], distances[point]);
  });
  return { partOfPoint: pieceOfPoint, widest, longest };
}
