// Of what a figure does not carry, tells cloth that hangs from what merely sticks out, and gives it its max distance.
import { shortestPaths } from "../mesh/geodesic.js";
import { areaNormal, pickPoints } from "../mesh/measure.js";
import type { Vec3 } from "../mesh/meshData.js";
import { compact, facesWhere } from "../mesh/pieces.js";
import { edgesOf, piecesOf, placesOf } from "../mesh/topology.js";
import { addScaled, cross, dot, dotWith, subtract, vec3At } from "../mesh/vec3.js";
import { windAlike } from "../mesh/winding.js";
import type { Work } from "../work.js";
import type { Carried } from "./carried.js";
import type { HangingPart, Looseness } from "./figureData.js";
import { ARM, FOOT } from "./limbs.js";
import type { Survey } from "./survey.js";

const { abs, max, min } = Math;

/**
 * In statures, the least that a part must reach past what carries it: a hem round both legs; a sleeve, or a flap at the hips;
 * and anything else. What is shorter is a cuff, a collar, a boot's top, a knee pad or a pair of shorts.
 */
const SHORTEST_HEM = 0.045;
const SHORTEST_FLAP = 0.07;
const SHORTEST_ELSEWHERE = 0.15;
/** The cuff of a sleeve is this share of its length. */
const CUFF = 0.2;
/** Cloth hangs if this share of it is loose, and it drops by this share of its length. */
const LOOSE_SHARE = 0.2;
const DROP_SHARE = 0.25;
/** A part has two walls if it has no free edge, or they face out and in so evenly that less than this share of its area is left over. */
const TWO_WALLED = 0.35;
/** Two walls are cloth if they are less than this share of its width apart. */
const THIN = 0.13;
/** A tunic that is closed underneath has its floor at least this many statures above its hem. */
const RECESS = 0.025;
/** Cloth is tucked in if this share of it lies close under something that does not hang. */
const TUCKED_SHARE = 0.6;
const MOST_RAYS = 64;
/** The max distance starts slowly over about this share of a part's length, then grows as fast as the distance. */
const EASE_IN = 0.4;
/** A part whose widest gap is g slacks may swing this many times g² slacks: a sleeve by about its gap, a skirt by several. */
const SWING_PER_GAP = 1.7;

export interface Hanging {
  parts: HangingPart[];
  /** Per point. */
  maxDistance: Float32Array;
  /** 1 for what is loose, but not cloth. */
  props: Uint8Array;
}

/** A connected stretch that is not carried, with the faces that touch it. */
interface Candidate {
  members: Uint32Array;
  faces: Uint32Array;
  length: number;
}

export function* findHanging(survey: Survey, held: Carried): Work<Hanging> {
  const {
    points,
    triangles,
    edges: { ends },
    neighbours,
    stature,
    gaps,
    slacks,
    pieceOfPoint,
  } = survey;
  const { carried, spansLegs } = held;
  const starts = new Float64Array(carried.length).fill(Infinity);
  for (let i = 0; i < ends.length; i++) if (carried[ends[i]] && !carried[ends[i ^ 1]]) starts[ends[i]] = 0;
  const { distances } = shortestPaths(points, neighbours, starts, (point) => !carried[point]);
  yield 0;
  const free = piecesOf(ends, carried.length, (a, b) => !carried[a] && !carried[b]);
  const faces = facesWhere(triangles, (a, b, c) => !(carried[a] && carried[b] && carried[c]));
  const partOfCorner = faces.map((_, corner) => {
    const first = corner - (corner % 3);
    return free.pieceOfPoint[faces[first + (!carried[faces[first]] ? 0 : !carried[faces[first + 1]] ? 1 : 2)]];
  });
  const [membersOf, cornersOf] = [placesOf(free.pieceOfPoint, free.count), placesOf(partOfCorner, free.count)];

  const hanging: Hanging = {
    parts: [],
    maxDistance: new Float32Array(carried.length),
    props: new Uint8Array(carried.length),
  };
  const loose: [Candidate, Looseness][] = [];
  const isLoose = new Uint8Array(carried.length);
  for (const part of new Set(partOfCorner)) {
    const members = membersOf.items.slice(membersOf.starts[part], membersOf.starts[part + 1]);
    const length = members.reduce((longest, point) => max(longest, distances[point]), 0);
    if (length < SHORTEST_HEM * stature || length === Infinity) continue;
    const own = cornersOf.items
      .subarray(cornersOf.starts[part], cornersOf.starts[part + 1])
      .map((corner) => faces[corner]);
    yield 0;
    const candidate = { members, faces: own, length };
    const why = loosenessOf(survey, held, candidate);
    if (!why) continue;
    yield 0;
    const isCloth = !isSolid(survey, held, candidate);
    for (const point of members) (isCloth ? isLoose : hanging.props)[point] = 1;
    if (isCloth) loose.push([candidate, why]);
  }
  for (const [{ members, length }, why] of loose) {
    if (isTuckedIn(survey, members, isLoose)) continue;
    hanging.parts.push({ points: members, piece: pieceOfPoint[members[0]], why, length });
    const limit = members.reduce((widest, point) => {
      const gap = max(gaps[point] / slacks[point], spansLegs[point] ? 2 : 1);
      return max(widest, gap < Infinity ? SWING_PER_GAP * gap * gap * slacks[point] : Infinity);
    }, 0);
    for (const point of members) {
      const grown = distances[point] ** 2 / (distances[point] + EASE_IN * length);
      hanging.maxDistance[point] = limit === Infinity ? grown : limit * Math.tanh(grown / limit);
    }
  }
  return hanging;
}

