// A second bound for each child of a node: a thick disc along its surface. The box of a sloping patch stands out from it by
// about the patch's own size, so a point some way off is near dozens of boxes, but only a few discs.
import { allocate, intAt, item, pointAt, setPoint } from "../memory";
import {
  add,
  addScaled,
  det,
  dot,
  dots,
  lane0,
  lane1,
  lane2,
  leastLane,
  lower,
  mul,
  point,
  scale,
  splat,
  sub,
  upper,
  xOf,
  yOf,
  zero,
  zOf,
  wOf,
  storeAsLanes,
} from "../vector";
import { loadLeaf } from "./leafLanes";
import { Boxes, FAR, Leaf, Tree } from "./tree";

/** Four discs as lanes: their centres, half their thickness, their unit axes, and their radii. */
@unmanaged class Discs {
  x: v128;
  y: v128;
  z: v128;
  half: v128;
  axisX: v128;
  axisY: v128;
  axisZ: v128;
  radius: v128;
}

/** Rounding must never let a bound exceed a distance. */
const MARGIN: f32 = 1e-5;

/** With discs a query costs about as much as one that measures this many leaves without. Fitting them costs about a leaf each. */
const LEAVES_PER_QUERY = 7;

/** For each lane of the node being fitted, a centre with half the thickness; then an axis with the radius. */
const FITTED = memory.data(128, 16);

export function treeAllowDiscs(tree: Tree): void {
  tree.discs = allocate(tree.nodeCount * offsetof<Discs>());
}

/** Call before each closest-point query. It fits the discs once they would have paid for themselves since the last refit. */
@inline export function weighDiscs(tree: Tree): void {
  if (!tree.discs || tree.hasDiscs) return;
  tree.spareLeaves = max(0, tree.spareLeaves - LEAVES_PER_QUERY);
  if (tree.spareLeaves > tree.leafCount) fitDiscs(tree);
}

/** No more than the squared distance from p to anything under each child. */
@inline export function squaredToDiscs(tree: Tree, node: i32, px: v128, py: v128, pz: v128): v128 {
  const discs = item<Discs>(tree.discs, node);
  const x = sub(px, discs.x),
    y = sub(py, discs.y),
    z = sub(pz, discs.z);
  const height = f32x4.abs(dots(x, y, z, discs.axisX, discs.axisY, discs.axisZ));
  const above = upper(zero(), sub(height, discs.half));
  const beside = upper(zero(), sub(across(x, y, z, height), discs.radius));
  return scale(add(mul(above, above), mul(beside, beside)), 1 - MARGIN);
}

/** The distance from the axis, of a vector with the given part along it. */
@inline function across(x: v128, y: v128, z: v128, height: v128): v128 {
  return f32x4.sqrt(upper(zero(), sub(dots(x, y, z, x, y, z), mul(height, height))));
}

function fitDiscs(tree: Tree): void {
  for (let node = tree.nodeCount - 1; node >= 0; node--) {
    const boxes = changetype<usize>(item<Boxes>(tree.boxes, node));
    for (let lane = 0; lane < 4; lane++) {
      const child = intAt(tree.children, 4 * node + lane),
        at = boxes + 4 * lane;
      const low = point(load<f32>(at), load<f32>(at, 16), load<f32>(at, 32));
      const centre = scale(add(low, point(load<f32>(at, 48), load<f32>(at, 64), load<f32>(at, 80))), 0.5);
      if (child < 0) fitLeaf(tree, item<Leaf>(tree.leaves, ~child), centre, lane);
      else if (child > 0) fitNode(item<Discs>(tree.discs, child), centre, lane);
      else for (let i = lane; i < 8; i += 4) setPoint(FITTED, i, pointAt(FITTED, i - 1)); // an unused lane repeats the last
    }
    const discs = changetype<usize>(item<Discs>(tree.discs, node));
    for (let half = 0; half < 128; half += 64) {
      const from = FITTED + half;
      storeAsLanes(discs + half, pointAt(from, 0), pointAt(from, 1), pointAt(from, 2), pointAt(from, 3));
      setPoint(
        discs + half,
        3,
        f32x4(load<f32>(from, 12), load<f32>(from, 28), load<f32>(from, 44), load<f32>(from, 60)),
      );
    }
  }
  tree.hasDiscs = true;
}

