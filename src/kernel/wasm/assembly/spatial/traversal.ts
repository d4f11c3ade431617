// What closest-point and ray queries share: the result, and a stack that yields the nearest child first.
import { floatAt, intAt, pointAt, setFloat, setInt } from "../memory";
import { addScaled, sub } from "../vector";
import { Tree } from "./tree";

@unmanaged export class Hit {
  /** -1 on a miss. */
  triangle: i32;
  /** Squared for a closest point; along the direction for a ray. */
  measure: f32;
  /** The point is a + v (b - a) + w (c - a). */
  v: f32;
  w: f32;
}

/** The result of the latest query. */
@inline export function hit(): Hit {
  return changetype<Hit>(RESULT);
}

const RESULT = memory.data(16, 16);
const LANES = memory.data(64, 16);
/** Three entries per level: 24 levels by the heuristic, then at most 12 by halving. */
const STACK_SIZE = 128;
const STACK_CHILDREN = memory.data(4 * STACK_SIZE, 16);
const STACK_MEASURES = memory.data(4 * STACK_SIZE, 16);

@inline export function hitPoint(tree: Tree): v128 {
  const a = tree.cornerOf(hit().triangle, 0), b = tree.cornerOf(hit().triangle, 1), c = tree.cornerOf(hit().triangle, 2);
  return addScaled(addScaled(a, sub(b, a), hit().v), sub(c, a), hit().w);
}

/** Records the first lane that `mask` names as the hit. */
@inline export function recordLane(mask: i32, triangles: v128, measures: v128, v: v128, w: v128): void {
  const lane = ctz(mask);
  v128.store(LANES, triangles);
  v128.store(LANES, measures, 16);
  v128.store(LANES, v, 32);
  v128.store(LANES, w, 48);
  hit().triangle = intAt(LANES, lane);
  hit().measure = floatAt(LANES, 4 + lane);
  hit().v = floatAt(LANES, 8 + lane);
  hit().w = floatAt(LANES, 12 + lane);
}

@inline export function pushRoot(): i32 {
  setInt(STACK_CHILDREN, 0, 0);
  setFloat(STACK_MEASURES, 0, 0);
  return 1;
}

/** Pushes the node's children that `wanted` names, nearest on top, and returns the new height. */
@inline export function pushChildren(tree: Tree, node: i32, measures: v128, wanted: v128, height: i32): i32 {
  const children = pointAt(tree.children, node);
  const floor = height;
  v128.store(LANES, measures);
  for (let mask = i32x4.bitmask(v128.and(wanted, i32x4.ne(children, i32x4.splat(0)))); mask; mask &= mask - 1) {
    const measure = floatAt(LANES, ctz(mask));
    let at = height++;
    for (; at > floor && floatAt(STACK_MEASURES, at - 1) < measure; at--) {
      setFloat(STACK_MEASURES, at, floatAt(STACK_MEASURES, at - 1));
      setInt(STACK_CHILDREN, at, intAt(STACK_CHILDREN, at - 1));
    }
    setFloat(STACK_MEASURES, at, measure);
    setInt(STACK_CHILDREN, at, intAt(tree.children, 4 * node + ctz(mask)));
  }
  return height;
}

@inline export function childAt(height: i32): i32 { return intAt(STACK_CHILDREN, height); }
@inline export function measureAt(height: i32): f32 { return floatAt(STACK_MEASURES, height); }
