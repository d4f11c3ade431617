import * as layout from "../../clothLayout";
import { Cloth } from "../cloth/state";
import { allocate, item, reserve } from "../memory";
import { add, addScaled, clamp, dot, least, length, most, scale, sub } from "../vector";
import { closingSpeed, clusterAt, clusterCount, Extent, measureExtents, overlaps, reachOf, SPEED_MARGIN, wholeExtent } from "./extents";
import { gatherColliders } from "./gather";
import { rewindTo } from "./nearest";
import { findPatchContacts, forgetThreads } from "./patches";
import { sortTouches } from "./plain";
import { Nearness, probe, View, viewOf } from "./probe";
import { Contact, NO_CONTACT, slideOf, Touch } from "./records";
import { Squeeze, squeezeOf, updateSqueezes } from "./squeeze";
import { Memory, tieAt } from "./tie";

/** A contact plane stands in for a surface of this radius while the cloth slides up to this far over it. */
const TIGHT_RADIUS: f32 = 0.05;
const SLIDE_PER_ROUND: f32 = 0.012;
const LONGEST_ROUND: f32 = 1.0 / 60;
/** Cloth is also moved without velocity, when it is eased out. In m/s. */
const CREEP: f32 = 0.1;

/** Vertices alone keep cloth off a ball over which its faces sag by less than this share of the thickness. */
const HARMLESS_SAG: f32 = 0.25;

/** How long the next round may last. Give the step's `duration` for its first round, and 0 for the others. */
export function roundLength(cloth: Cloth, duration: f32): f32 {
  const meetsItself = cloth.setting(layout.SETTING_SELF_DISTANCE) > 0;
  if (cloth.size(layout.LIST_COLLIDERS) == 0 && !meetsItself) return LONGEST_ROUND;
  const whole = measureExtents(cloth);
  if (duration > 0) {
    gatherColliders(cloth, duration);
    forgetThreads();
  }
  const shortest = cloth.setting(layout.SETTING_SHORTEST_ROUND);
  let fastest: f32 = meetsItself ? length(sub(whole.maxVelocity, whole.minVelocity)) : 0;
  for (let k = 0; k < cloth.size(layout.LIST_COLLIDERS); k++) {
    const view = viewOf(cloth, tieAt(cloth, k));
    if (!overlaps(view, whole.min, whole.max, reachOf(cloth, whole, view, LONGEST_ROUND))) continue;
    // The plane's error is slide² / (2 radius).
    const radius = view.collider.shape == layout.SHAPE_CAPSULE ? least(view.radius, view.radiusB) : 0;
    const leeway = clamp(sqrt(radius / TIGHT_RADIUS), 1, 3);
    view.meetsEdges = false;
    for (let index = 0; index * layout.CLUSTER < cloth.freeCount; index++) {
      const speed = closingSpeed(clusterAt(cloth, index), view) / leeway;
      if (speed > fastest && mayTouch(cloth, clusterAt(cloth, index), view, LONGEST_ROUND)) fastest = speed;
    }
    if (fastest * shortest > SLIDE_PER_ROUND) break;
  }
  return clamp(SLIDE_PER_ROUND / fastest, shortest, LONGEST_ROUND);
}

/** Finds the contacts that may act in the next `duration` seconds. Call `roundLength` first. */
export function findContacts(cloth: Cloth, duration: f32): void {
  for (let k = 0; k < cloth.touchCount; k++) squeezeOf(cloth, item<Touch>(cloth.touches, k).first.index).touch = 0;
  cloth.touchCount = cloth.patchCount = 0;
  for (let k = 0; k < cloth.size(layout.LIST_COLLIDERS); k++) {
    const view = viewOf(cloth, tieAt(cloth, k)), collider = view.collider, whole = wholeExtent(cloth);
    const sag = (whole.span * whole.span) / (2 * least(view.radius, view.radiusB));
    view.meetsEdges = collider.meetsEdges && !(collider.shape == layout.SHAPE_CAPSULE && sag < HARMLESS_SAG * cloth.setting(layout.SETTING_THICKNESS));
    if (collider.isMesh) rewindTo(view.tie, 1 - view.progress);
    else if (!mayTouch(cloth, whole, view, duration)) continue;
    if (!cloth.nearness) {
      cloth.nearness = allocate(cloth.count * offsetof<Nearness>());
      cloth.squeezes = allocate(cloth.count * offsetof<Squeeze>());
    }
    cloth.stamp++;
    if (examine(cloth, view, duration) && view.meetsEdges) findPatchContacts(cloth, view, duration);
  }
  for (let k = 0; k < cloth.touchCount; k++) shareDepth(item<Touch>(cloth.touches, k));
  sortTouches(cloth);
  if (cloth.squeezes) updateSqueezes(cloth, duration);
}