function fitLeaf(tree: Tree, leaf: Leaf, centre: v128, lane: i32): void {
  const l = loadLeaf(tree, leaf, centre);
  const axis = meanAxis(
    det(l.abY, l.acZ, l.abZ, l.acY),
    det(l.abZ, l.acX, l.abX, l.acZ),
    det(l.abX, l.acY, l.abY, l.acX),
  );
  let low = splat(FAR),
    high = splat(-FAR),
    radius = zero();
  for (let corner = 0; corner < 3; corner++) {
    const side = changetype<usize>(l) + 48 * corner,
      isA = corner == 2;
    const x = sub(isA ? zero() : pointAt(side, 0), l.apX),
      y = sub(isA ? zero() : pointAt(side, 1), l.apY);
    const z = sub(isA ? zero() : pointAt(side, 2), l.apZ);
    const height = dots(x, y, z, lane0(axis), lane1(axis), lane2(axis));
    low = lower(low, height);
    high = upper(high, height);
    radius = upper(radius, across(x, y, z, height));
  }
  keep(lane, centre, axis, low, high, radius);
}

function fitNode(discs: Discs, centre: v128, lane: i32): void {
  const area = mul(discs.radius, discs.radius);
  const axis = meanAxis(mul(discs.axisX, area), mul(discs.axisY, area), mul(discs.axisZ, area));
  const x = sub(discs.x, lane0(centre)),
    y = sub(discs.y, lane1(centre)),
    z = sub(discs.z, lane2(centre));
  const height = dots(x, y, z, lane0(axis), lane1(axis), lane2(axis));
  const cosine = f32x4.abs(dots(discs.axisX, discs.axisY, discs.axisZ, lane0(axis), lane1(axis), lane2(axis)));
  const sine = f32x4.sqrt(sub(splat(1 + MARGIN), mul(cosine, cosine)));
  const half = add(mul(discs.half, cosine), mul(discs.radius, sine));
  const radius = add(across(x, y, z, height), add(discs.radius, mul(discs.half, sine)));
  keep(lane, centre, axis, sub(height, half), add(height, half), radius);
}

/** A unit vector along four others, whichever way each points. Any would give a true bound. */
function meanAxis(x: v128, y: v128, z: v128): v128 {
  const signs = v128.and(dots(x, y, z, lane0(x), lane0(y), lane0(z)), i32x4.splat(1 << 31));
  const sum = point(total(v128.xor(x, signs)), total(v128.xor(y, signs)), total(v128.xor(z, signs)));
  const squared = dot(sum, sum);
  return squared > 1e-30 && squared < 1e38 ? scale(sum, 1 / sqrt<f32>(squared)) : point(1, 0, 0);
}


@inline function total(a: v128): f32 {
  return xOf(a) + yOf(a) + zOf(a) + wOf(a);
}


@inline function greatest(a: v128): f32 {
  return -xOf(leastLane(f32x4.neg(a)));
}

/** `lows` and `highs` are heights over `centre`. */
function keep(lane: i32, centre: v128, axis: v128, lows: v128, highs: v128, radii: v128): void {
  const low = xOf(leastLane(lows)),
    high = greatest(highs),
    radius = greatest(radii);
  const size = f32x4.abs(centre);
  // The moved centre is rounded; and `across` loses half its digits near the axis.
  const slack = MARGIN * (radius + high - low) + <f32>1.2e-7 * (xOf(size) + yOf(size) + zOf(size));
  setPoint(FITTED, lane, f32x4.replace_lane(addScaled(centre, axis, (low + high) / 2), 3, (high - low) / 2 + slack));
  setPoint(FITTED, 4 + lane, f32x4.replace_lane(axis, 3, radius + slack + <f32>2e-3 * (high - low)));
}