/** Undefined if the part is not loose enough, or not long enough, to be seen to swing. */
function loosenessOf(
  survey: Survey,
  { spansLegs }: Carried,
  { members, faces, length }: Candidate,
): Looseness | undefined {
  const { points, gaps, slacks, zones, stance, stature, depths, up } = survey;
  if (!stance) return "stands off the body";
  const normal = new Float64Array(3);
  let [total, spanning, standing, onArm, top, bottom] = [0, 0, 0, 0, Infinity, -Infinity];
  for (let corner = 0; corner < faces.length; corner++) {
    const [point, first] = [faces[corner], corner - (corner % 3)];
    const area = areaNormal(points, faces[first], faces[first + 1], faces[first + 2], normal);
    total += area;
    if (spansLegs[point]) spanning += area;
    else if (gaps[point] > slacks[point]) standing += area;
    if (zones[point] >= ARM && zones[point] < FOOT) onArm += area;
    top = min(top, depths[point]);
    bottom = max(bottom, depths[point]);
  }
  if (spanning + standing < LOOSE_SHARE * total) return undefined;
  if (spanning > standing) return "spans the legs";
  if (length < SHORTEST_FLAP * stature) return undefined;
  if (2 * onArm > total) {
    const isWide = members.some(
      (point) => depths[point] > bottom - CUFF * (bottom - top) && gaps[point] > slacks[point],
    );
    return isWide ? "is wide of its limb" : undefined;
  }
  const hipDepth = -dot(stance.hips, up);
  const isLong = bottom - top > SHORTEST_ELSEWHERE * stature;
  if (top > hipDepth && spanning === 0) return isLong ? "is wide of its limb" : undefined;
  return isLong || bottom > hipDepth - SHORTEST_FLAP * stature ? "stands off the body" : undefined;
}

/** Shirt tails inside trousers, and a skirt that is mostly under the skin. */
function isTuckedIn(
  { points, outward, slacks, tree, hidden, stature }: Survey,
  members: Uint32Array,
  isLoose: Uint8Array,
): boolean {
  const samples = members.filter((_, i) => i % Math.ceil(members.length / MOST_RAYS) === 0);
  const directions = pickPoints(outward, samples);
  const origins = pickPoints(points, samples).map((value, i) => value + 1e-4 * stature * directions[i]);
  const { triangles, distances } = tree.raycasts(origins, directions);
  const covered = samples.filter((point, i) => {
    const corners = tree.triangles.subarray(3 * triangles[i], 3 * triangles[i] + 3);
    return distances[i] < slacks[point] && corners.every((corner) => !isLoose[corner] && !hidden[corner]);
  });
  return covered.length > TUCKED_SHARE * samples.length;
}

