// Contacts between a collider and the insides of the cloth's edges and faces.
//
// Each near particle knows the collider's tangent plane. Over a convex surface those planes bound the distance from
// below, and the bound is least where they meet: at a box's edge, exactly over that edge. So the collider is probed
// there, and only if the bound leaves doubt.
import * as layout from "../../clothLayout";
import { Cloth, Particle } from "../cloth/state";
import { intAt, item, pointAt, reserve } from "../memory";
import { findAlongRay } from "../spatial/ray";
import { add, addScaled, clamp, cross, dot, least, length, lerp, most, normalize, scale, sub, zero } from "../vector";
import { Memory, Tie } from "./collider";
import { Nearness, probe, View } from "./probe";
import { PatchContact, slideOf } from "./records";
import { squeezeOf } from "./squeeze";

/** Edges and faces keep this share of the thickness, so that on a smooth body the vertices do the work. */
const GAP_SHARE: f32 = 0.5;
/** Over a longer stretch the collider may not be convex, so longer edges are probed in pieces. In metres. */
const LONGEST_PIECE: f32 = 0.06;
const MAX_HALVINGS = 4;

/** What the search of one collider needs throughout. */
@unmanaged class Search {
  cloth: Cloth;
  tie: Tie;
  view: View;
  duration: f32;
  thickness: f32;
  a: i32;
  b: i32;
  c: i32;
}

const SEARCH = memory.data(offsetof<Search>(), 16);
const PAST = memory.data(offsetof<Memory>(), 16);
/** Three for corners that are not near, one per halving, and one for the last probe. */
const SAMPLES = memory.data((MAX_HALVINGS + 4) * offsetof<Nearness>(), 16);

export function findPatchContacts(cloth: Cloth, tie: Tie, view: View, duration: f32): void {
  const search = changetype<Search>(SEARCH);
  search.cloth = cloth;
  search.tie = tie;
  search.view = view;
  search.duration = duration;
  search.thickness = cloth.setting(layout.SETTING_THICKNESS);

  const edges = cloth.list(layout.LIST_EDGES);
  for (let k = 0, count = cloth.size(layout.LIST_EDGES); k < count; k++) {
    const a = intAt(edges, 2 * k), b = intAt(edges, 2 * k + 1);
    if (!isNear(cloth, a) && !isNear(cloth, b)) continue;
    search.a = a;
    search.b = search.c = b;
    const edge = sub(cloth.particle(b).position, cloth.particle(a).position);
    searchEdge(search, edge, 0, 1, nearnessOf(cloth, a, 0), nearnessOf(cloth, b, 1), 0);
  }
  const faces = cloth.list(layout.LIST_FACES);
  for (let k = 0, count = cloth.size(layout.LIST_FACES); k < count; k++) {
    search.a = intAt(faces, 3 * k);
    search.b = intAt(faces, 3 * k + 1);
    search.c = intAt(faces, 3 * k + 2);
    if (isNear(cloth, search.a) || isNear(cloth, search.b) || isNear(cloth, search.c)) searchFace(search);
  }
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
  const from = pointAt(cloth.targets, pin), edge = sub(pointAt(cloth.targets, a + b - pin), from);
  const tree = collider.tree, rewind = tree.rewind, now = collider.now;
  tree.rewind = 0;
  const crosses = findAlongRay(tree, sub(from, cloth.local(now.x, now.y, now.z)), normalize(edge), length(edge));
  tree.rewind = rewind;
  return crosses;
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
  near.distance = near.expected = distance;
  return near;
}

/** The distance expected at the end of the round, given that the point's own contact stops it at the thickness. */
@inline function outlook(search: Search, near: Nearness): f32 {
  return most(near.expected, least(near.distance, search.thickness));
}

/** Searches the part of the edge from `t0` to `t1`, which is the vector `piece`. */
function searchEdge(search: Search, piece: v128, t0: f32, t1: f32, start: Nearness, end: Nearness, halvings: i32): void {
  const d0 = outlook(search, start), d1 = outlook(search, end), size = length(piece), doubt = search.thickness * GAP_SHARE;
  if (d0 + d1 - size > 2 * doubt || (halvings == 0 && isThreaded(search, search.a, search.b))) return;
  if (size > LONGEST_PIECE && halvings < MAX_HALVINGS) {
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
  if (most(d0 + slope0 * along, d1 - slope1 * (1 - along)) > 1.5 * doubt) return;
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
  const levelA = outlook(search, a);
  const toB = outlook(search, b) - dot(normalB, ab) - levelA, toC = outlook(search, c) - dot(normalC, ac) - levelA;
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
  const past = changetype<Memory>(PAST), memories = search.tie.memories;
  if (memories) {
    const pastA = item<Memory>(memories, search.a), pastB = item<Memory>(memories, search.b), pastC = item<Memory>(memories, search.c);
    past.leaf = isNear(cloth, search.a) ? pastA.leaf : pastB.leaf;
    past.trust = 0;
    past.side = pastA.side == pastB.side && pastA.side == pastC.side ? pastA.side : 0;
    past.depth = most(pastA.depth, most(pastB.depth, pastC.depth));
  }
  const view = search.view, velocity = blend(a.velocity, b.velocity, c.velocity, v, w);
  const speed = length(addScaled(velocity, view.collider.drift, -view.progressRate)) + view.collider.spread * view.progressRate;
  const reach = search.thickness + 0.5 * size + speed * search.duration;
  if (!probe(view, blend(a.position, b.position, c.position, v, w), reach, past, out)) return false;
  out.expected = out.distance + least(0, dot(sub(velocity, out.surfaceVelocity), out.normal) * search.duration);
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
  contact.place(search.view, near, gap, blend(a.offset, b.offset, c.offset, v, w), velocity);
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
