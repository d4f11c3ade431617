// Contacts of a collider's corners with the cloth's faces, and of its edges with the cloth's edges: the two kinds of
// pair in Bridson et al. 2002, "Robust treatment of collisions, contact and friction for cloth animation". We keep no
// history of a pair. Its normal is the one along which the collider stands out, so cloth that is cut comes free again.
import * as layout from "../../clothLayout";
import { constants } from "../cloth/constants";
import { Cloth, Face } from "../cloth/state";
import { intAt, item, pointAt } from "../memory";
import { edgeToEdge, interior, pointToTriangle } from "../self/features";
import { weigh } from "../self/pairs";
import { beginOverlap, nextOverlap } from "../spatial/overlap";
import {
  add,
  addScaled,
  anyGreater,
  cross,
  dot,
  least,
  length,
  lerp,
  lower,
  most,
  mul,
  normalize,
  point,
  rotate,
  scale,
  splat,
  sub,
  unrotate,
  upper,
  wOf,
  yOf,
  zero,
  zOf,
} from "../vector";
import { CollisionMesh } from "./collisionMesh";
import { SPEED_MARGIN } from "./extents";
import { across, nextTo } from "./nearest";
import { addContact, blend, isNear, isPierced, sample, Search, TOUCHING } from "./patchContact";
import { LEAST_GAP_SHARE } from "./pinch";
import { Nearness } from "./probe";

/** A feature whose surface falls away by less than this slope is flat: the particles alone keep cloth off it. */
const FLAT: f32 = 0.01;
/** Particles that agree with a normal by this much, one within 60° of it, lie on that side of the surface. */
const RESTS_ON: f32 = 0.5;

/** The face in hand, measured from the collider's origin, and the pair of features in hand. */
@unmanaged class Candidate {
  a: v128;
  b: v128;
  c: v128;
  /** The box round all that the face may meet in this round. */
  min: v128;
  max: v128;
  /** The way from the collider's feature to the cloth's point, which is a + v ab + w ac of the search's patch. */
  normal: v128;
  distance: f32;
  v: f32;
  w: f32;
  reach: f32;
  /** The slopes along the normal at which the surface leaves the feature: the least, the greatest, and their sum. */
  lowest: f32;
  highest: f32;
  sum: f32;
  count: f32;
  /** Whether the feature is on the border of an open mesh. */
  isRim: bool;
  face: Face;


  @inline corner(k: i32): v128 {
    return pointAt(changetype<usize>(this), k);
  }


  @inline misses(p: v128, q: v128): bool {
    return anyGreater(lower(p, q), this.max) || anyGreater(this.min, upper(p, q));
  }
}

const CANDIDATE = memory.data(offsetof<Candidate>(), 16);
const NEAR = memory.data(offsetof<Nearness>(), 16);


@inline function candidate(): Candidate {
  return changetype<Candidate>(CANDIDATE);
}

export function findFeatureContacts(search: Search, face: Face): void {
  const cloth = search.cloth,
    view = search.view,
    pair = candidate();
  let speed: f32 = 0;
  for (let k = 0; k < 3; k++) {
    const particle = cloth.particle(face.corner(k));
    v128.store(CANDIDATE + 16 * k, sub(particle.position, view.origin));
    speed = most(speed, length(sub(particle.velocity, view.drift)));
  }
  pair.face = face;
  pair.reach = 2 * search.thickness + (speed + view.spread + SPEED_MARGIN) * search.duration;
  pair.min = sub(lower(pair.a, lower(pair.b, pair.c)), splat(pair.reach));
  pair.max = add(upper(pair.a, upper(pair.b, pair.c)), splat(pair.reach));
  if (!view.collider.isMesh) return meetBox(search);
  for (let c = 0; c < view.pair.chunkCount; c++) {
    const chunk = view.pair.chunk(c),
      tree = chunk.tree!;
    beginOverlap();
    for (let t = nextOverlap(tree, pair.min, pair.max); t >= 0; t = nextOverlap(tree, pair.min, pair.max)) {
      meetTriangle(search, view.collider.mesh, chunk.firstTriangle + t);
    }
  }
}

/** The signs of a box's corner are the bits of its number. */
@inline function signsOf(corner: i32): v128 {
  return point(corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1);
}

/** The unit direction from a box's corner along one of its edges. */
@inline function inwards(search: Search, corner: i32, axis: i32): v128 {
  return rotate(search.view.rotation, scale(sub(signsOf(corner ^ (1 << axis)), signsOf(corner)), 0.5));
}


@inline function moveOfBoxCorner(search: Search, corner: i32): v128 {
  const now = search.view.collider.now,
    before = search.view.collider.before,
    signs = signsOf(corner);
  return sub(rotate(now.rotation, mul(signs, now.vector)), rotate(before.rotation, mul(signs, before.vector)));
}

