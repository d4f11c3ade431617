// Works out what a figure carries, as against what may hang from it.
//
// The surface is cut into rings at even depths. A ring that goes round one limb and fits it (a waistband, a cuff, the
// skin itself) carries all that is above it. So do hands and feet, and the top of each piece carries itself.
import { distanceBetween } from "../mesh/measure.js";
import { DisjointSets, type Lists, nextCorner, piecesOf } from "../mesh/topology.js";
import { dot, dotWith } from "../mesh/vec3.js";
import type { Work } from "../work.js";
import type { BodyLimb } from "./body.js";
import { ARM, FOOT, HAND, HEAD } from "./limbs.js";
import type { Survey } from "./survey.js";

const { abs, floor, max, min, sqrt } = Math;

/** Rings in the figure's stature. */
const RINGS = 80;
/** A ring goes round a limb if its outward directions nearly cancel. Half a circle leaves 0.64. */
const ROUND = 0.4;
/** A ring spans the legs if it reaches at least this share as far to one side as to the other. */
const EVEN = 0.33;
/** The top of a piece is looked for in this share of its length, and this share of the stature at most. */
const TOP_OF_PIECE = 0.25;
const TOP_OF_STATURE = 0.1;
/** Cloth lies on the body where the way out is at least this much upward. */
const RESTING_SLOPE = 0.5;

/** Cloth within this distance of a limb lies on it: about 4.5 cm from a person's leg or trunk. */
export function slackOf({ kind, reach, meanRadius }: BodyLimb): number {
  if (kind === "other") return 0.35 * meanRadius;
  return reach * (kind === "leg" || kind === "foot" ? 0.055 : 0.1);
}

/** A ring within this distance of a limb fits it. A sleeve, a trouser leg or a bodice has nowhere to swing, and may be looser. */
function easeOf(limb: BodyLimb, isPelvis: boolean): number {
  if (limb.kind === "other" || isPelvis) return slackOf(limb);
  return max((limb.kind === "trunk" ? 0.19 : 0.1) * limb.reach, 0.6 * limb.meanRadius);
}

export interface Carried {
  /** Per point. */
  carried: Uint8Array;
  /** 1 for the head, hands and feet. */
  extremity: Uint8Array;
  /** 1 on a ring that goes from one leg to the other. */
  spansLegs: Uint8Array;
  /** 1 on a ring that fits. */
  fits: Uint8Array;
}

export function* findCarried(survey: Survey): Work<Carried> {
  const { neighbours, depths, zones, isBody } = survey;
  const { fits, spansLegs } = yield* findRings(survey);
  yield 0;
  const extremity = findExtremities(survey, fits);
  const carried = new Uint8Array(depths.length);
  for (let point = 0; point < carried.length; point++) carried[point] = fits[point] | extremity[point] | isBody[point];
  spread(carried, neighbours, (from, to) => depths[to] < depths[from] && zones[from] !== HEAD);
  yield 0;
  addTops(survey, carried);
  return { carried, extremity, spansLegs, fits };
}

