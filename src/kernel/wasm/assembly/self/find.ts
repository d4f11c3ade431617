// Finds where the cloth may meet itself: vertices against faces (their rims and corners included, which covers
// particle against particle), and edges against edges.
import * as layout from "../../clothLayout";
import { Cloth, Face } from "../cloth/state";
import { intAt, item } from "../memory";
import { add, cross, dot, dots, lane0, lane1, lane2, least, length, lower, most, mul, scale, sub, upper, wOf, xOf, xs, yOf, ys, zOf, zs } from "../vector";
import { edgeToEdge, interior, pointToTriangle } from "./features";
import { gridInsert, gridQuery } from "./grid";
import { boxFaces, FACES_PER_GROUP, overlapping, Quartet, Sweep } from "./groups";
import { Pairs, pairsAdd, pairsCreate, pairsRecall, pairsTurnOver, weigh } from "./pairs";

/** Allows for velocities changing within a round, as a share of the relative speed. */
const SPEED_DOUBT: f32 = 0.5;
/** Features that are close in the rest shape keep only this share of their distance there. */
const REST_SHARE: f32 = 0.4;

/** Call after `roundLength`, which measures the cloth's extent. */
export function findSelfContacts(cloth: Cloth, duration: f32): void {
  if (!cloth.pairs) cloth.pairs = changetype<usize>(pairsCreate());
  const pairs = changetype<Pairs>(cloth.pairs);
  pairsTurnOver(pairs);
  boxFaces(cloth, pairs, duration);
  for (let group = 0, grid = pairs.grid; group < grid.count; group++) {
    gridInsert(grid, group); // each group meets only those before it and itself, so that each pair comes up once
    gridQuery(grid, grid.box(group).min, grid.box(group).max);
    for (let i = 0; i < grid.foundCount; i++) meetGroups(cloth, pairs, group, intAt(grid.found, i), duration);
  }
}

function meetGroups(cloth: Cloth, pairs: Pairs, group: i32, other: i32, duration: f32): void {
  const min = pairs.grid.box(other).min, max = pairs.grid.box(other).max;
  for (let own = overlapping(pairs, group, lane0(min), lane1(min), lane2(min), lane0(max), lane1(max), lane2(max)); own; own &= own - 1) {
    const index = FACES_PER_GROUP * group + ctz(own), lane = changetype<usize>(item<Quartet>(pairs.quartets, index / 4)) + 4 * (index & 3);
    let met = overlapping(
      pairs, other, v128.load32_splat(lane), v128.load32_splat(lane, 16), v128.load32_splat(lane, 32),
      v128.load32_splat(lane, 48), v128.load32_splat(lane, 64), v128.load32_splat(lane, 80),
    );
    if (group == other) met &= (1 << ctz(own)) - 1;
    for (; met; met &= met - 1) meetFaces(cloth, pairs, cloth.face(index), cloth.face(FACES_PER_GROUP * other + ctz(met)), duration);
  }
}

@inline function meetFaces(cloth: Cloth, pairs: Pairs, one: Face, other: Face, duration: f32): void {
  const sweeps = pairs.sweeps;
  const a = item<Sweep>(sweeps, one.a), b = item<Sweep>(sweeps, one.b), c = item<Sweep>(sweeps, one.c);
  const d = item<Sweep>(sweeps, other.a), e = item<Sweep>(sweeps, other.b), f = item<Sweep>(sweeps, other.c);
  const corners = v128.load(changetype<usize>(other));
  const shared = v128.or(v128.or(i32x4.eq(corners, i32x4.splat(one.a)), i32x4.eq(corners, i32x4.splat(one.b))), i32x4.eq(corners, i32x4.splat(one.c)));
  const normal = cross(sub(b.from, a.from), sub(c.from, a.from));
  if (i32x4.bitmask(shared) & 7) {
    // Faces with a corner in common meet only in a fold.
    if (dot(normal, cross(sub(e.from, d.from), sub(f.from, d.from))) >= 0) return;
  } else {
    const gap: f32 = 1.5 * cloth.setting(layout.SETTING_SELF_DISTANCE);
    const apart = sub(add(add(d.from, e.from), f.from), add(add(a.from, b.from), c.from));
    if (staysApart(apart, a, b, c, d, e, f, gap)) return;
    if (staysApart(dot(normal, apart) < 0 ? f32x4.neg(normal) : normal, a, b, c, d, e, f, gap)) return;
  }
  meetFeatures(cloth, pairs, one, other, duration);
}

