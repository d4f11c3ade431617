// Finds, in one pose, how far the points of one layer (the mover) must go to clear another (the obstacle).
// Rays from the mover find its points that are through; rays from the obstacle find its faces that bulge between them.
import { CLEAR_SHARE, FACING_COSINE } from "../../clippingLayout";
import { floatAt, intAt, item, pointAt, setFloat } from "../memory";
import { findClosest } from "../spatial/closest";
import { hit, hitPoint } from "../spatial/traversal";
import { Tree } from "../spatial/tree";
import { add, addScaled, dot, least, length, most, normalize, scale, sub } from "../vector";
import { MAX_SHEETS, nextHit, STEP_PAST } from "./cast";
import { Layer, Sample } from "./layer";

/** Surfaces at a wider angle than this are not one over the other: they merely meet, as a hem's edge does the skin. */
const LEAST_COSINE: f32 = 0.5;
/** A push that would get less than this share of the way is not begun: it would dent the mesh and hide nothing. */
const WORTHWHILE: f32 = 0.5;
/** No corner of a face goes further than this many times the need: under a narrow strap, one corner alone would make a pit. */
const MOST_LEVERAGE: f32 = 1.1;


@unmanaged class Probe {
  mover: Layer;
  moverTree: Tree;
  obstacle: Layer;
  obstacleTree: Tree;
  /** 1 if the mover goes inward, and -1 if outward. */
  way: f32;
  clearance: f32;
  /** Sheets this close are the walls of one garment. */
  wall: f32;
  /** Up to this depth, a crossing is undone even where it cannot be seen. At rest that takes in a garment's lining. */
  hidden: f32;
  reach: f32;
  /** Whether limbs may be pressed together, as they are not at rest. */
  moving: bool;
  /** Per point of the mover: places further from it than this at rest are other parts of the figure, that merely bump into it. */
  slides: usize;
  /** Per point of the mover: how readily it moves (0 is not looked at), and how far it may. */
  mobility: usize;
  room: usize;
  /** Per point of the obstacle: 0 if it is not in the way. */
  solid: usize;
  /** Results per point of the mover: how far it must move, and how far it is through (negative if only too near). */
  needs: usize;
  through: usize;
}

const PROBE = memory.data(offsetof<Probe>(), 16);

export function layerProbe(
  mover: Layer,
  moverTree: Tree,
  obstacle: Layer,
  obstacleTree: Tree,
  way: f32,
  clearance: f32,
  wall: f32,
  reach: f32,
  moving: bool,
  slides: usize,
  mobility: usize,
  room: usize,
  solid: usize,
  needs: usize,
  through: usize,
): void {
  const probe = changetype<Probe>(PROBE);
  probe.mover = mover;
  probe.moverTree = moverTree;
  probe.obstacle = obstacle;
  probe.obstacleTree = obstacleTree;
  probe.way = way;
  probe.clearance = clearance;
  probe.wall = wall;
  probe.hidden = moving ? clearance : wall;
  probe.reach = reach;
  probe.moving = moving;
  probe.slides = slides;
  probe.mobility = mobility;
  probe.room = room;
  probe.solid = solid;
  probe.needs = needs;
  probe.through = through;
  for (let i = 0; i < mover.count; i++) {
    setFloat(needs, i, 0);
    setFloat(through, i, -Infinity);
  }
  for (let i = 0; i < mover.sampleCount; i++) probeFromMover(probe, item<Sample>(mover.samples, i));
  for (let i = 0; i < obstacle.sampleCount; i++) probeFromObstacle(probe, item<Sample>(obstacle.samples, i));
}


@inline function cornerOfHit(tree: Tree, k: i32): i32 {
  return intAt(tree.triangles, 3 * hit().triangle + k);
}


@inline function mostAtHit(values: usize, tree: Tree): f32 {
  return most(
    floatAt(values, cornerOfHit(tree, 0)),
    most(floatAt(values, cornerOfHit(tree, 1)), floatAt(values, cornerOfHit(tree, 2))),
  );
}


@inline export function atHit(points: usize, tree: Tree): v128 {
  const a = scale(pointAt(points, cornerOfHit(tree, 0)), 1 - hit().v - hit().w);
  return add(
    a,
    addScaled(scale(pointAt(points, cornerOfHit(tree, 1)), hit().v), pointAt(points, cornerOfHit(tree, 2)), hit().w),
  );
}

function probeFromMover(probe: Probe, sample: Sample): void {
  const a = sample.a,
    b = sample.b,
    tree = probe.obstacleTree;
  if (floatAt(probe.mobility, a) == 0 || floatAt(probe.mobility, b) == 0) return;
  const inward = normalize(sample.of(probe.mover.inward)),
    direction = scale(inward, probe.way);
  if (dot(inward, inward) < 0.5) return;
  const p = sample.of(probe.mover.points),
    back = probe.clearance / LEAST_COSINE;
  const origin = addScaled(p, direction, -back);
  const reach = back + probe.reach;
  let need: f32 = 0,
    through: f32 = 0,
    t: f32 = 0;
  for (let sheet = 0; sheet < MAX_SHEETS; sheet++, t += STEP_PAST * probe.reach) {
    t = nextHit(tree, origin, direction, t, reach);
    if (t < 0) break;
    const cosine = -dot(inward, probe.obstacle.outwardOf(tree, hit().triangle));
    if (cosine < LEAST_COSINE || mostAtHit(probe.solid, tree) == 0) continue;
    if (length(sub(atHit(probe.obstacle.home, tree), sample.of(probe.mover.home))) > floatAt(probe.slides, a)) continue;
    // Past a gap wider than a wall, the next sheet is another part of the garment.
    if (need > 0 && t - back > need + probe.wall) break;
    need = t - back + probe.clearance / cosine;
    through = (t - back) * cosine;
  }
  if (need <= 0) return;
  if (isAtBorder(probe, a, b, b) && (through <= 0 || isSheltered(probe, p, inward))) return;
  if (through > probe.hidden) {
    // A ray that runs along a fold goes much further than the point is from the cloth.
    if (through > 2 * probe.wall && findClosest(tree, p, through / 2 - probe.wall, -1)) return;
    if (isSheltered(probe, p, inward)) return;
  }
  demand(probe, a, b, b, 1 - sample.along, sample.along, 0, need, through);
}

