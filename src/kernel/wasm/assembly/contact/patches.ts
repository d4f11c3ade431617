// Contacts between a collider and the insides of the cloth's edges and faces.
//
// Each near particle knows the collider's tangent plane. Over a convex surface those planes bound the distance from
// below, and the bound is least where they meet: at a box's edge, exactly over that edge. So the collider is probed
// there, and only if the bound leaves doubt. That misses corners, which convexFeatures.ts sees to.
import * as layout from "../../clothLayout";
import { Cloth, Face } from "../cloth/state";
import { item } from "../memory";
import { add, addScaled, clamp, cross, dot, least, length, most, normalize, scale, sub, zero } from "../vector";
import { findFeatureContacts } from "./convexFeatures";
import { addContact, GAP_SHARE, isNear, isPierced, sample, Search } from "./patchContact";
import { Nearness, View } from "./probe";

/** Over a longer stretch the collider may not be convex, so longer edges are probed in pieces. In metres. */
const LONGEST_PIECE: f32 = 0.06;
const MAX_HALVINGS = 4;
/** The collider is probed where it may come within this many gaps. */
const DOUBT: f32 = 1.2;
/** A face whose corners' normals have at least this cosine lies over one smooth stretch of a skin. */
const SMOOTH: f32 = 0.6;
/** A hard collider may have edges, so there the normals must agree better, and the corners be outside. */
const SMOOTH_IF_HARD: f32 = 0.8;

const SEARCH = memory.data(offsetof<Search>(), 16);
/** Three for corners that are not near, one per halving, and one for the last probe. */
const SAMPLES = memory.data((MAX_HALVINGS + 4) * offsetof<Nearness>(), 16);

export function findPatchContacts(cloth: Cloth, view: View, duration: f32): void {
  const search = changetype<Search>(SEARCH);
  search.cloth = cloth;
  search.view = view;
  search.duration = duration;
  search.thickness = cloth.setting(layout.SETTING_THICKNESS);

  for (let k = 0, count = cloth.size(layout.LIST_FACES); k < count; k++) {
    const face = cloth.face(k),
      nearCount = i32(isNear(cloth, face.a)) + i32(isNear(cloth, face.b)) + i32(isNear(cloth, face.c));
    if (nearCount == 0) continue;
    if (cloth.isPinned(face)) break;
    search.isSmooth = false;
    if (isClear(search, face, nearCount == 3)) continue;
    for (let side = 0; side < 3; side++) {
      const a = face.corner(side),
        b = face.corner(side == 2 ? 0 : side + 1);
      if (!(face.owns & (layout.OWNS_EDGE << side)) || !(isNear(cloth, a) || isNear(cloth, b))) continue;
      search.a = a;
      search.b = search.c = b;
      searchEdge(
        search,
        sub(cloth.particle(b).position, cloth.particle(a).position),
        0,
        1,
        nearnessOf(cloth, a, 0),
        nearnessOf(cloth, b, 1),
        0,
      );
    }
    search.a = face.a;
    search.b = face.b;
    search.c = face.c;
    searchFace(search);
    if (meetsFeatures(search) && !isAbovePlanes(search, face)) findFeatureContacts(search, face);
  }
}

/** Over a smooth stretch the probes are enough, and the features would be many. */
@inline function meetsFeatures(search: Search): bool {
  return search.view.isHard && !search.isSmooth;
}

/**
 * A quick bound for a whole face. The blend of its corners' planes lies under the blend of their distances by
 * Σ weight i × weight j × (normal i - normal j) . (corner i - corner j), and the products of the weights sum to at most 1/3.
 */
@inline function isClear(search: Search, face: Face, allNear: bool): bool {
  const cloth = search.cloth,
    a = cloth.particle(face.a),
    b = cloth.particle(face.b),
    c = cloth.particle(face.c);
  const nearA = nearnessOf(cloth, face.a, 0),
    nearB = nearnessOf(cloth, face.b, 1),
    nearC = nearnessOf(cloth, face.c, 2);
  const lowest = least(nearA.outlook, least(nearB.outlook, nearC.outlook)),
    room = lowest - DOUBT * GAP_SHARE * search.thickness;
  const span = most(a.span, most(b.span, c.span));
  if (room > span) return true;
  if (!allNear || span > 0.6 * LONGEST_PIECE) return false;
  const turnB = sub(nearB.normal, nearA.normal),
    turnC = sub(nearC.normal, nearA.normal);
  const ab = sub(b.position, a.position),
    ac = sub(c.position, a.position);
  const bulge = most(dot(turnB, ab), most(dot(turnC, ac), dot(sub(turnC, turnB), sub(ac, ab))));
  if (room * 3 > bulge && room > 0) return true;
  const turn = most(dot(turnB, turnB), dot(turnC, turnC));
  search.isSmooth = search.view.isHard ? turn < 2 - 2 * SMOOTH_IF_HARD && lowest > 0 : turn < 2 - 2 * SMOOTH;
  return false;
}

/** Whether a small face is clear of the plane of each of its near corners. The collider is taken to lie behind them. */
function isAbovePlanes(search: Search, face: Face): bool {
  const cloth = search.cloth;
  for (let k = 0; k < 3; k++) {
    const index = face.corner(k),
      own = cloth.particle(index),
      near = item<Nearness>(cloth.nearness, index);
    if (own.span > 0.6 * LONGEST_PIECE) return false;
    if (!isNear(cloth, index)) continue;
    let lowest = near.outlook;
    for (let by = 1; by < 3; by++) {
      const other = cloth.particle(face.corner((k + by) % 3));
      const height = near.distance + dot(near.normal, sub(other.position, own.position));
      const fall = least(0, dot(near.normal, sub(other.velocity, near.surfaceVelocity))) * search.duration;
      lowest = least(lowest, height + fall);
    }
    if (lowest <= DOUBT * GAP_SHARE * search.thickness) return false;
  }
  return true;
}