/** Whether, along `axis`, the second face is beyond the first by `gap` at both ends of the round. */
@inline function staysApart(axis: v128, a: Sweep, b: Sweep, c: Sweep, d: Sweep, e: Sweep, f: Sweep, gap: f32): bool {
  const x = lane0(axis), y = lane1(axis), z = lane2(axis);
  // Lanes: the first face's corner at the start and at the end, then the second's.
  const first = along(x, y, z, a, d), second = along(x, y, z, b, e), third = along(x, y, z, c, f);
  const highest = upper(upper(first, second), third), lowest = lower(lower(first, second), third);
  const room = sub(v128.shuffle<f32>(lowest, lowest, 2, 3, 2, 3), highest), narrowest = least(xOf(room), yOf(room));
  return narrowest > 0 && narrowest * narrowest > gap * gap * dot(axis, axis);
}

@inline function along(x: v128, y: v128, z: v128, one: Sweep, other: Sweep): v128 {
  const p = one.from, q = one.to, r = other.from, s = other.to;
  return dots(xs(p, q, r, s), ys(p, q, r, s), zs(p, q, r, s), x, y, z);
}

/** Each face brings only the corners and edges that it looks after, so that no pair of them comes up twice. */
function meetFeatures(cloth: Cloth, pairs: Pairs, one: Face, other: Face, duration: f32): void {
  meetCorners(cloth, pairs, one, other, duration);
  meetCorners(cloth, pairs, other, one, duration);
  for (let own = one.owns & 7; own; own &= own - 1) {
    const a = one.corner(ctz(own)), b = one.corner((ctz(own) + 1) % 3);
    for (let others = other.owns & 7; others; others &= others - 1) {
      const c = other.corner(ctz(others)), d = other.corner((ctz(others) + 1) % 3);
      if (a != c && a != d && b != c && b != d) consider(cloth, pairs, a, b, c, d, false, duration);
    }
  }
}

function meetCorners(cloth: Cloth, pairs: Pairs, owner: Face, face: Face, duration: f32): void {
  for (let own = owner.owns / layout.OWNS_CORNER; own; own &= own - 1) {
    const p = owner.corner(ctz(own));
    if (p != face.a && p != face.b && p != face.c) consider(cloth, pairs, p, face.a, face.b, face.c, true, duration);
  }
}

@inline function nearest(isFace: bool, a: v128, b: v128, c: v128, d: v128): v128 {
  return isFace ? pointToTriangle(a, b, c, d) : edgeToEdge(a, b, c, d);
}

function consider(cloth: Cloth, pairs: Pairs, i: i32, j: i32, k: i32, l: i32, isFace: bool, duration: f32): void {
  const a = cloth.particle(i), b = cloth.particle(j), c = cloth.particle(k), d = cloth.particle(l);
  const weights = nearest(isFace, a.position, b.position, c.position, d.position), inside = interior;
  // Edges that are nearest at an end are a vertex against a face as well.
  if (!isFace && !inside && (xOf(weights) * yOf(weights) == 0) && (zOf(weights) * wOf(weights) == 0)) return;
  const apart = weigh(weights, a.position, b.position, c.position, d.position), velocity = weigh(weights, a.velocity, b.velocity, c.velocity, d.velocity);
  let distance = length(apart);
  const approach = most(0, -dot(velocity, apart) / (distance + 1e-9)) + SPEED_DOUBT * length(velocity);
  let gap = cloth.setting(layout.SETTING_SELF_DISTANCE);
  if (distance > 1.5 * gap + approach * duration) return;

  const restA = a.rest, restB = b.rest, restC = c.rest, restD = d.rest;
  gap = least(gap, REST_SHARE * length(weigh(nearest(isFace, restA, restB, restC, restD), restA, restB, restC, restD)));
  const masses = mul(mul(weights, weights), f32x4(a.inverseMass, b.inverseMass, c.inverseMass, d.inverseMass));
  const mobility = xOf(masses) + yOf(masses) + zOf(masses) + wOf(masses);
  // Pins that nearly carry a contact would lever the rest a long way.
  const lightest = most(most(a.inverseMass, b.inverseMass), most(c.inverseMass, d.inverseMass));
  if (gap < 1e-6 || distance > 2 * gap + approach * duration || !(mobility > 0.02 * lightest)) return;

  const last = pairsRecall(pairs, a, b, c, d);
  if (!last && distance < 1e-7) return;
  const pair = pairsAdd(pairs, a, b, c, d);
  pair.normal = distance < 1e-7 ? last!.normal : scale(apart, 1 / distance);
  pair.mass = 1 / mobility;
  if (last && dot(pair.normal, last.normal) < 0) {
    // They have changed sides. Through each other, they go back; past a rim, the side is kept in case they slide over.
    pair.normal = inside ? f32x4.neg(pair.normal) : last.normal;
    if (!inside) pair.mass = 0;
    distance = -distance;
  }
  pair.weights = weights;
  pair.level = dot(pair.normal, weigh(weights, a.offset, b.offset, c.offset, d.offset)) - most(distance - gap, 0);
  pair.recovery = most(gap - distance, 0);
}