function meetBox(search: Search): void {
  const rotation = search.view.rotation,
    half = search.view.vector,
    pair = candidate();
  const a = unrotate(rotation, pair.a),
    b = unrotate(rotation, pair.b),
    c = unrotate(rotation, pair.c);
  const inner = sub(half, splat(pair.reach));
  // For each axis, whether the face comes near the box's lower side and its upper one.
  const low = i32x4.bitmask(f32x4.lt(lower(a, lower(b, c)), f32x4.neg(inner)));
  const high = i32x4.bitmask(f32x4.gt(upper(a, upper(b, c)), inner));
  for (let corner = 0; corner < 8; corner++) {
    const sides = ((corner & high) | (~corner & low)) & 7;
    if (popcnt(sides) < 2) continue;
    const p = rotate(rotation, mul(signsOf(corner), half));
    if (sides == 7 && pairWithCorner(search, p)) {
      for (let axis = 0; axis < 3; axis++) noteSlope(inwards(search, corner, axis));
      keep(search, moveOfBoxCorner(search, corner));
    }
    for (let axis = 0; axis < 3; axis++) {
      const other = corner | (1 << axis);
      if (other == corner || (sides | (1 << axis)) != 7) continue;
      for (let side = 0; side < 3; side++) {
        const along = pairWithEdge(search, side, p, rotate(rotation, mul(signsOf(other), half)));
        if (along < 0) continue;
        noteSlope(inwards(search, corner, (axis + 1) % 3));
        noteSlope(inwards(search, corner, (axis + 2) % 3));
        keep(search, lerp(moveOfBoxCorner(search, corner), moveOfBoxCorner(search, other), along));
      }
    }
  }
}


@inline function moveOfPoint(mesh: CollisionMesh, index: i32): v128 {
  return sub(pointAt(mesh.points, index), pointAt(mesh.pointsBefore, index));
}

/** Each point and each edge is met through the first of its triangles. */
function meetTriangle(search: Search, mesh: CollisionMesh, triangle: i32): void {
  const whole = mesh.whole,
    triangles = whole.triangles;
  for (let corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
    const from = intAt(triangles, corner),
      to = intAt(triangles, nextTo(corner, 1));
    const p = whole.pointOf(from),
      q = whole.pointOf(to),
      first = intAt(mesh.cornerStarts, from);
    if (candidate().misses(p, q)) continue;
    if (intAt(mesh.corners, first) == corner && pairWithCorner(search, p)) {
      for (let i = first; i < intAt(mesh.cornerStarts, from + 1); i++) {
        if (across(mesh, intAt(mesh.corners, i)) < 0) candidate().isRim = true;
        for (let by = 1; by < 3; by++) {
          noteSlope(normalize(sub(whole.pointOf(intAt(triangles, nextTo(intAt(mesh.corners, i), by))), p)));
        }
      }
      keep(search, moveOfPoint(mesh, from));
    }
    const neighbour = across(mesh, corner);
    if (neighbour >= 0 && neighbour < triangle) continue;
    const edge = normalize(sub(q, p)),
      wing = wingOf(mesh, triangle, p, edge);
    const otherWing = neighbour < 0 ? wing : wingOf(mesh, neighbour, p, edge);
    if (length(add(wing, otherWing)) < 2 * FLAT) continue;
    for (let side = 0; side < 3; side++) {
      const along = pairWithEdge(search, side, p, q);
      if (along < 0) continue;
      noteSlope(wing);
      noteSlope(otherWing);
      candidate().isRim = neighbour < 0;
      keep(search, lerp(moveOfPoint(mesh, from), moveOfPoint(mesh, to), along));
    }
  }
}

/** The unit direction in which a triangle leaves its side through `p` along `edge`. */
function wingOf(mesh: CollisionMesh, triangle: i32, p: v128, edge: v128): v128 {
  let inward = zero();
  for (let k = 0; k < 3; k++) inward = add(inward, sub(mesh.whole.cornerOf(triangle, k), p));
  return normalize(addScaled(inward, edge, -dot(inward, edge)));
}

/** Pairs the face with a corner. False if that is out of reach. */
function pairWithCorner(search: Search, p: v128): bool {
  const pair = candidate(),
    a = pair.a,
    b = pair.b,
    c = pair.c;
  if (pair.misses(p, p)) return false;
  const weights = pointToTriangle(p, a, b, c),
    away = f32x4.neg(weigh(weights, p, a, b, c));
  search.a = pair.face.a;
  search.b = pair.face.b;
  search.c = pair.face.c;
  return begin(away, cross(sub(b, a), sub(c, a)), -zOf(weights), -wOf(weights));
}

