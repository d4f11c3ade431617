import * as layout from "../../clothLayout";
import { CLUSTER } from "../../clothLayout";
import { Cloth } from "../cloth/state";
import { allocate, intAt, item, setInt } from "../memory";
import { clamp, dot, least, length, most, scale, sub } from "../vector";
import { Memory, Tie, tieForget } from "./collider";
import { closingSpeed, clusterAt, mayTouch, measureExtents, overlaps, SPEED_MARGIN, wholeExtent } from "./extents";
import { findPatchContacts } from "./patches";
import { Nearness, probe, View, viewOf } from "./probe";
import { Contact, NO_CONTACT, slideOf } from "./records";
import { Squeeze, squeezeOf, updateSqueezes } from "./squeeze";

/** A contact plane stands in for a curved surface while the cloth slides up to this far over it. */
const SLIDE_PER_ROUND: f32 = 0.012;
const SHORTEST_ROUND: f32 = 1.0 / 240;
const LONGEST_ROUND: f32 = 1.0 / 60;
/** Air forces follow the velocity, so they cannot wait as long. */
const LONGEST_ROUND_IN_AIR: f32 = 1.0 / 120;
/** Cloth is also moved without velocity, when it is eased out. In m/s. */
const CREEP: f32 = 0.1;

/** How long the next round may last. */
export function roundLength(cloth: Cloth): f32 {
  const longest = cloth.setting(layout.SETTING_DRAG) > 0 ? LONGEST_ROUND_IN_AIR : LONGEST_ROUND;
  const meetsItself = cloth.setting(layout.SETTING_SELF_DISTANCE) > 0;
  if (cloth.size(layout.LIST_COLLIDERS) == 0 && !meetsItself) return longest;
  const whole = measureExtents(cloth);
  let fastest: f32 = meetsItself ? length(sub(whole.maxVelocity, whole.minVelocity)) : 0;
  for (let k = 0; k < cloth.size(layout.LIST_COLLIDERS); k++) {
    const view = viewOf(cloth, tieAt(cloth, k).collider);
    if (mayTouch(cloth, whole, view, longest, 0)) fastest = most(fastest, closingSpeed(whole, view));
  }
  return clamp(SLIDE_PER_ROUND / fastest, SHORTEST_ROUND, longest);
}

/** Finds the contacts that may act in the next `duration` seconds. Call `roundLength` first. */
export function findContacts(cloth: Cloth, duration: f32): void {
  for (let k = 0; k < cloth.touchingCount; k++) {
    const index = intAt(cloth.touching, k);
    contactOf(cloth, index, 0).room = contactOf(cloth, index, 1).room = NO_CONTACT;
  }
  cloth.touchingCount = cloth.patchCount = 0;
  for (let k = 0; k < cloth.size(layout.LIST_COLLIDERS); k++) {
    const tie = tieAt(cloth, k), view = viewOf(cloth, tie.collider);
    if (tie.jumps != tie.collider.jumps) tieForget(tie, cloth.count);
    if (!tie.memories && !mayTouch(cloth, wholeExtent(cloth), view, duration, 0)) continue;
    if (!cloth.nearness) allocateContacts(cloth);
    cloth.stamp++;
    const near = examine(cloth, tie, view, duration, layout.LIST_FREE);
    if (!tie.collider.meetsEdges) continue;
    if (near + examine(cloth, tie, view, duration, layout.LIST_PINNED) > 0) findPatchContacts(cloth, tie, view, duration);
  }
  for (let k = 0; k < cloth.touchingCount; k++) shareDepth(cloth, intAt(cloth.touching, k));
  if (cloth.squeezes) updateSqueezes(cloth, duration);
}

@inline export function tieAt(cloth: Cloth, k: i32): Tie {
  return changetype<Tie>(intAt(cloth.list(layout.LIST_COLLIDERS), k));
}

@inline export function contactOf(cloth: Cloth, particle: i32, slot: i32): Contact {
  return item<Contact>(cloth.vertexContacts, 2 * particle + slot);
}

function allocateContacts(cloth: Cloth): void {
  cloth.nearness = allocate(cloth.count * offsetof<Nearness>());
  cloth.squeezes = allocate(cloth.count * offsetof<Squeeze>());
  cloth.touching = allocate(4 * cloth.count);
  cloth.vertexContacts = allocate(2 * cloth.count * offsetof<Contact>());
  for (let i = 0; i < 2 * cloth.count; i++) item<Contact>(cloth.vertexContacts, i).room = NO_CONTACT;
}

