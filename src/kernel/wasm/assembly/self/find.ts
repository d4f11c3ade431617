// Finds where the cloth may meet itself: vertices against faces (their rims and corners included, which covers
// particle against particle), and edges against edges.
import * as layout from "../../clothLayout";
import { Cloth, Face, Particle } from "../cloth/state";
import { LONGEST_ROUND, roundAt } from "../contact/detect";
import { intAt, item } from "../memory";
import {
  add,
  anyGreater,
  dot,
  dots,
  lane0,
  lane1,
  lane2,
  least,
  length,
  lower,
  most,
  mul,
  scale,
  splat,
  sub,
  upper,
  wOf,
  xOf,
  xs,
  yOf,
  ys,
  zOf,
  zs,
} from "../vector";
import { edgeToEdge, interior, pointToTriangle } from "./features";
import { gridInsert, gridQuery } from "./grid";
import {
  boxFaces,
  boxOf,
  FACES_PER_GROUP,
  Group,
  groupFaces,
  highOf,
  lowOf,
  opposing,
  overlapping,
  quartetOf,
  REACH,
} from "./groups";
import { Pairs, pairsAdd, pairsCreate, pairsRecall, pairsTurnOver, weigh } from "./pairs";

/** Allows for velocities changing within a round, as a share of the relative speed. */
const SPEED_DOUBT: f32 = 0.5;
/** Features that are close in the rest shape keep only this share of their distance there. */
const REST_SHARE: f32 = 0.4;

/** Call after `roundLength`, which measures the cloth's extent. What it finds serves for `cloth.selfRound`, if that is under `duration`. */
export function findSelfContacts(cloth: Cloth, duration: f32): void {
  if (!cloth.pairs) groupFaces(cloth, changetype<Pairs>((cloth.pairs = changetype<usize>(pairsCreate()))));
  const pairs = changetype<Pairs>(cloth.pairs);
  pairsTurnOver(pairs);
  cloth.selfRound = LONGEST_ROUND;
  pairs.duration = duration;
  boxFaces(cloth, pairs, duration);
  for (let g = 0, grid = pairs.grid; g < grid.count; g++) {
    const group = item<Group>(pairs.groups, g);
    for (let i = group.firstNeighbour; i < group.endNeighbour; i++)
      item<Group>(pairs.groups, intAt(pairs.neighbours, i)).mark = g + 1;
    // Each group meets only those before it and itself, so that each pair comes up once. One that grew from a pinned
    // face is pinned all over, as are all after it, and they need not meet.
    if (!cloth.isPinned(cloth.face(intAt(pairs.members, FACES_PER_GROUP * g)))) gridInsert(grid, g);
    gridQuery(grid, grid.box(g).min, grid.box(g).max);
    for (let i = 0; i < grid.foundCount; i++) {
      const other = item<Group>(pairs.groups, intAt(grid.found, i));
      const inOneFan = group.hub >= 0 && other.hub == group.hub;
      if (inOneFan && (anyGreater(group.min, other.max) || anyGreater(other.min, group.max))) continue;
      const adjoins = inOneFan || other.mark == g + 1;
      if (adjoins && !mayOppose(group, other)) continue;
      meetGroups(cloth, pairs, g, intAt(grid.found, i), adjoins, inOneFan);
    }
  }
}

/** Whether any normal of one group can be more than a right angle from any of the other's. */
@inline function mayOppose(one: Group, other: Group): bool {
  const byMin = lower(mul(one.minNormal, other.minNormal), mul(one.minNormal, other.maxNormal));
  const products = lower(byMin, lower(mul(one.maxNormal, other.minNormal), mul(one.maxNormal, other.maxNormal)));
  return xOf(products) + yOf(products) + zOf(products) < 0;
}

