// The cloth's contacts with itself in this round and the last. The last round's say which side each pair belongs on.
import { Particle } from "../cloth/state";
import { create, intAt, item, release, reserve, setInt } from "../memory";
import { add, lane0, lane1, lane2, lane3, mul, scale, zero } from "../vector";
import { Grid, gridRelease } from "./grid";

/** A vertex and a face, or two edges, kept `gap` apart along `normal`. */
@unmanaged export class Pair {
  normal: v128;
  weights: v128;
  a: Particle;
  b: Particle;
  c: Particle;
  d: Particle;
  /** The least allowed value of normal . Σ weight × offset, and how much more is still to be eased out. */
  level: f32;
  recovery: f32;
  /** 1 / Σ weight² × inverse mass; 0 for a pair that is only remembered. */
  mass: f32;
  padding: i32;
}

/** What is remembered of a Pair. */
@unmanaged export class Past {
  particles: v128;
  /** A signed byte for each axis, which is enough to tell a side by. */
  normal: i32;
  /** The next in the same slot, plus one. */
  next: i32;
}


@inline function pack(normal: v128): i32 {
  const whole = i32x4.trunc_sat_f32x4_s(f32x4.nearest(scale(normal, 127)));
  return i32x4.extract_lane(v128.shuffle<i8>(whole, whole, 0, 4, 8, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0), 0);
}


@inline function unpack(bytes: i32): v128 {
  return scale(
    f32x4.convert_i32x4_s(i32x4.extend_low_i16x8_s(i16x8.extend_low_i8x16_s(i32x4.splat(bytes)))),
    1.0 / 127,
  );
}


@inline export function weigh(weights: v128, a: v128, b: v128, c: v128, d: v128): v128 {
  return add(add(mul(a, lane0(weights)), mul(b, lane1(weights))), add(mul(c, lane2(weights)), mul(d, lane3(weights))));
}


@unmanaged export class Pairs {
  grid: Grid;
  /** As groups.ts describes them. */
  groups: usize;
  members: usize;
  neighbours: usize;
  quartets: usize;
  now: usize;
  count: i32;
  last: usize;
  slots: usize;
  mask: i32;
  /** The seconds that the search in hand looks ahead. */
  duration: f32;
}

export function pairsCreate(): Pairs {
  const pairs = create<Pairs>();
  pairs.grid = create<Grid>();
  return pairs;
}

export function pairsRelease(pairs: Pairs): void {
  gridRelease(pairs.grid);
  release(pairs.groups);
  release(pairs.members);
  release(pairs.neighbours);
  release(pairs.quartets);
  release(pairs.now);
  release(pairs.last);
  release(pairs.slots);
  release(changetype<usize>(pairs));
}


@inline function slotOf(pairs: Pairs, a: Particle, b: Particle, c: Particle, d: Particle): i32 {
  const mixed =
    changetype<u32>(a) * 0x9e3779b1 +
    changetype<u32>(b) * 0x85ebca77 +
    changetype<u32>(c) * 0xc2b2ae3d +
    changetype<u32>(d) * 0x27d4eb2f;
  return (<i32>(mixed >> 10)) & pairs.mask;
}


@inline function keyOf(a: Particle, b: Particle, c: Particle, d: Particle): v128 {
  return i32x4(changetype<i32>(a), changetype<i32>(b), changetype<i32>(c), changetype<i32>(d));
}

/** Files this round's pairs away as the last round's. */
export function pairsTurnOver(pairs: Pairs): void {
  pairs.last = reserve(pairs.last, pairs.count * offsetof<Past>());
  pairs.mask = (1 << (31 - clz(pairs.count | 1))) - 1;
  pairs.slots = reserve(pairs.slots, 4 * (pairs.mask + 1));
  memory.fill(pairs.slots, 0, 4 * (pairs.mask + 1));
  for (let i = 0; i < pairs.count; i++) {
    const pair = item<Pair>(pairs.now, i),
      past = item<Past>(pairs.last, i),
      slot = slotOf(pairs, pair.a, pair.b, pair.c, pair.d);
    past.normal = pack(pair.normal);
    past.next = intAt(pairs.slots, slot);
    past.particles = keyOf(pair.a, pair.b, pair.c, pair.d);
    setInt(pairs.slots, slot, i + 1);
  }
  pairs.count = 0;
}

/** The pair's normal in the last round; zero if it was not one. */
export function pairsRecall(pairs: Pairs, a: Particle, b: Particle, c: Particle, d: Particle): v128 {
  for (let at = intAt(pairs.slots, slotOf(pairs, a, b, c, d)); at;) {
    const past = item<Past>(pairs.last, at - 1);
    if (i32x4.all_true(i32x4.eq(past.particles, keyOf(a, b, c, d)))) return unpack(past.normal);
    at = past.next;
  }
  return zero();
}

export function pairsAdd(pairs: Pairs, a: Particle, b: Particle, c: Particle, d: Particle): Pair {
  pairs.now = reserve(pairs.now, (pairs.count + 1) * offsetof<Pair>());
  const pair = item<Pair>(pairs.now, pairs.count++);
  pair.a = a;
  pair.b = b;
  pair.c = c;
  pair.d = d;
  return pair;
}
