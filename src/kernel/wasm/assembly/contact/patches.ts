// Contacts between a collider and the insides of the cloth's edges and faces.
//
// Each near particle knows the collider's tangent plane. Over a convex surface those planes bound the distance from
// below, and the bound is least where they meet: at a box's edge, exactly over that edge. So the collider is probed
// there, and only if the bound leaves doubt.
import * as layout from "../../clothLayout";
import { Cloth, Face, Particle } from "../cloth/state";
import { item, reserve } from "../memory";
import { add, addScaled, clamp, cross, dot, least, length, lerp, most, normalize, scale, sub, zero } from "../vector";
import { isInWay } from "./nearest";
import { Nearness, probe, View } from "./probe";
import { PatchContact, slideOf } from "./records";
import { squeezeOf } from "./squeeze";
import { Memory } from "./tie";

/** Edges and faces keep this share of the thickness, so that on a smooth body the vertices do the work. */
const GAP_SHARE: f32 = 0.5;
/** Over a longer stretch the collider may not be convex, so longer edges are probed in pieces. In metres. */
const LONGEST_PIECE: f32 = 0.06;
const MAX_HALVINGS = 4;
/** The collider is probed where it may come within this many gaps. */
const DOUBT: f32 = 1.2;
/** A face whose corners' normals have at least this cosine lies over one smooth stretch of a skin. */
const SMOOTH: f32 = 0.6;

/** What the search of one collider needs throughout. */
@unmanaged class Search {
  cloth: Cloth;
  view: View;
  duration: f32;
  thickness: f32;
  /** Whether the corners of the face in hand see one smooth stretch of the collider. */
  isSmooth: bool;
  a: i32;
  b: i32;
  c: i32;
}

const THREAD_SLOTS = 512;
const THREADS = memory.data(16 * THREAD_SLOTS, 16);
const SEARCH = memory.data(offsetof<Search>(), 16);
const PAST = memory.data(offsetof<Memory>(), 16);
/** Three for corners that are not near, one per halving, and one for the last probe. */
const SAMPLES = memory.data((MAX_HALVINGS + 4) * offsetof<Nearness>(), 16);

export function findPatchContacts(cloth: Cloth, view: View, duration: f32): void {
  const search = changetype<Search>(SEARCH);
  search.cloth = cloth;
  search.view = view;
  search.duration = duration;
  search.thickness = cloth.setting(layout.SETTING_THICKNESS);

  for (let k = 0, count = cloth.size(layout.LIST_FACES); k < count; k++) {
    const face = cloth.face(k), nearCount = i32(isNear(cloth, face.a)) + i32(isNear(cloth, face.b)) + i32(isNear(cloth, face.c));
    if (nearCount == 0) continue;
    search.isSmooth = false;
    if (isClear(search, face, nearCount == 3)) continue;
    for (let side = 0; side < 3; side++) {
      const a = face.corner(side), b = face.corner(side == 2 ? 0 : side + 1);
      if (!(face.owns & (layout.OWNS_EDGE << side)) || !(isNear(cloth, a) || isNear(cloth, b))) continue;
      search.a = a;
      search.b = search.c = b;
      searchEdge(search, sub(cloth.particle(b).position, cloth.particle(a).position), 0, 1, nearnessOf(cloth, a, 0), nearnessOf(cloth, b, 1), 0);
    }
    search.a = face.a;
    search.b = face.b;
    search.c = face.c;
    searchFace(search);
  }
}

/**
 * A quick bound for a whole face. The blend of its corners' planes lies under the blend of their distances by
 * Σ weight i × weight j × (normal i - normal j) . (corner i - corner j), and the products of the weights sum to at most 1/3.
 */
@inline function isClear(search: Search, face: Face, allNear: bool): bool {
  const cloth = search.cloth, a = cloth.particle(face.a), b = cloth.particle(face.b), c = cloth.particle(face.c);
  const nearA = nearnessOf(cloth, face.a, 0), nearB = nearnessOf(cloth, face.b, 1), nearC = nearnessOf(cloth, face.c, 2);
  const room = least(nearA.outlook, least(nearB.outlook, nearC.outlook)) - DOUBT * GAP_SHARE * search.thickness;
  const span = most(a.span, most(b.span, c.span));
  if (room > span) return true;
  if (!allNear || span > 0.6 * LONGEST_PIECE) return false;
  const turnB = sub(nearB.normal, nearA.normal), turnC = sub(nearC.normal, nearA.normal);
  const ab = sub(b.position, a.position), ac = sub(c.position, a.position);
  const bulge = most(dot(turnB, ab), most(dot(turnC, ac), dot(sub(turnC, turnB), sub(ac, ab))));
  if (room * 3 > bulge && room > 0) return true;
  search.isSmooth = most(dot(turnB, turnB), dot(turnC, turnC)) < 2 - 2 * SMOOTH;
  return false;
}