/** Faces of groups that adjoin can meet only in a fold, where they face each other. */
function meetGroups(cloth: Cloth, pairs: Pairs, group: i32, other: i32, adjoins: bool, inOneFan: bool): void {
  const min = boxOf(pairs, other, inOneFan).min,
    max = boxOf(pairs, other, inOneFan).max;
  let own = overlapping(pairs, group, inOneFan, lane0(min), lane1(min), lane2(min), lane0(max), lane1(max), lane2(max));
  for (; own; own &= own - 1) {
    const k = ctz(own),
      lane = changetype<usize>(quartetOf(pairs, group, k / 4, inOneFan)) + 4 * (k & 3);
    const x = v128.load32_splat(lane, 96),
      y = v128.load32_splat(lane, 112),
      z = v128.load32_splat(lane, 128);
    let met = (adjoins ? opposing(pairs, other, x, y, z) : -1) & (group == other ? (1 << k) - 1 : -1);
    if (!met) continue;
    met &= overlapping(
      pairs,
      other,
      inOneFan,
      v128.load32_splat(lane),
      v128.load32_splat(lane, 16),
      v128.load32_splat(lane, 32),
      v128.load32_splat(lane, 48),
      v128.load32_splat(lane, 64),
      v128.load32_splat(lane, 80),
    );
    const face = cloth.face(intAt(pairs.members, FACES_PER_GROUP * group + k));
    for (; met; met &= met - 1)
      meetFaces(cloth, pairs, face, cloth.face(intAt(pairs.members, FACES_PER_GROUP * other + ctz(met))), x, y, z);
  }
}

/** `x`, `y` and `z` are of the first face's normal. */
@inline function meetFaces(cloth: Cloth, pairs: Pairs, one: Face, other: Face, x: v128, y: v128, z: v128): void {
  const a = cloth.particle(one.a),
    b = cloth.particle(one.b),
    c = cloth.particle(one.c);
  const d = cloth.particle(other.a),
    e = cloth.particle(other.b),
    f = cloth.particle(other.c);
  const gap: f32 = REACH * cloth.setting(layout.SETTING_SELF_DISTANCE);
  const apart = sub(add(add(d.foreseen, e.foreseen), f.foreseen), add(add(a.foreseen, b.foreseen), c.foreseen));
  if (staysApart(lane0(apart), lane1(apart), lane2(apart), a, b, c, d, e, f, gap)) return;
  if (!staysApart(x, y, z, a, b, c, d, e, f, gap)) meetFeatures(cloth, pairs, one, other);
}

/** Whether, along an axis, one face is beyond the other by `gap` at both ends of the round. */
@inline function staysApart(
  x: v128,
  y: v128,
  z: v128,
  a: Particle,
  b: Particle,
  c: Particle,
  d: Particle,
  e: Particle,
  f: Particle,
  gap: f32,
): bool {
  // Lanes: the first face's corner at the start and at the end, then the second's.
  const first = along(x, y, z, a, d),
    second = along(x, y, z, b, e),
    third = along(x, y, z, c, f);
  const highest = upper(upper(first, second), third),
    lowest = lower(lower(first, second), third);
  const room = sub(v128.shuffle<f32>(lowest, lowest, 2, 3, 0, 1), highest);
  const clear = i32x4.bitmask(f32x4.gt(mul(room, f32x4.abs(room)), scale(dots(x, y, z, x, y, z), gap * gap)));
  return clear == 3 || clear == 12;
}


@inline function along(x: v128, y: v128, z: v128, one: Particle, other: Particle): v128 {
  const p = one.foreseen,
    q = one.predicted,
    r = other.foreseen,
    s = other.predicted;
  return dots(xs(p, q, r, s), ys(p, q, r, s), zs(p, q, r, s), x, y, z);
}

/** Each face brings only the corners and edges that it looks after, so that no pair of them comes up twice. */
function meetFeatures(cloth: Cloth, pairs: Pairs, one: Face, other: Face): void {
  meetCorners(cloth, pairs, one, other);
  meetCorners(cloth, pairs, other, one);
  for (let own = one.owns & 7; own; own &= own - 1) {
    const a = one.corner(ctz(own)),
      b = one.corner((ctz(own) + 1) % 3);
    for (let others = other.owns & 7; others; others &= others - 1) {
      const c = other.corner(ctz(others)),
        d = other.corner((ctz(others) + 1) % 3);
      if (a != c && a != d && b != c && b != d) consider(cloth, pairs, a, b, c, d, false);
    }
  }
}