/** A pack, a tail, a wing, a shield, or the underside of a belly. */
function isSolid(survey: Survey, { carried, spansLegs }: Carried, { members, faces, length }: Candidate): boolean {
  const { points, outward, depths, stance, up, body, gaps, limbOfPoint, zones, influences, stature } = survey;
  if (body.length === 0) return false;
  const { used, indices } = compact(points, faces);
  const anchors = used.filter((point) => carried[point]);
  const deepest = members.reduce((most, point) => max(most, depths[point]), -Infinity);
  const isSleeve = members.some((point) => zones[point] >= ARM && zones[point] < FOOT);
  const drop = deepest - anchors.reduce((sum, point) => sum + depths[point] / anchors.length, 0);
  if (!isSleeve && drop < max(DROP_SHARE * length, 0.5 * SHORTEST_FLAP * stature)) return true;

  const wound = windAlike(indices, used.length).map((i) => used[i]);
  const centre = anchors.reduce<Vec3>(
    (sum, point) => addScaled(sum, vec3At(points, point), 1 / anchors.length),
    [0, 0, 0],
  );
  const normal = new Float64Array(3);
  const spokeTo = (point: number): Vec3 => subtract(vec3At(points, point), stance!.hips);
  let [area, facing, volume, floor] = [0, 0, 0, -Infinity];
  for (let corner = 0; corner < wound.length; corner += 3) {
    const a = wound[corner],
      b = wound[corner + 1],
      c = wound[corner + 2];
    const size = areaNormal(points, a, b, c, normal) / 2;
    const half: Vec3 = [normal[0] / 2, normal[1] / 2, normal[2] / 2];
    const out = (dotWith(outward, a, half) + dotWith(outward, b, half) + dotWith(outward, c, half)) / 3;
    area += size;
    facing += out;
    volume += (dotWith(points, a, half) - dot(centre, half)) / 3;
    if (stance) floor = max(floor, depthUnder(stance.hips, up, spokeTo(a), spokeTo(b), spokeTo(c)));
  }

  const boneOf = (point: number): number =>
    influences.weights[influences.starts[point]] > 0.99 ? influences.joints[influences.starts[point]] : NaN;
  const isRigid = used.every((point) => boneOf(point) === boneOf(used[0]));
  if (floor > -Infinity) {
    // A belly is closed underneath, and so are shorts. So is many a tunic, but that has a hem below its floor, or is long.
    const below = members.filter((point) => depths[point] > floor + 0.5 * RECESS * stature);
    const isTwoLegs = 2 * below.filter((point) => spansLegs[point]).length < below.length;
    const isLong = deepest > 0.5 * stance!.legLength - dot(stance!.hips, up);
    return !isLong && (isRigid || deepest - floor < (isTwoLegs ? SHORTEST_ELSEWHERE : RECESS) * stature);
  }
  const isAdrift = anchors.every((point) => gaps[point] > 1.5 * body[limbOfPoint[point]].meanRadius);
  const isAcrossLegs = members.some((point) => spansLegs[point]);
  // Armour follows one limb's bone. A cape or a skirt may follow one bone too, but that is the trunk's.
  const isArmour =
    isRigid && body.some(({ kind, bone }) => (kind === "arm" || kind === "leg") && bone === boneOf(used[0]));
  const isPlate =
    isRigid &&
    stance !== undefined &&
    !isAcrossLegs &&
    (length < SHORTEST_ELSEWHERE * stature || area < length * stance.hipWidth);
  if (isAdrift || isArmour || isPlate || area < (SHORTEST_FLAP * stature) ** 2) return true;
  const { ends, sides } = edgesOf(indices, used.length);
  const isOpen = ends.some((end, i) => sides[i | 1] < 0 && !carried[used[end]]);
  if (isOpen && abs(facing) > TWO_WALLED * area) return false;
  // A shield or a blade is as thin as cloth, but follows one bone, and does not hang behind both legs.
  const [thickness, width] = [(2 * abs(volume)) / area, area / (2 * length)];
  return thickness > THIN * width || (isRigid && stance !== undefined && !(isAcrossLegs && width > stance.hipWidth));
}

/** The depth at which the plumb line from a point meets a triangle, whose corners are given from there; -Infinity if it does not. */
function depthUnder(point: Vec3, up: Vec3, a: Vec3, b: Vec3, c: Vec3): number {
  const u = dot(cross(b, c), up),
    v = dot(cross(c, a), up),
    w = dot(cross(a, b), up);
  const total = u + v + w;
  const drop = -(u * dot(a, up) + v * dot(b, up) + w * dot(c, up)) / total;
  return drop > 0 && min(u / total, v / total, w / total) > -1e-3 ? drop - dot(point, up) : -Infinity;
}