function* findRings(survey: Survey): Work<Pick<Carried, "fits" | "spansLegs">> {
  const { points, triangles, edges, depths, stature, stance, body, gaps, outward, limbOfPoint, zones, up } = survey;
  const { ends, edgeOfSide } = edges;
  const spacing = stature / RINGS;
  const levels = new Int32Array(depths.length);
  for (let point = 0; point < levels.length; point++) levels[point] = floor(depths[point] / spacing);
  // A node is an edge's crossing of a level. Edge e has the nodes from firstNode[e], the first at firstLevel[e].
  const [firstNode, firstLevel] = [new Uint32Array(edges.count + 1), new Int32Array(edges.count)];
  for (let edge = 0; edge < edges.count; edge++) {
    const a = ends[2 * edge],
      b = ends[2 * edge + 1];
    firstLevel[edge] = min(levels[a], levels[b]) + 1;
    firstNode[edge + 1] = firstNode[edge] + (zones[a] === HEAD || zones[b] === HEAD ? 0 : abs(levels[a] - levels[b]));
  }
  const count = firstNode[edges.count];
  const [places, directions] = [new Float32Array(3 * count), new Float32Array(3 * count)];
  const [uppers, lowers, tightness] = [new Uint32Array(count), new Uint32Array(count), new Float32Array(count)];
  const pelvis = body.findIndex(({ kind }) => kind === "trunk");
  const eases = body.map((limb, i) => easeOf(limb, i === pelvis));
  for (let edge = 0; edge < edges.count; edge++) {
    const flip = Number(depths[ends[2 * edge]] > depths[ends[2 * edge + 1]]);
    const upper = ends[2 * edge + flip],
      lower = ends[2 * edge + 1 - flip];
    for (let node = firstNode[edge]; node < firstNode[edge + 1]; node++) {
      const share =
        ((firstLevel[edge] + node - firstNode[edge]) * spacing - depths[upper]) / (depths[lower] - depths[upper]);
      for (let k = 0; k < 3; k++) {
        places[3 * node + k] = points[3 * upper + k] + share * (points[3 * lower + k] - points[3 * upper + k]);
        directions[3 * node + k] = outward[3 * upper + k] + share * (outward[3 * lower + k] - outward[3 * upper + k]);
      }
      uppers[node] = upper;
      lowers[node] = lower;
      tightness[node] =
        ((1 - share) * gaps[upper]) / eases[limbOfPoint[upper]] + (share * gaps[lower]) / eases[limbOfPoint[lower]];
    }
  }
  yield 0;

  const rings = new DisjointSets(count);
  const lengths = new Float32Array(count);
  for (let side = 0; side < triangles.length; side++) {
    const edge = edgeOfSide[side],
      next = edgeOfSide[nextCorner(side)];
    for (let node = firstNode[edge]; node < firstNode[edge + 1]; node++) {
      const other = firstNode[next] + firstLevel[edge] + node - firstNode[edge] - firstLevel[next];
      if (other < firstNode[next] || other >= firstNode[next + 1]) continue;
      rings.join(node, other);
      const length = distanceBetween(places, node, other);
      lengths[node] += length;
      lengths[other] += length;
    }
  }
  yield 0;

  const [totals, resultants, loose] = [new Float32Array(count), new Float32Array(3 * count), new Uint8Array(count)];
  const [leftmost, rightmost] = [new Float32Array(count), new Float32Array(count)];
  const [hipHeight, middle] = stance ? [dot(stance.hips, up), dot(stance.hips, stance.left)] : [-Infinity, 0];
  for (let node = 0; node < count; node++) {
    const ring = rings.find(node);
    const x = directions[3 * node],
      y = directions[3 * node + 1],
      z = directions[3 * node + 2];
    totals[ring] += lengths[node] * sqrt(x * x + y * y + z * z);
    for (let k = 0; k < 3; k++) resultants[3 * ring + k] += lengths[node] * directions[3 * node + k];
    if (!(tightness[node] <= 1)) loose[ring] = 1;
    if (dotWith(places, node, up) > hipHeight || (zones[lowers[node]] >= ARM && zones[lowers[node]] < FOOT)) continue;
    const across = dotWith(places, node, stance!.left) - middle;
    leftmost[ring] = max(leftmost[ring], across);
    rightmost[ring] = max(rightmost[ring], -across);
  }
  const [fits, spansLegs] = [new Uint8Array(depths.length), new Uint8Array(depths.length)];
  for (let node = 0; node < count; node++) {
    const ring = rings.find(node);
    const x = resultants[3 * ring],
      y = resultants[3 * ring + 1],
      z = resultants[3 * ring + 2];
    if (min(leftmost[ring], rightmost[ring]) > EVEN * max(leftmost[ring], rightmost[ring])) spansLegs[lowers[node]] = 1;
    else if (!loose[ring] && sqrt(x * x + y * y + z * z) < ROUND * totals[ring]) fits[uppers[node]] = 1;
  }
  return { fits, spansLegs };
}

/**
 * Weights alone do not make a hand or a foot: the hem of a robe follows the feet, and a wide sleeve the hand. But those
 * come from elsewhere, stand off the limb, and have no ring that fits. A shoe or a glove is solid to its top.
 */
