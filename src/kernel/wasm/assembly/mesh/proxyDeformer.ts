// `ProxyDeformer`, in cloth/proxy/proxyDeformer.ts, describes these steps. While they work, a point's fourth lane is how readily it moves, from 0 to 1.
import { floatAt, intAt, packedAt, pointAt, setPacked, setPoint } from "../memory";
import {
  add,
  addScaled,
  div,
  dot,
  lane0,
  lane1,
  lane2,
  lane3,
  least,
  lerp,
  most,
  mul,
  scale,
  squares,
  sub,
  TINY,
  upper,
  wOf,
} from "../vector";

export function placeAttached(
  count: i32,
  moved: usize,
  nearest: usize,
  leashes: usize,
  weights: usize,
  particles: usize,
  contacts: usize,
  skinned: usize,
  followed: usize,
  points: usize,
  sizes: usize,
): void {
  const size = floatAt(sizes, 0),
    clearance = floatAt(sizes, 1);
  for (let i = 0; i < count; i++) {
    const weight = floatAt(weights, i),
      mobility = least(1, weight * 4);
    let point = packedAt(skinned, intAt(moved, i));
    setPoint(points, count + i, point);
    if (weight > 0) {
      const particle = packedAt(particles, intAt(nearest, i)),
        plane = pointAt(contacts, intAt(nearest, i));
      const arm = sub(packedAt(followed, i), particle),
        leash = size * floatAt(leashes, i);
      point = lerp(point, add(particle, scale(arm, least(1, leash / sqrt(dot(arm, arm) + TINY)))), weight);
      const depth = least(clearance - wOf(plane), 0) - dot(sub(point, particle), plane);
      point = addScaled(point, plane, most(depth, 0) * mobility);
    }
    setPoint(points, i, f32x4.replace_lane(point, 3, mobility));
  }
}

/** Each pull goes this far past its limit, which settles a whole patch in a third of the sweeps. */
const OVERSHOOT: f32 = 1.6;
const MOST_SWEEPS = 20;
/** The pulls fade out as their number nears this share of the edges. That bounds the cost in violent motion, with no jump. */
const PULLS_PER_EDGE: f32 = 0.6;

/**
 * `edges` come four at a time, as three rows: the addresses of their two ends, and their greatest lengths at rest. A fourth
 * row takes the greatest lengths in this frame, which are no less than the skinning's. The skinned points follow the `count` others.
 */
export function limitAttached(edges: usize, batchCount: i32, count: i32): void {
  const end = edges + 64 * batchCount,
    budget: f32 = PULLS_PER_EDGE * 4 * <f32>batchCount,
    skinned: usize = 16 * count;
  for (let at = edges; at < end; at += 64) {
    const squared = squares(
      along(at, skinned),
      along(at + 4, skinned),
      along(at + 8, skinned),
      along(at + 12, skinned),
    );
    v128.store(at, upper(v128.load(at, 32), f32x4.sqrt(squared)), 48);
  }
  for (let sweep = 0, pulls = 0, before = -1; sweep < MOST_SWEEPS && pulls > before; sweep++) {
    const strength: f32 = 0.5 * OVERSHOOT * least(1, 3 * (1 - <f32>(before = pulls) / budget));
    for (let at = edges; at < end && strength > 0; at += 64) {
      const d0 = along(at),
        d1 = along(at + 4),
        d2 = along(at + 8),
        d3 = along(at + 12);
      const squared = squares(d0, d1, d2, d3),
        limit = v128.load(at, 48),
        over = i32x4.bitmask(f32x4.gt(squared, mul(limit, limit)));
      if (!over) continue;
      pulls += popcnt(over);
      const length = upper(f32x4.sqrt(squared), limit),
        pull = scale(div(sub(length, limit), length), strength);
      shorten(at, mul(d0, lane0(pull)));
      shorten(at + 4, mul(d1, lane1(pull)));
      shorten(at + 8, mul(d2, lane2(pull)));
      shorten(at + 12, mul(d3, lane3(pull)));
    }
  }
}


@inline function along(edge: usize, shift: usize = 0): v128 {
  return sub(v128.load(load<usize>(edge, 16) + shift), v128.load(load<usize>(edge) + shift));
}


@inline function shorten(edge: usize, by: v128): void {
  const a = load<usize>(edge),
    b = load<usize>(edge, 16),
    move = f32x4.replace_lane(by, 3, 0);
  v128.store(a, add(v128.load(a), mul(move, v128.load32_splat(a, 12))));
  v128.store(b, sub(v128.load(b), mul(move, v128.load32_splat(b, 12))));
}

export function packAttached(count: i32, moved: usize, points: usize, out: usize): void {
  for (let i = 0; i < count; i++) setPacked(out, intAt(moved, i), pointAt(points, i));
}
