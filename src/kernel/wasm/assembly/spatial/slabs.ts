// Oriented boxes, as three slabs each, for a tree of long thin triangles (Gottschalk et al. 1996). The upright box of a
// slanting sliver overlaps those of a fixed share of all the others, so without them a query visits most of a fan.
import { allocate, intAt, item, pointAt, setFloat } from "../memory";
import {
  add,
  anyGreater,
  cross,
  div,
  dot,
  dots,
  lane0,
  lane1,
  lane2,
  lane3,
  length,
  lower,
  most,
  mul,
  normalize,
  point,
  scale,
  splat,
  squares,
  storeAsLanes,
  sub,
  upper,
  xOf,
  yOf,
  zero,
  zOf,
} from "../vector";
import { FAR, Leaf, Tree } from "./tree";

/** One slab of each of a node's children, as lanes: a unit axis, and the range along it. */
@unmanaged export class Slab {
  x: v128;
  y: v128;
  z: v128;
  low: v128;
  high: v128;


  @inline along(p: v128): v128 {
    return dots(this.x, this.y, this.z, lane0(p), lane1(p), lane2(p));
  }
}

/** A sliver is this many times as long as it is wide. */
const ASPECT: f32 = 16;
/** Slabs cost several refits, and make each step of a query dearer, so one triangle in this many must be a sliver. */
const RARITY = 8;
/** The share of a triangle's size by which a ray may pass outside it, with room to spare. */
const OVERLAP: f32 = 3e-5;
/** The share of a point's distance from the origin that rounding may take it along an axis. */
const ROUNDING: f32 = 5e-7;

const AXES = memory.data(48, 16);


@inline export function slabOf(tree: Tree, node: i32, k: i32): Slab {
  return item<Slab>(tree.slabs, 3 * node + k);
}

/** Gives the tree slabs if it needs them. Only `treeRefit` keeps them up to date. */
export function treeAllowSlabs(tree: Tree): void {
  let slivers = 0;
  for (let triangle = 0; triangle < tree.triangleCount; triangle++) {
    const a = pointAt(tree.points, intAt(tree.triangles, 3 * triangle)),
      ab = sub(pointAt(tree.points, intAt(tree.triangles, 3 * triangle + 1)), a),
      ac = sub(pointAt(tree.points, intAt(tree.triangles, 3 * triangle + 2)), a);
    // Lanes: the squares of the three sides, and of twice the area.
    const squared = squares(ab, ac, sub(ac, ab), cross(ab, ac));
    slivers += <i32>anyGreater(mul(squared, squared), scale(lane3(squared), ASPECT * ASPECT));
  }
  if (RARITY * slivers < tree.triangleCount) return;
  tree.slabs = allocate(3 * tree.nodeCount * offsetof<Slab>());
  fitSlabs(tree);
}

export function fitSlabs(tree: Tree): void {
  for (let i = 0; i < 4 * tree.nodeCount; i++) {
    const child = intAt(tree.children, i);
    if (child) fitChild(tree, changetype<usize>(slabOf(tree, i >> 2, 0)) + 4 * (i & 3), child);
  }
}

/** The leaves under a child are numbered in one run. The middle one gives the axes: any would give a true bound. */
function fitChild(tree: Tree, lane: usize, child: i32): void {
  let first = child,
    last = child;
  while (first > 0) first = intAt(tree.children, 4 * first);
  while (last > 0) {
    let at = 4 * last + 3;
    while (!intAt(tree.children, at)) at--;
    last = intAt(tree.children, at);
  }
  const triangle = i32x4.extract_lane(item<Leaf>(tree.leaves, (~first + ~last) >> 1).triangles, 0);
  let long = normalize(longestSide(tree, triangle));
  let across = normalize(cross(normalize(areaNormal(tree, triangle)), long));
  if (!(dot(across, across) > 0.5 && abs(dot(across, long)) < 1e-6)) {
    long = point(1, 0, 0);
    across = point(0, 1, 0);
  }
  storeAsLanes(AXES, long, across, cross(long, across), zero());
  const x = pointAt(AXES, 0),
    y = pointAt(AXES, 1),
    z = pointAt(AXES, 2);
  let low = splat(FAR),
    high = splat(-FAR);
  for (let leaf = ~first; leaf <= ~last; leaf++) {
    for (let corner = 0; corner < 12; corner++) {
      const p = pointAt(tree.points, intAt(changetype<usize>(item<Leaf>(tree.leaves, leaf)), corner));
      const place = dots(x, y, z, lane0(p), lane1(p), lane2(p));
      low = lower(low, place);
      high = upper(high, place);
    }
  }
  const slack = splat(OVERLAP * length(sub(high, low)) + ROUNDING * most(length(low), length(high)));
  setLanes(lane, 0, x);
  setLanes(lane, 1, y);
  setLanes(lane, 2, z);
  setLanes(lane, 3, sub(low, slack));
  setLanes(lane, 4, add(high, slack));
}

/** Writes one field of a child's three slabs. */
function setLanes(lane: usize, field: i32, values: v128): void {
  setFloat(lane, 4 * field, xOf(values));
  setFloat(lane + offsetof<Slab>(), 4 * field, yOf(values));
  setFloat(lane + 2 * offsetof<Slab>(), 4 * field, zOf(values));
}

function areaNormal(tree: Tree, triangle: i32): v128 {
  const a = tree.cornerOf(triangle, 0);
  return cross(sub(tree.cornerOf(triangle, 1), a), sub(tree.cornerOf(triangle, 2), a));
}

function longestSide(tree: Tree, triangle: i32): v128 {
  let longest = zero();
  for (let k = 0; k < 3; k++) {
    const side = sub(tree.cornerOf(triangle, k), tree.cornerOf(triangle, (k + 1) % 3));
    if (dot(side, side) > dot(longest, longest)) longest = side;
  }
  return longest;
}

/** No more than the squared distance from the triangle abc, which may be one point, to anything under each child. */
export function squaredToSlabs(tree: Tree, node: i32, a: v128, b: v128, c: v128): v128 {
  let squared = zero();
  for (let k = 0; k < 3; k++) {
    const slab = slabOf(tree, node, k),
      atA = slab.along(a),
      atB = slab.along(b),
      atC = slab.along(c);
    const under = sub(slab.low, upper(atA, upper(atB, atC))),
      over = sub(lower(atA, lower(atB, atC)), slab.high);
    const gap = upper(zero(), upper(under, over));
    squared = add(squared, mul(gap, gap));
  }
  return scale(squared, 1 - OVERLAP);
}

/** All ones for each child whose slabs a line misses, between two distances along it. */
export function missesSlabs(tree: Tree, node: i32, origin: v128, direction: v128, enter: v128, leave: v128): v128 {
  const slack = splat(ROUNDING * length(origin));
  for (let k = 0; k < 3; k++) {
    const slab = slabOf(tree, node, k),
      start = slab.along(origin),
      rate = slab.along(direction);
    const toLow = div(sub(sub(slab.low, slack), start), rate),
      toHigh = div(sub(add(slab.high, slack), start), rate);
    enter = upper(enter, lower(toLow, toHigh));
    leave = lower(leave, upper(toLow, toHigh));
  }
  return f32x4.gt(enter, leave);
}
