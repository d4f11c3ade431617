// A patch is an edge or a face of the cloth. This probes from a point of one, and makes the contact there.
import { Cloth, Particle } from "../cloth/state";
import { item, reserve } from "../memory";
import { addScaled, dot, least, length, lerp, most, normalize, sub } from "../vector";
import { ContactCache } from "./collisionPair";
import { isInWay } from "./nearest";
import { pinchOf } from "./pinch";
import { Nearness, probe, View } from "./probe";
import { PatchContact, RECOVERY_SPEED, slideOf } from "./records";

/** Edges and faces keep this share of the thickness, so that on a smooth body the vertices do the work. */
export const GAP_SHARE: f32 = 0.5;

/** Nearer than this many metres, the direction between two points is rounding. */
export const TOUCHING: f32 = 1e-5;

/** What the search of one collider needs throughout. */
@unmanaged export class Search {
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

const PIERCED_SLOTS = 512;
const PIERCED = memory.data(16 * PIERCED_SLOTS, 16);
const PAST = memory.data(offsetof<ContactCache>(), 16);

/**
 * Whether an edge leads from a pin through the collider even in the animated pose, as a cape does through a collar.
 * No push can free it, and trying would crumple the cloth beside it.
 */
export function isPierced(search: Search, a: i32, b: i32): bool {
  const cloth = search.cloth,
    collider = search.view.collider,
    pin = cloth.particle(a).inverseMass == 0 ? a : b;
  if (cloth.particle(pin).inverseMass > 0) return false;
  if (cornerGap(search, pin) < 0) return true;
  if (!collider.isMesh) return false;
  // The answer holds for the whole step, and the same few edges ask in every round.
  const slot = PIERCED + 16 * ((31 * pin + a + b) & (PIERCED_SLOTS - 1)),
    key = i32x4(pin, a + b, changetype<i32>(collider), 0);
  const known = v128.load(slot);
  if ((i32x4.bitmask(i32x4.eq(known, key)) & 7) == 7) return i32x4.extract_lane(known, 3) != 0;
  const from = cloth.particle(pin).target,
    edge = sub(cloth.particle(a + b - pin).target, from),
    now = collider.now;
  const crosses = isInWay(search.view.pair, sub(from, cloth.local(now.x, now.y, now.z)), normalize(edge), length(edge));
  v128.store(slot, i32x4.replace_lane(key, 3, i32(crosses)));
  return crosses;
}

/** Call at the start of each step. */
export function forgetPierced(): void {
  memory.fill(PIERCED, 0, 16 * PIERCED_SLOTS);
}


@inline export function isNear(cloth: Cloth, index: i32): bool {
  return item<Nearness>(cloth.nearness, index).stamp == cloth.stamp;
}


@inline export function blend(a: v128, b: v128, c: v128, v: f32, w: f32): v128 {
  return addScaled(lerp(a, b, v), sub(c, a), w);
}

/** Probes from the point a + v ab + w ac of a patch about `size` wide. */
export function sample(search: Search, v: f32, w: f32, size: f32, out: Nearness): bool {
  const cloth = search.cloth,
    a = cloth.particle(search.a),
    b = cloth.particle(search.b),
    c = cloth.particle(search.c);
  const past = changetype<ContactCache>(PAST),
    view = search.view,
    pair = view.pair;
  if (view.collider.isMesh) {
    const pastA = pair.cacheOf(search.a),
      pastB = pair.cacheOf(search.b),
      pastC = pair.cacheOf(search.c);
    past.triangle = isNear(cloth, search.a) && (v < 0.5 || !isNear(cloth, search.b)) ? pastA.triangle : pastB.triangle;
    past.trust = search.isSmooth && view.collider.mesh.isFlesh ? 1 : 0;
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

/** Keeps the point a + v ab + w ac off the plane that `near` describes: by `leastGap`, however pinched it is. */
export function addContact(search: Search, v: f32, w: f32, near: Nearness, leastGap: f32): void {
  const cloth = search.cloth,
    a = cloth.particle(search.a),
    b = cloth.particle(search.b),
    c = cloth.particle(search.c),
    u: f32 = 1 - v - w;
  // Beside a pin, a small push would lever the free end a long way.
  if (freeShare(a, u) + freeShare(b, v) + freeShare(c, w) < 0.25) return;
  // Corners that are inside have contacts of their own; the patch is asked to be no farther out than they are.
  const corners = u * cornerGap(search, search.a) + v * cornerGap(search, search.b) + w * cornerGap(search, search.c);
  cloth.patchContacts = reserve(cloth.patchContacts, (cloth.patchCount + 1) * offsetof<PatchContact>());
  const contact = item<PatchContact>(cloth.patchContacts, cloth.patchCount++);
  const pinchA = pinchOf(cloth, search.a),
    pinchB = pinchOf(cloth, search.b),
    pinchC = pinchOf(cloth, search.c);
  const gap = search.thickness * GAP_SHARE - most(pinchA.relief, most(pinchB.relief, pinchC.relief));
  const velocity = blend(a.velocity, b.velocity, c.velocity, v, w),
    slide = slideOf(search.view, near, velocity);
  contact.place(
    search.view,
    near,
    least(most(gap, leastGap), corners),
    blend(a.offset, b.offset, c.offset, v, w),
    slide,
  );
  pinchA.note(contact, slide);
  pinchB.note(contact, slide);
  if (search.c != search.b) pinchC.note(contact, slide);
  if (near.distance < least(leastGap, corners) - TOUCHING) contact.recoverySpeed = RECOVERY_SPEED + slide;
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
  return isNear(cloth, index)
    ? least(item<Nearness>(cloth.nearness, index).distance, search.thickness)
    : search.thickness;
}