/** The ray only tells that the place is on the wrong side. How far is a matter of signed distance, which a slanted ray overstates. */
function probeFromObstacle(probe: Probe, sample: Sample): void {
  if (floatAt(probe.solid, sample.a) == 0 && floatAt(probe.solid, sample.b) == 0) return;
  const tree = probe.moverTree,
    inward = normalize(sample.of(probe.obstacle.inward)),
    direction = scale(inward, -probe.way);
  if (dot(inward, inward) < 0.5) return;
  const p = sample.of(probe.obstacle.points);
  const t = nextHit(tree, addScaled(p, direction, -probe.clearance), direction, 0, probe.reach);
  if (t < 0 || -dot(inward, probe.mover.outwardOf(tree, hit().triangle)) < <f32>FACING_COSINE) return;
  if (t > 2 * probe.clearance && !findClosest(tree, p, t, -1)) return;
  if (mostAtHit(probe.mobility, tree) == 0) return;
  if (length(sub(atHit(probe.mover.home, tree), sample.of(probe.obstacle.home))) > mostAtHit(probe.slides, tree))
    return;
  const a = cornerOfHit(tree, 0),
    b = cornerOfHit(tree, 1),
    c = cornerOfHit(tree, 2),
    v = hit().v,
    w = hit().w;
  const own = normalize(atHit(probe.mover.inward, tree)),
    outward = probe.mover.outwardOf(tree, hit().triangle),
    q = hitPoint(tree);
  const cosine = -dot(own, outward),
    through = probe.way * dot(sub(q, p), outward);
  if (cosine < LEAST_COSINE || -dot(inward, outward) < LEAST_COSINE || through <= -probe.clearance) return;
  if (
    isAtBorder(probe, a, b, c)
      ? through <= 0 || isSheltered(probe, q, own)
      : through > probe.hidden && isSheltered(probe, q, own)
  )
    return;
  demand(probe, a, b, c, 1 - v - w, v, w, (through + probe.clearance) / cosine, through);
}

/** A face at the garment's border is in plain view, so it moves only if it hides the garment: a strap may press into the skin. */
@inline function isAtBorder(probe: Probe, a: i32, b: i32, c: i32): bool {
  return least(floatAt(probe.mobility, a), least(floatAt(probe.mobility, b), floatAt(probe.mobility, c))) < 1;
}

/**
 * Whether something lies over `p`, so that it is not what shows: an arm in its sleeve is not through the coat that it
 * presses on. At rest only the garment counts, so that one thigh does not excuse the other.
 */
function isSheltered(probe: Probe, p: v128, inward: v128): bool {
  const tree = probe.obstacleTree,
    away = scale(inward, -probe.way);
  if (nextHit(tree, p, away, 0, probe.reach) >= 0) {
    return probe.moving || -dot(inward, probe.obstacle.outwardOf(tree, hit().triangle)) > <f32>FACING_COSINE;
  }
  return probe.moving && nextHit(probe.moverTree, p, away, probe.wall, probe.reach) >= 0;
}

/** Has three points move so that the place between them goes `need`, with the least squared movement over mobility. */
function demand(probe: Probe, a: i32, b: i32, c: i32, u: f32, v: f32, w: f32, need: f32, through: f32): void {
  const needs = probe.needs;
  if (through > -(<f32>CLEAR_SHARE) * probe.clearance) {
    const heaviest = most(
      u * floatAt(probe.mobility, a),
      most(v * floatAt(probe.mobility, b), w * floatAt(probe.mobility, c)),
    );
    const named = u * floatAt(probe.mobility, a) == heaviest ? a : v * floatAt(probe.mobility, b) == heaviest ? b : c;
    setFloat(probe.through, named, most(floatAt(probe.through, named), through));
  }
  if (u * ceilingOf(probe, a, need) + v * ceilingOf(probe, b, need) + w * ceilingOf(probe, c, need) < WORTHWHILE * need)
    return;
  // A point that runs out of room leaves the rest to the others.
  for (let round = 0; round < 3; round++) {
    const short = need - u * floatAt(needs, a) - v * floatAt(needs, b) - w * floatAt(needs, c);
    const shareA = shareOf(probe, a, u, need),
      shareB = shareOf(probe, b, v, need),
      shareC = shareOf(probe, c, w, need);
    const total = u * shareA + v * shareB + w * shareC;
    if (short <= 1e-4 * need || total < 1e-6) return;
    raise(probe, a, (short * shareA) / total, need);
    raise(probe, b, (short * shareB) / total, need);
    raise(probe, c, (short * shareC) / total, need);
  }
}


@inline function shareOf(probe: Probe, index: i32, weight: f32, need: f32): f32 {
  return floatAt(probe.needs, index) < ceilingOf(probe, index, need)
    ? most(weight, 0) * floatAt(probe.mobility, index)
    : 0;
}


@inline function ceilingOf(probe: Probe, index: i32, need: f32): f32 {
  return least(floatAt(probe.room, index), MOST_LEVERAGE * need);
}


@inline function raise(probe: Probe, index: i32, by: f32, need: f32): void {
  const now = floatAt(probe.needs, index);
  setFloat(probe.needs, index, most(now, least(now + by, ceilingOf(probe, index, need))));
}