const MIDDLE = memory.data(offsetof<Nearness>(), 16);

function mayTouch(cloth: Cloth, extent: Extent, view: View, duration: f32): bool {
  const reach = reachOf(cloth, extent, view, duration) + (view.meetsEdges ? extent.span : 0);
  if (!overlaps(view, extent.min, extent.max, reach)) return false;
  const radius: f32 = 0.5 * length(sub(extent.max, extent.min));
  return view.collider.isMesh || probe(view, scale(add(extent.min, extent.max), 0.5), reach + radius, changetype<Memory>(0), changetype<Nearness>(MIDDLE));
}

/** Probes from each particle that may be near. True if any is. */
function examine(cloth: Cloth, view: View, duration: f32): bool {
  let anyNear = false;
  for (let index = 0, count = clusterCount(cloth); index < count; index++) {
    const cluster = clusterAt(cloth, index);
    if (cluster.first >= cloth.freeCount && !view.meetsEdges) break;
    if (mayTouch(cloth, cluster, view, duration)) {
      for (let i = cluster.first; i < cluster.end; i++) if (examineParticle(cloth, view, duration, i)) anyNear = true;
    } else if (view.collider.isMesh) {
      for (let i = cluster.first; i < cluster.end; i++) view.tie.memoryOf(i).lapse();
    }
  }
  return anyNear;
}

/** Of a deforming mesh's fastest part, the share that is feared to come at a particle from elsewhere than its nearest face. */
const STRAY_SHARE: f32 = 0.2;

@inline function examineParticle(cloth: Cloth, view: View, duration: f32, index: i32): bool {
  const isMesh = view.collider.isMesh, thickness = cloth.setting(layout.SETTING_THICKNESS), particle = cloth.particle(index);
  const velocity = particle.velocity, position = particle.position, speed = length(sub(velocity, view.drift)) + view.spread;
  const reach = thickness + (speed + SPEED_MARGIN) * duration + (view.meetsEdges ? particle.span : 0);
  const near = item<Nearness>(cloth.nearness, index), past = view.tie.memoryOf(index);
  if (!overlaps(view, position, position, reach)) {
    if (isMesh) past.lapse();
    return false;
  }
  const found = probe(view, position, reach, past, near), relative = sub(velocity, near.surfaceVelocity);
  if (isMesh) {
    past.trust -= (CREEP + (found ? length(relative) + STRAY_SHARE * view.spread : speed)) * duration;
    past.clearance -= (CREEP + speed) * duration;
  }
  if (!found) return false;
  near.stamp = cloth.stamp;
  near.expected = near.distance + least(0, dot(relative, near.normal) * duration);
  near.outlook = most(near.expected, least(near.distance, thickness));
  // Its neighbours may stop a particle dead while the surface comes on, or drag it in.
  const advance = most(0, dot(sub(near.surfaceVelocity, view.drift), near.normal));
  if (index < cloth.freeCount && near.expected < 2 * thickness + (SPEED_MARGIN + advance) * duration) keep(cloth, view, index, near, duration);
  return true;
}

/** Keeps a particle's two tightest contacts, the tighter first. */
function keep(cloth: Cloth, view: View, index: i32, near: Nearness, duration: f32): void {
  const particle = cloth.particle(index), squeeze = squeezeOf(cloth, index), isFirst = !squeeze.touch;
  const gap = cloth.setting(layout.SETTING_THICKNESS) - squeeze.relief, room = near.expected - gap;
  if (isFirst) cloth.touches = reserve(cloth.touches, (squeeze.touch = ++cloth.touchCount) * offsetof<Touch>());
  const touch = item<Touch>(cloth.touches, squeeze.touch - 1), first = touch.first, second = touch.second;
  if (isFirst) second.room = NO_CONTACT;
  if (room >= second.room) return;
  const tightest = isFirst || room < first.room;
  if (tightest && !isFirst) for (let at: usize = 0; at < offsetof<Contact>(); at += 16) v128.store(changetype<usize>(second) + at, v128.load(changetype<usize>(first) + at));
  const contact = tightest ? first : second, slide = slideOf(view, near, particle.velocity);
  contact.place(view, near, gap, particle.offset, slide);
  contact.surface = dot(near.normal, addScaled(particle.offset, near.surfaceVelocity, duration)) - near.distance;
  contact.index = index;
  contact.particle = particle;
  squeeze.note(contact, slide);
}

/** Between two facing bodies, easing out of one means sinking into the other. The deeper wins until the depths are equal. */
function shareDepth(touch: Touch): void {
  const first = touch.first, second = touch.second, offset = first.particle.offset;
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