/** Pairs a side of the face with an edge. Returns how far along pq they are nearest, or -1 if they make no pair. */
function pairWithEdge(search: Search, side: i32, p: v128, q: v128): f32 {
  const pair = candidate(),
    next = side == 2 ? 0 : side + 1,
    a = pair.corner(side),
    b = pair.corner(next);
  if (!(pair.face.owns & (layout.OWNS_EDGE << side))) return -1;
  const weights = edgeToEdge(a, b, p, q);
  // At their ends, a particle or a corner has the contact.
  if (!interior) return -1;
  search.a = pair.face.corner(side);
  search.b = search.c = pair.face.corner(next);
  return begin(weigh(weights, a, b, p, q), cross(sub(b, a), sub(q, p)), yOf(weights), 0) ? -wOf(weights) : -1;
}

/** `away` leads from the collider to the cloth, and `square` is at right angles to both features. */
@inline function begin(away: v128, square: v128, v: f32, w: f32): bool {
  const pair = candidate();
  pair.normal = normalize(interior || length(away) < TOUCHING ? square : away);
  pair.distance = dot(pair.normal, away);
  pair.v = v;
  pair.w = w;
  pair.lowest = 1;
  pair.highest = -1;
  pair.sum = pair.count = 0;
  pair.isRim = false;
  return abs(pair.distance) < pair.reach;
}


@inline function noteSlope(direction: v128): void {
  const pair = candidate(),
    slope = dot(pair.normal, direction);
  pair.lowest = least(pair.lowest, slope);
  pair.highest = most(pair.highest, slope);
  pair.sum += slope;
  pair.count++;
}

/** How far the normal agrees with those of the face's own particles, as a sum of cosines. */
function agreementOf(cloth: Cloth): f32 {
  let sum: f32 = 0;
  for (let k = 0; k < 3; k++) {
    const index = candidate().face.corner(k);
    if (isNear(cloth, index)) sum += dot(item<Nearness>(cloth.nearness, index).normal, candidate().normal);
  }
  return sum;
}

/**
 * Turns the normal to the side that the surface falls away from, and says whether the feature leads on that side. The
 * cloth turns during a round, so a slope may rise by as much as they fall on average: the sharper, the more leeway.
 * A rim leads on both sides of cloth that lies along it, so there the particles have a say, and failing them gravity.
 */
function standsOut(search: Search): bool {
  const pair = candidate(),
    mean = pair.sum / pair.count;
  if (mean > (pair.isRim ? agreementOf(search.cloth) + FLAT * dot(constants().up, pair.normal) : 0)) {
    pair.normal = f32x4.neg(pair.normal);
    pair.distance = -pair.distance;
  }
  return pair.isRim || abs(mean) - (mean > 0 ? -pair.lowest : pair.highest) > FLAT;
}

/** Whether cloth that is behind the feature is cut by it. It is also behind a thin plate's far edge, or a groove. */
function isCut(search: Search): bool {
  const pair = candidate(),
    near = changetype<Nearness>(NEAR),
    agreement = agreementOf(search.cloth);
  // An open mesh has no inside to probe for.
  if (pair.isRim && interior && agreement > RESTS_ON) return true;
  return agreement > FLAT && sample(search, pair.v, pair.w, pair.reach, near) && near.distance <= TOUCHING;
}

/** Makes the pair's contact, if it has one. `move` is the feature's own, between the collider's poses. */
function keep(search: Search, move: v128): void {
  const cloth = search.cloth,
    view = search.view,
    pair = candidate(),
    near = changetype<Nearness>(NEAR);
  if (!standsOut(search) || (pair.distance < -TOUCHING && !isCut(search))) return;
  for (let k = 0; k < 3; k++) {
    const index = pair.face.corner(k),
      own = item<Nearness>(cloth.nearness, index);
    // A particle that is inside must not be held there.
    if (isNear(cloth, index) && own.distance < 0 && dot(own.normal, pair.normal) < -FLAT) return;
  }
  const a = cloth.particle(search.a),
    b = cloth.particle(search.b),
    c = cloth.particle(search.c);
  near.normal = pair.normal;
  near.distance = pair.distance;
  near.surfaceVelocity = addScaled(view.originVelocity, move, view.progressRate);
  const closing = dot(
    sub(blend(a.velocity, b.velocity, c.velocity, pair.v, pair.w), near.surfaceVelocity),
    near.normal,
  );
  near.expected = near.distance + least(0, closing * search.duration);
  if (near.expected > 2 * search.thickness + SPEED_MARGIN * search.duration) return;
  if (isPierced(search, search.a, search.b)) return;
  if (search.c != search.b && (isPierced(search, search.b, search.c) || isPierced(search, search.c, search.a))) return;
  addContact(search, pair.v, pair.w, near, LEAST_GAP_SHARE * search.thickness);
}