/**
 * Whether an edge leads from a pin through the collider even in the animated pose, as a cape does through a collar.
 * No push can free it, and trying would crumple the cloth beside it.
 */
function isThreaded(search: Search, a: i32, b: i32): bool {
  const cloth = search.cloth, collider = search.view.collider, pin = cloth.particle(a).inverseMass == 0 ? a : b;
  if (cloth.particle(pin).inverseMass > 0) return false;
  if (cornerGap(search, pin) < 0) return true;
  if (!collider.isMesh) return false;
  // The answer holds for the whole step, and the same few edges ask in every round.
  const slot = THREADS + 16 * ((31 * pin + a + b) & (THREAD_SLOTS - 1)), key = i32x4(pin, a + b, changetype<i32>(collider), 0);
  const known = v128.load(slot);
  if ((i32x4.bitmask(i32x4.eq(known, key)) & 7) == 7) return i32x4.extract_lane(known, 3) != 0;
  const from = cloth.particle(pin).target, edge = sub(cloth.particle(a + b - pin).target, from), now = collider.now;
  const crosses = isInWay(search.view.tie, sub(from, cloth.local(now.x, now.y, now.z)), normalize(edge), length(edge));
  v128.store(slot, i32x4.replace_lane(key, 3, i32(crosses)));
  return crosses;
}

/** Call at the start of each step. */
export function forgetThreads(): void {
  memory.fill(THREADS, 0, 16 * THREAD_SLOTS);
}