/** For a particle that is not near: at least its span away, in no known direction. */
@inline function nearnessOf(cloth: Cloth, index: i32, spare: i32): Nearness {
  if (isNear(cloth, index)) return item<Nearness>(cloth.nearness, index);
  return markFar(item<Nearness>(SAMPLES, spare), cloth.particle(index).span + cloth.setting(layout.SETTING_THICKNESS));
}


@inline function markFar(near: Nearness, distance: f32): Nearness {
  near.normal = zero();
  near.distance = near.expected = near.outlook = distance;
  return near;
}

/** Searches the part of the edge from `t0` to `t1`, which is the vector `piece`. */
function searchEdge(
  search: Search,
  piece: v128,
  t0: f32,
  t1: f32,
  start: Nearness,
  end: Nearness,
  halvings: i32,
): void {
  const d0 = start.outlook,
    d1 = end.outlook,
    size = length(piece),
    doubt = search.thickness * GAP_SHARE;
  if (d0 + d1 - size > 2 * doubt) return;
  if (size > LONGEST_PIECE && halvings < MAX_HALVINGS) {
    if (halvings == 0 && isPierced(search, search.a, search.b)) return;
    const t = (t0 + t1) * 0.5,
      half = scale(piece, 0.5),
      middle = item<Nearness>(SAMPLES, 3 + halvings);
    if (sample(search, t, 0, size, middle)) addIfClose(search, t, 0, middle);
    else markFar(middle, 0.5 * size + search.thickness);
    searchEdge(search, half, t0, t, start, middle, halvings + 1);
    searchEdge(search, half, t, t1, middle, end, halvings + 1);
    return;
  }
  const slope0 = v128.any_true(start.normal) ? dot(start.normal, piece) : -size;
  const slope1 = v128.any_true(end.normal) ? dot(end.normal, piece) : size;
  if (slope0 >= 0 || slope1 <= 0) return;
  const along = clamp((d1 - slope1 - d0) / (slope0 - slope1), 0.05, 0.95);
  if (most(d0 + slope0 * along, d1 - slope1 * (1 - along)) > DOUBT * doubt) return;
  if (halvings == 0 && isPierced(search, search.a, search.b)) return;
  const t = t0 + (t1 - t0) * along,
    near = item<Nearness>(SAMPLES, 3 + MAX_HALVINGS);
  if (!sample(search, t, 0, size, near)) return;
  // Where an edge is nearest, the way out is square to it.
  turnTo(near, addScaled(near.normal, piece, -dot(near.normal, piece) / (size * size)));
  addIfClose(search, t, 0, near);
}

function searchFace(search: Search): void {
  const cloth = search.cloth,
    a = nearnessOf(cloth, search.a, 0),
    b = nearnessOf(cloth, search.b, 1),
    c = nearnessOf(cloth, search.c, 2);
  const corner = cloth.particle(search.a).position;
  const ab = sub(cloth.particle(search.b).position, corner),
    ac = sub(cloth.particle(search.c).position, corner);
  const centre = scale(add(ab, ac), 1.0 / 3);
  const normalA = normalOr(a, f32x4.neg(centre)),
    normalB = normalOr(b, sub(ab, centre)),
    normalC = normalOr(c, sub(ac, centre));
  // Corner i's bound at a + v ab + w ac is level[i] + v normal[i].ab + w normal[i].ac. Solve for where all three agree.
  const levelA = a.outlook;
  const toB = b.outlook - dot(normalB, ab) - levelA,
    toC = c.outlook - dot(normalC, ac) - levelA;
  const fromB = sub(normalA, normalB),
    fromC = sub(normalA, normalC);
  const bv = dot(fromB, ab),
    bw = dot(fromB, ac),
    cv = dot(fromC, ab),
    cw = dot(fromC, ac),
    determinant = bv * cw - bw * cv;
  const v = (toB * cw - bw * toC) / determinant,
    w = (bv * toC - toB * cv) / determinant;
  if (!(v > 0 && w > 0 && v + w < 1)) return;
  if (levelA + v * dot(normalA, ab) + w * dot(normalA, ac) > search.thickness * GAP_SHARE) return;
  if (
    isPierced(search, search.a, search.b) ||
    isPierced(search, search.b, search.c) ||
    isPierced(search, search.c, search.a)
  )
    return;
  const near = item<Nearness>(SAMPLES, 3 + MAX_HALVINGS);
  if (!sample(search, v, w, most(length(ab), length(ac)), near)) return;
  const normal = normalize(cross(ab, ac));
  turnTo(near, scale(normal, dot(normal, near.normal)));
  addIfClose(search, v, w, near);
}


@inline function normalOr(near: Nearness, outward: v128): v128 {
  return v128.any_true(near.normal) ? near.normal : normalize(outward);
}

/** Turns the plane about the collider's point to face along `part`, a projection of its normal, unless little is left. */
@inline function turnTo(near: Nearness, part: v128): void {
  const share = length(part);
  if (share < 0.5) return;
  near.normal = scale(part, 1 / share);
  near.distance *= share;
  near.expected *= share;
}

/** A probe's plane is a guess, which would fight a feature's exact one. There it only frees cloth that is inside. */
@inline function addIfClose(search: Search, v: f32, w: f32, near: Nearness): void {
  if (meetsFeatures(search) ? near.distance >= 0 : near.expected > 2 * search.thickness) return;
  addContact(search, v, w, near, -Infinity);
}
