// What closest-point and ray queries share: the result, and a stack that yields the nearest child first.
import { floatAt, intAt, setInt } from "../memory";
import { addScaled, lane0, lane1, lane2, sub } from "../vector";
import { MAX_DEPTH, Tree } from "./tree";


@unmanaged export class Hit {
  /** -1 on a miss. */
  triangle: i32;
  /** Squared for a closest point; along the direction for a ray. */
  measure: f32;
  /** The point is a + v (b - a) + w (c - a). */
  v: f32;
  w: f32;
}

/** Three entries for each level, and room for a whole vector on top. */
const STACK_BYTES = 4 * (3 * MAX_DEPTH + 8);

/**
 * One query under way. Its stack follows it in memory: first the keys, each the bits of a measure with a lane in the last
 * two; then, for each, where its node lists its children.
 */
@unmanaged export class Walk extends Hit {
  /** That of the hit. */
  leaf: i32;
  /** For a batch: the stack's height, the child that is next, and the query's number. */
  height: i32;
  child: i32;
  query: i32;
  /** How far behind its origin a ray may hit, as a negative number. */
  floor: f32;
  /** Where in a node's boxes the sides lie that a ray enters by, and leaves by. */
  nearX: u32;
  nearY: u32;
  nearZ: u32;
  farX: u32;
  farY: u32;
  farZ: u32;
  point: v128;
  direction: v128;
  /** A ray passes through faces whose normals point against this. */
  facing: v128;
  /** Each number in all four lanes. They are kept here because the engine would work them out again at every node. */
  x: v128;
  y: v128;
  z: v128;
  inverseX: v128;
  inverseY: v128;
  inverseZ: v128;

  /** Starts at the root, with no hit within `limit`. */
  @inline start(p: v128, limit: f32): void {
    this.triangle = -1;
    this.measure = limit;
    this.point = p;
    this.x = lane0(p);
    this.y = lane1(p);
    this.z = lane2(p);
    setInt(this.keys, 0, 0);
    setInt(this.keys + STACK_BYTES, 0, <i32>ROOT);
  }


  @inline get keys(): usize {
    return changetype<usize>(this) + offsetof<Walk>();
  }

  /** Pushes the node's children that `wanted` names, nearest on top, and returns the new height. No measure may be negative. */
  @inline push(tree: Tree, node: i32, measures: v128, wanted: v128, height: i32): i32 {
    const family = tree.children + 16 * node,
      none = i32x4.splat(0);
    const unwanted = v128.or(i32x4.eq(wanted, none), i32x4.eq(v128.load(family), none));
    // A sorting network, greatest first, which leaves the unwanted (-1) past the top. Branches here would be past predicting.
    let keys = v128.or(v128.or(i32x4.shl(i32x4.shr_u(measures, 2), 2), v128.load(LANE_NUMBERS)), unwanted);
    let others = v128.shuffle<i32>(keys, keys, 1, 0, 3, 2);
    keys = v128.shuffle<i32>(i32x4.max_s(keys, others), i32x4.min_s(keys, others), 0, 5, 2, 7);
    others = v128.shuffle<i32>(keys, keys, 2, 3, 0, 1);
    keys = v128.shuffle<i32>(i32x4.max_s(keys, others), i32x4.min_s(keys, others), 0, 1, 6, 7);
    others = v128.shuffle<i32>(keys, keys, 0, 2, 1, 3);
    keys = v128.shuffle<i32>(i32x4.max_s(keys, others), i32x4.min_s(keys, others), 0, 1, 6, 7);
    v128.store(this.keys + 4 * height, keys);
    v128.store(this.keys + 4 * height, i32x4.splat(<i32>family), STACK_BYTES);
    return height + 4 - popcnt(i32x4.bitmask(unwanted));
  }


  @inline childAt(height: i32): i32 {
    return intAt(load<usize>(this.keys + 4 * height, STACK_BYTES), intAt(this.keys, height) & 3);
  }

  /** Whether the entry may still hold something nearer than the hit. */
  @inline isInReach(height: i32): bool {
    return reinterpret<f32>(intAt(this.keys, height) & ~3) <= this.measure;
  }

  /** Records the first lane that `mask` names as the hit. */
  @inline record(mask: i32, leaf: i32, triangles: v128, measures: v128, v: v128, w: v128): void {
    const lane = LANES + 4 * ctz(mask);
    v128.store(LANES, triangles);
    v128.store(LANES, measures, 16);
    v128.store(LANES, v, 32);
    v128.store(LANES, w, 48);
    this.triangle = intAt(lane, 0);
    this.measure = floatAt(lane, 4);
    this.v = floatAt(lane, 8);
    this.w = floatAt(lane, 12);
    this.leaf = leaf;
  }
}

export const WALK_BYTES = <i32>offsetof<Walk>() + 2 * STACK_BYTES;

const LONE_WALK = memory.data(WALK_BYTES, 16);
const LANES = memory.data(64, 16);
const LANE_NUMBERS = memory.data<i32>([0, 1, 2, 3], 16);
/** A list of children that names the root. */
const ROOT = memory.data(4, 4);

/** The walk of every query that is not part of a batch. */
@inline export function loneWalk(): Walk {
  return changetype<Walk>(LONE_WALK);
}

/** The result of the latest query. */
@inline export function hit(): Hit {
  return changetype<Hit>(LONE_WALK);
}


@inline export function savedHit(): v128 {
  return v128.load(LONE_WALK);
}


@inline export function restoreHit(saved: v128): void {
  v128.store(LONE_WALK, saved);
}


@inline export function hitPoint(tree: Tree): v128 {
  const a = tree.cornerOf(hit().triangle, 0),
    b = tree.cornerOf(hit().triangle, 1),
    c = tree.cornerOf(hit().triangle, 2);
  return addScaled(addScaled(a, sub(b, a), hit().v), sub(c, a), hit().w);
}

/**
 * The child that `wanted` names if it names just one, or else 0. A branch for each lets the processor guess, from the query
 * before, and run on down the tree before this node's test is done.
 */
@inline export function onlyChild(tree: Tree, node: i32, wanted: v128): i32 {
  const family = tree.children + 16 * node,
    mask = i32x4.bitmask(wanted);
  if (mask & (mask - 1)) return 0;
  if (mask & 3) {
    if (mask & 1) return intAt(family, 0);
    return intAt(family, 1);
  }
  if (mask & 4) return intAt(family, 2);
  return mask ? intAt(family, 3) : 0;
}