@inline function isNear(cloth: Cloth, index: i32): bool {
  return item<Nearness>(cloth.nearness, index).stamp == cloth.stamp;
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
function searchEdge(search: Search, piece: v128, t0: f32, t1: f32, start: Nearness, end: Nearness, halvings: i32): void {
  const d0 = start.outlook, d1 = end.outlook, size = length(piece), doubt = search.thickness * GAP_SHARE;
  if (d0 + d1 - size > 2 * doubt) return;
  if (size > LONGEST_PIECE && halvings < MAX_HALVINGS) {
    if (halvings == 0 && isThreaded(search, search.a, search.b)) return;
    const t = (t0 + t1) * 0.5, half = scale(piece, 0.5), middle = item<Nearness>(SAMPLES, 3 + halvings);
    if (sample(search, t, 0, size, middle)) addContact(search, t, 0, middle);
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
  if (halvings == 0 && isThreaded(search, search.a, search.b)) return;
  const t = t0 + (t1 - t0) * along, near = item<Nearness>(SAMPLES, 3 + MAX_HALVINGS);
  if (!sample(search, t, 0, size, near)) return;
  // Where an edge is nearest, the way out is square to it.
  turnTo(near, addScaled(near.normal, piece, -dot(near.normal, piece) / (size * size)));
  addContact(search, t, 0, near);
}

function searchFace(search: Search): void {
  const cloth = search.cloth, a = nearnessOf(cloth, search.a, 0), b = nearnessOf(cloth, search.b, 1), c = nearnessOf(cloth, search.c, 2);
  const corner = cloth.particle(search.a).position;
  const ab = sub(cloth.particle(search.b).position, corner), ac = sub(cloth.particle(search.c).position, corner);
  const centre = scale(add(ab, ac), 1.0 / 3);
  const normalA = normalOr(a, f32x4.neg(centre)), normalB = normalOr(b, sub(ab, centre)), normalC = normalOr(c, sub(ac, centre));
  // Corner i's bound at a + v ab + w ac is level[i] + v normal[i].ab + w normal[i].ac. Solve for where all three agree.
  const levelA = a.outlook;
  const toB = b.outlook - dot(normalB, ab) - levelA, toC = c.outlook - dot(normalC, ac) - levelA;
  const fromB = sub(normalA, normalB), fromC = sub(normalA, normalC);
  const bv = dot(fromB, ab), bw = dot(fromB, ac), cv = dot(fromC, ab), cw = dot(fromC, ac), determinant = bv * cw - bw * cv;
  const v = (toB * cw - bw * toC) / determinant, w = (bv * toC - toB * cv) / determinant;
  if (!(v > 0 && w > 0 && v + w < 1)) return;
  if (levelA + v * dot(normalA, ab) + w * dot(normalA, ac) > search.thickness * GAP_SHARE) return;
  if (isThreaded(search, search.a, search.b) || isThreaded(search, search.b, search.c) || isThreaded(search, search.c, search.a)) return;
  const near = item<Nearness>(SAMPLES, 3 + MAX_HALVINGS);
  if (!sample(search, v, w, most(length(ab), length(ac)), near)) return;
  const normal = normalize(cross(ab, ac));
  turnTo(near, scale(normal, dot(normal, near.normal)));
  addContact(search, v, w, near);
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

@inline function blend(a: v128, b: v128, c: v128, v: f32, w: f32): v128 {
  return addScaled(lerp(a, b, v), sub(c, a), w);
}

/** Probes from the point a + v ab + w ac of a patch about `size` wide. */
function sample(search: Search, v: f32, w: f32, size: f32, out: Nearness): bool {
  const cloth = search.cloth, a = cloth.particle(search.a), b = cloth.particle(search.b), c = cloth.particle(search.c);
  const past = changetype<Memory>(PAST), view = search.view, tie = view.tie;
  if (view.collider.isMesh) {
    const pastA = tie.memoryOf(search.a), pastB = tie.memoryOf(search.b), pastC = tie.memoryOf(search.c);
    past.triangle = isNear(cloth, search.a) && (v < 0.5 || !isNear(cloth, search.b)) ? pastA.triangle : pastB.triangle;
    past.trust = search.isSmooth && view.collider.hull.isFlesh ? 1 : 0;
    past.clearance = 0;
    past.side = pastA.side == pastB.side && pastA.side == pastC.side ? pastA.side : 0;
    past.depth = most(pastA.depth, most(pastB.depth, pastC.depth));
  }
  const velocity = blend(a.velocity, b.velocity, c.velocity, v, w);
  const speed = length(sub(velocity, view.drift)) + view.spread;
  const reach = search.thickness + 0.5 * size + speed * search.duration;
  if (!probe(view, blend(a.position, b.position, c.position, v, w), reach, past, out)) return false;
  out.expected = out.distance + least(0, dot(sub(velocity, out.surfaceVelocity), out.normal) * search.duration);
  out.outlook = most(out.expected, least(out.distance, search.thickness));
  return true;
}

function addContact(search: Search, v: f32, w: f32, near: Nearness): void {
  if (near.expected > 2 * search.thickness) return;
  const cloth = search.cloth, a = cloth.particle(search.a), b = cloth.particle(search.b), c = cloth.particle(search.c), u: f32 = 1 - v - w;
  // Beside a pin, a small push would lever the free end a long way.
  if (freeShare(a, u) + freeShare(b, v) + freeShare(c, w) < 0.25) return;
  // Corners that are inside have contacts of their own; the patch is asked to be no farther out than they are.
  const corners = u * cornerGap(search, search.a) + v * cornerGap(search, search.b) + w * cornerGap(search, search.c);
  cloth.patchContacts = reserve(cloth.patchContacts, (cloth.patchCount + 1) * offsetof<PatchContact>());
  const contact = item<PatchContact>(cloth.patchContacts, cloth.patchCount++);
  const squeezeA = squeezeOf(cloth, search.a), squeezeB = squeezeOf(cloth, search.b), squeezeC = squeezeOf(cloth, search.c);
  const gap = least(search.thickness * GAP_SHARE - most(squeezeA.relief, most(squeezeB.relief, squeezeC.relief)), corners);
  const velocity = blend(a.velocity, b.velocity, c.velocity, v, w), slide = slideOf(search.view, near, velocity);
  contact.place(search.view, near, gap, blend(a.offset, b.offset, c.offset, v, w), slide);
  squeezeA.note(contact, slide);
  squeezeB.note(contact, slide);
  if (search.c != search.b) squeezeC.note(contact, slide);
  contact.a = a;
  contact.b = b;
  contact.c = c;
  contact.weightA = u;
  contact.weightB = v;
  contact.weightC = w;
  contact.mass = 1 / (u * u * a.inverseMass + v * v * b.inverseMass + w * w * c.inverseMass);
}

@inline function freeShare(particle: Particle, weight: f32): f32 {
  return particle.inverseMass > 0 ? weight : 0;
}

@inline function cornerGap(search: Search, index: i32): f32 {
  const cloth = search.cloth;
  return isNear(cloth, index) ? least(item<Nearness>(cloth.nearness, index).distance, search.thickness) : search.thickness;
}