function meetCorners(cloth: Cloth, pairs: Pairs, owner: Face, face: Face): void {
  for (let own = owner.owns / layout.OWNS_CORNER; own; own &= own - 1) {
    const p = owner.corner(ctz(own));
    if (p != face.a && p != face.b && p != face.c) consider(cloth, pairs, p, face.a, face.b, face.c, true);
  }
}


@inline function nearest(isFace: bool, a: v128, b: v128, c: v128, d: v128): v128 {
  return isFace ? pointToTriangle(a, b, c, d) : edgeToEdge(a, b, c, d);
}

function consider(cloth: Cloth, pairs: Pairs, i: i32, j: i32, k: i32, l: i32, isFace: bool): void {
  const a = cloth.particle(i),
    b = cloth.particle(j),
    c = cloth.particle(k),
    d = cloth.particle(l);
  const own = isFace ? a : b,
    third = isFace ? b : c,
    margin = splat(REACH * cloth.setting(layout.SETTING_SELF_DISTANCE));
  const min = lower(lowOf(a), lowOf(own)),
    max = upper(highOf(a), highOf(own));
  const otherMin = lower(lowOf(third), lower(lowOf(c), lowOf(d))),
    otherMax = upper(highOf(third), upper(highOf(c), highOf(d)));
  if (anyGreater(upper(sub(min, otherMax), sub(otherMin, max)), margin)) return;
  const weights = nearest(isFace, a.foreseen, b.foreseen, c.foreseen, d.foreseen),
    inside = interior;
  // Edges that are nearest at an end are a vertex against a face as well.
  if (!isFace && !inside && xOf(weights) * yOf(weights) == 0 && zOf(weights) * wOf(weights) == 0) return;
  const apart = weigh(weights, a.foreseen, b.foreseen, c.foreseen, d.foreseen),
    velocity = weigh(weights, a.velocity, b.velocity, c.velocity, d.velocity);
  let distance = length(apart);
  const speed = length(velocity),
    duration = least(pairs.duration, cloth.selfRound),
    approach = most(0, -dot(velocity, apart) / (distance + 1e-9)) + SPEED_DOUBT * speed;
  let gap = cloth.setting(layout.SETTING_SELF_DISTANCE);
  if (distance > REACH * gap + approach * duration) return;

  const restA = a.rest,
    restB = b.rest,
    restC = c.rest,
    restD = d.rest;
  // No point of a feature is farther from its corner than the longest edge there.
  if (REST_SHARE * (length(sub(restA, restC)) - (a.span + c.span) / 0.6) < gap) {
    gap = least(
      gap,
      REST_SHARE * length(weigh(nearest(isFace, restA, restB, restC, restD), restA, restB, restC, restD)),
    );
  }
  const masses = mul(mul(weights, weights), f32x4(a.inverseMass, b.inverseMass, c.inverseMass, d.inverseMass));
  const mobility = xOf(masses) + yOf(masses) + zOf(masses) + wOf(masses);
  // Pins that nearly carry a contact would lever the rest a long way.
  const lightest = most(most(a.inverseMass, b.inverseMass), most(c.inverseMass, d.inverseMass));
  if (gap < 1e-6 || distance > 2 * gap + approach * duration || !(mobility > 0.02 * lightest)) return;

  cloth.selfRound = least(cloth.selfRound, roundAt(cloth, speed));
  const last = pairsRecall(pairs, a, b, c, d);
  if (!v128.any_true(last) && distance < 1e-7) return;
  const pair = pairsAdd(pairs, a, b, c, d);
  pair.normal = distance < 1e-7 ? last : scale(apart, 1 / distance);
  pair.mass = 1 / mobility;
  if (dot(pair.normal, last) < 0) {
    // They have changed sides. Through each other, they go back; past a rim, the side is kept in case they slide over.
    pair.normal = inside ? f32x4.neg(pair.normal) : last;
    if (!inside) pair.mass = 0;
    distance = -distance;
  }
  pair.weights = weights;
  pair.level = dot(pair.normal, weigh(weights, a.offset, b.offset, c.offset, d.offset)) - most(distance - gap, 0);
  pair.recovery = most(gap - distance, 0);
}