/** Probes from each particle of a list, and returns how many are near. */
function examine(cloth: Cloth, tie: Tie, view: View, duration: f32, list: i32): i32 {
  let nearCount = 0;
  for (let first = 0, count = cloth.size(list); first < count; first += CLUSTER) {
    const cluster = clusterAt(cloth, list, first), span = tie.collider.meetsEdges ? cluster.span : 0;
    const touches = mayTouch(cloth, cluster, view, duration, span);
    for (let k = first, end = min(count, first + CLUSTER); k < end && (touches || tie.memories); k++) {
      const index = intAt(cloth.list(list), k);
      if (touches && examineParticle(cloth, tie, view, duration, index)) nearCount++;
      else if (!touches) item<Memory>(tie.memories, index).lapse();
    }
  }
  return nearCount;
}

/** Of a deforming mesh's fastest part, the share that is feared to come at a particle from elsewhere than its nearest face. */
const STRAY_SHARE: f32 = 0.2;

@inline function examineParticle(cloth: Cloth, tie: Tie, view: View, duration: f32, index: i32): bool {
  const collider = tie.collider, thickness = cloth.setting(layout.SETTING_THICKNESS), particle = cloth.particle(index);
  const drift = scale(collider.drift, view.progressRate), spread = collider.spread * view.progressRate;
  const speed = length(sub(particle.velocity, drift)) + spread;
  const reach = thickness + (speed + SPEED_MARGIN) * duration + (collider.meetsEdges ? particle.span : 0);
  const near = item<Nearness>(cloth.nearness, index), past = item<Memory>(tie.memories, index), position = particle.position;
  if (!overlaps(collider, sub(position, view.origin), sub(position, view.origin), reach)) {
    if (tie.memories) past.lapse();
    return false;
  }
  const found = probe(view, position, reach, past, near);
  const relative = sub(particle.velocity, near.surfaceVelocity);
  if (tie.memories) past.trust -= (CREEP + (past.found ? length(relative) + STRAY_SHARE * spread : speed)) * duration;
  if (!found) return false;
  near.stamp = cloth.stamp;
  near.expected = near.distance + least(0, dot(relative, near.normal) * duration);
  // Its neighbours may stop a particle dead while the surface comes on, or drag it in.
  const advance = most(0, dot(sub(near.surfaceVelocity, drift), near.normal));
  if (particle.inverseMass > 0 && near.expected < 2 * thickness + (SPEED_MARGIN + advance) * duration) keep(cloth, view, index, near);
  return true;
}

/** Keeps a particle's two tightest contacts, the tighter first. */
function keep(cloth: Cloth, view: View, index: i32, near: Nearness): void {
  const first = contactOf(cloth, index, 0), second = contactOf(cloth, index, 1), particle = cloth.particle(index);
  const squeeze = squeezeOf(cloth, index), gap = cloth.setting(layout.SETTING_THICKNESS) - squeeze.relief, room = near.expected - gap;
  if (first.room == NO_CONTACT) setInt(cloth.touching, cloth.touchingCount++, index);
  if (room >= second.room) return;
  const tightest = room < first.room;
  if (tightest && first.room != NO_CONTACT) memory.copy(changetype<usize>(second), changetype<usize>(first), offsetof<Contact>());
  const contact = tightest ? first : second;
  contact.place(view, near, gap, particle.offset, particle.velocity);
  squeeze.note(contact, slideOf(view, near, particle.velocity));
}

/** Between two facing bodies, easing out of one means sinking into the other. The deeper wins until the depths are equal. */
function shareDepth(cloth: Cloth, index: i32): void {
  const first = contactOf(cloth, index, 0), second = contactOf(cloth, index, 1), offset = cloth.particle(index).offset;
  if (second.room == NO_CONTACT) return;
  const facing = -dot(first.normal, second.normal);
  if (facing <= 0) return;
  const firstDepth = first.level + first.recovery - dot(first.normal, offset);
  const secondDepth = second.level + second.recovery - dot(second.normal, offset);
  const shared: f32 = 0.5 * (firstDepth + secondDepth) * facing;
  if (shared > 0) {
    relax(first, shared);
    relax(second, shared);
  }
}

@inline function relax(contact: Contact, by: f32): void {
  contact.level -= most(0, by - contact.recovery);
  contact.recovery = most(0, contact.recovery - by);
}