function findExtremities(survey: Survey, fits: Uint8Array): Uint8Array {
  const {
    zones,
    edges: { ends },
    gaps,
    slacks,
    limbOfPoint,
    body,
    pieceOfPoint,
    pieceCount,
    depths,
    stance,
    up,
  } = survey;
  const { count, pieceOfPoint: patchOfPoint } = piecesOf(
    ends,
    zones.length,
    (a, b) => zones[a] >= HAND && zones[a] === zones[b],
  );
  const [isJoined, isFitted, nearness] = [new Uint8Array(count), new Uint8Array(count), new Int32Array(count)];
  for (let i = 0; i < ends.length; i++) if (zones[ends[i]] !== zones[ends[i ^ 1]]) isJoined[patchOfPoint[ends[i]]] = 1;
  const [sizes, onHead, onTip, elsewhere] = [0, 1, 2, 3].map(() => new Uint32Array(pieceCount));
  const thighDepth = stance ? 0.25 * stance.legLength - dot(stance.hips, up) : Infinity;
  for (let point = 0; point < zones.length; point++) {
    const zone = zones[point],
      piece = pieceOfPoint[point];
    isFitted[patchOfPoint[point]] |= fits[point];
    nearness[patchOfPoint[point]] += gaps[point] < 0.5 * slacks[point] ? 1 : -1;
    sizes[piece]++;
    if (zone === HEAD) onHead[piece]++;
    else if (zone >= HAND) onTip[piece]++;
    else if (zone >= ARM ? body[limbOfPoint[point]].kind === "trunk" : depths[point] < thighDepth) elsewhere[piece]++;
  }
  return zones.map((zone, point) => {
    const [piece, patch] = [pieceOfPoint[point], patchOfPoint[point]];
    if (zone === HEAD || (zone >= HAND && (!isJoined[patch] || isFitted[patch] || nearness[patch] > 0))) return 1;
    return Number(
      onTip[piece] > 0 ? elsewhere[piece] === 0 && 3 * onTip[piece] > sizes[piece] : 2 * onHead[piece] > sizes[piece],
    );
  });
}

/** Adds the top of each piece (a neckline, a waistband), and what joins it and lies on the body, as on the shoulders. */
function addTops(survey: Survey, carried: Uint8Array): void {
  const {
    points,
    depths,
    pieceOfPoint,
    pieceCount,
    neighbours: { starts, items },
    stature,
    gaps,
    outward,
    up,
    slacks,
  } = survey;
  const [highest, lowest] = [new Float32Array(pieceCount).fill(Infinity), new Float32Array(pieceCount).fill(-Infinity)];
  for (let point = 0; point < depths.length; point++) {
    highest[pieceOfPoint[point]] = min(highest[pieceOfPoint[point]], depths[point]);
    lowest[pieceOfPoint[point]] = max(lowest[pieceOfPoint[point]], depths[point]);
  }
  for (let point = 0; point < depths.length; point++) {
    const piece = pieceOfPoint[point];
    const band = min(TOP_OF_STATURE * stature, TOP_OF_PIECE * (lowest[piece] - highest[piece]));
    let isTop = !carried[point] && depths[point] - highest[piece] <= band;
    for (let i = starts[point]; isTop && i < starts[point + 1]; i++) {
      isTop = depths[point] - depths[items[i]] <= 0.5 * distanceBetween(points, point, items[i]);
    }
    if (isTop) carried[point] = 1;
  }
  spread(carried, survey.neighbours, (_, to) => gaps[to] <= slacks[to] && dotWith(outward, to, up) >= RESTING_SLOPE);
}

/** Marks all that can be reached from a marked point, by steps that `passes` allows. */
function spread(marked: Uint8Array, { starts, items }: Lists, passes: (from: number, to: number) => boolean): void {
  const queue = new Uint32Array(marked.length);
  let count = 0;
  for (let point = 0; point < marked.length; point++) if (marked[point]) queue[count++] = point;
  for (let at = 0; at < count; at++) {
    for (let i = starts[queue[at]]; i < starts[queue[at] + 1]; i++) {
      if (marked[items[i]] || !passes(queue[at], items[i])) continue;
      marked[items[i]] = 1;
      queue[count++] = items[i];
    }
  }
}
