import * as layout from "../../clothLayout";
import { Cloth } from "../cloth/state";
import { allocate, intAt, item, setInt } from "../memory";
import { FAR } from "../spatial/tree";
import { add, addScaled, anyGreater, clamp, dot, least, length, lower, most, scale, splat, sub, upper } from "../vector";
import { Collider, Memory, Tie } from "./collider";
import { findPatchContacts } from "./patches";
import { Nearness, probe, View, viewOf } from "./probe";
import { Contact, NO_CONTACT } from "./records";

/** A contact plane stands in for a curved surface while the cloth slides up to this far over it. */
const SLIDE_PER_ROUND: f32 = 0.012;
const SHORTEST_ROUND: f32 = 1.0 / 240;
const LONGEST_ROUND: f32 = 1.0 / 60;
/** Air forces follow the velocity, so they cannot wait as long. */
const LONGEST_ROUND_IN_AIR: f32 = 1.0 / 120;
/** Allows for the cloth's velocity changing within a round, in m/s. */
const SPEED_MARGIN: f32 = 1;

/** The boxes round the cloth's positions and velocities, as of the latest `roundLength`. */
@unmanaged class Extent {
  min: v128;
  max: v128;
  minVelocity: v128;
  maxVelocity: v128;
}

const EXTENT = memory.data(offsetof<Extent>(), 16);

/** How long the next round may last. */
export function roundLength(cloth: Cloth): f32 {
  const longest = cloth.setting(layout.SETTING_DRAG) > 0 ? LONGEST_ROUND_IN_AIR : LONGEST_ROUND;
  if (cloth.size(layout.LIST_COLLIDERS) == 0) return longest;
  measureExtent(cloth);
  let fastest: f32 = 0;
  for (let k = 0; k < cloth.size(layout.LIST_COLLIDERS); k++) {
    const view = viewOf(cloth, tieAt(cloth, k).collider);
    if (mayTouch(cloth, view, longest)) fastest = most(fastest, closingSpeed(view));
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
    if (!mayTouch(cloth, view, duration)) continue;
    if (!cloth.nearness) allocateContacts(cloth);
    cloth.stamp++;
    const near = examine(cloth, tie, view, duration, layout.LIST_FREE);
    if (!tie.collider.meetsEdges) continue;
    if (near + examine(cloth, tie, view, duration, layout.LIST_PINNED) > 0) findPatchContacts(cloth, tie, view, duration);
  }
  for (let k = 0; k < cloth.touchingCount; k++) shareDepth(cloth, intAt(cloth.touching, k));
}

@inline function tieAt(cloth: Cloth, k: i32): Tie {
  return changetype<Tie>(intAt(cloth.list(layout.LIST_COLLIDERS), k));
}

@inline export function contactOf(cloth: Cloth, particle: i32, slot: i32): Contact {
  return item<Contact>(cloth.vertexContacts, 2 * particle + slot);
}

function allocateContacts(cloth: Cloth): void {
  cloth.nearness = allocate(cloth.count * offsetof<Nearness>());
  cloth.touching = allocate(4 * cloth.count);
  cloth.vertexContacts = allocate(2 * cloth.count * offsetof<Contact>());
  for (let i = 0; i < 2 * cloth.count; i++) item<Contact>(cloth.vertexContacts, i).room = NO_CONTACT;
}

function measureExtent(cloth: Cloth): void {
  let min = splat(FAR), max = splat(-FAR), minVelocity = min, maxVelocity = max;
  for (let list = layout.LIST_FREE; list <= layout.LIST_PINNED; list++) {
    for (let k = 0, count = cloth.size(list); k < count; k++) {
      const particle = cloth.particle(intAt(cloth.list(list), k));
      min = lower(min, particle.position);
      max = upper(max, particle.position);
      minVelocity = lower(minVelocity, particle.velocity);
      maxVelocity = upper(maxVelocity, particle.velocity);
    }
  }
  const extent = changetype<Extent>(EXTENT);
  extent.min = min;
  extent.max = max;
  extent.minVelocity = minVelocity;
  extent.maxVelocity = maxVelocity;
}

/** No part of the cloth moves faster than this relative to any part of the collider. */
function closingSpeed(view: View): f32 {
  const extent = changetype<Extent>(EXTENT), drift = scale(view.collider.drift, view.progressRate);
  return length(upper(sub(extent.maxVelocity, drift), sub(drift, extent.minVelocity))) + view.collider.spread * view.progressRate;
}

function mayTouch(cloth: Cloth, view: View, duration: f32): bool {
  const extent = changetype<Extent>(EXTENT);
  const reach = cloth.setting(layout.SETTING_THICKNESS) + (closingSpeed(view) + SPEED_MARGIN) * duration;
  return overlaps(view.collider, sub(extent.min, view.origin), sub(extent.max, view.origin), reach);
}

@inline function overlaps(collider: Collider, min: v128, max: v128, reach: f32): bool {
  return !anyGreater(sub(min, splat(reach)), collider.max) && !anyGreater(collider.min, add(max, splat(reach)));
}

/** Probes from each particle of a list, and returns how many are near. */
function examine(cloth: Cloth, tie: Tie, view: View, duration: f32, list: i32): i32 {
  const collider = tie.collider, thickness = cloth.setting(layout.SETTING_THICKNESS);
  const drift = scale(collider.drift, view.progressRate), margin = (collider.spread * view.progressRate + SPEED_MARGIN) * duration;
  let nearCount = 0;
  for (let k = 0, count = cloth.size(list); k < count; k++) {
    const index = intAt(cloth.list(list), k), particle = cloth.particle(index), position = particle.position;
    const travel = length(sub(particle.velocity, drift)) * duration + margin;
    const reach = thickness + (collider.meetsEdges ? travel + particle.span : travel);
    const near = item<Nearness>(cloth.nearness, index), past = item<Memory>(tie.memories, index), local = sub(position, view.origin);
    if (!overlaps(collider, local, local, reach)) {
      if (tie.memories) past.side = past.depth = 0;
      continue;
    }
    if (!probe(view, position, reach, past, near)) continue;
    nearCount++;
    near.stamp = cloth.stamp;
    near.expected = near.distance + least(0, dot(sub(particle.velocity, near.surfaceVelocity), near.normal) * duration);
    // Its neighbours may stop a particle dead while the surface comes on, or drag it in.
    const advance = most(0, dot(addScaled(near.surfaceVelocity, collider.drift, -view.progressRate), near.normal)) * duration;
    if (list == layout.LIST_FREE && near.expected < 2 * thickness + SPEED_MARGIN * duration + advance) keep(cloth, view, index, near);
  }
  return nearCount;
}

/** Keeps a particle's two tightest contacts, the tighter first. */
function keep(cloth: Cloth, view: View, index: i32, near: Nearness): void {
  const first = contactOf(cloth, index, 0), second = contactOf(cloth, index, 1), particle = cloth.particle(index);
  const thickness = cloth.setting(layout.SETTING_THICKNESS), room = near.expected - thickness;
  if (first.room == NO_CONTACT) setInt(cloth.touching, cloth.touchingCount++, index);
  if (room >= second.room) return;
  const tightest = room < first.room;
  if (tightest && first.room != NO_CONTACT) memory.copy(changetype<usize>(second), changetype<usize>(first), offsetof<Contact>());
  (tightest ? first : second).place(view, near, thickness, particle.offset, particle.velocity);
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
