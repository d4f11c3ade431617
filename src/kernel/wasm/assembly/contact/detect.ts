import * as layout from "../../clothLayout";
import { Cloth } from "../cloth/state";
import { allocate, item, reserve } from "../memory";
import { add, addScaled, clamp, dot, least, length, most, scale, sub } from "../vector";
import {
  closingSpeed,
  clusterAt,
  clusterCount,
  Extent,
  measureExtents,
  overlaps,
  reachOf,
  SPEED_MARGIN,
  wholeExtent,
} from "./extents";
import { gatherColliders } from "./gather";
import { rewindTo } from "./nearest";
import { forgetPierced } from "./patchContact";
import { findPatchContacts } from "./patches";
import { sortManifolds } from "./plain";
import { Nearness, probe, View, viewOf } from "./probe";
import { Contact, NO_CONTACT, slideOf, Manifold } from "./records";
import { LEAST_GAP_SHARE, Pinch, pinchOf, updatePinches } from "./pinch";
import { ContactCache, pairAt } from "./collisionPair";

/** A contact plane stands in for a surface of this radius while the cloth slides up to this far over it. */
const TIGHT_RADIUS: f32 = 0.05;
const SLIDE_PER_ROUND: f32 = 0.012;
export const LONGEST_ROUND: f32 = 1.0 / 60;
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
    forgetPierced();
  }
  const shortest = cloth.setting(layout.SETTING_SHORTEST_ROUND);
  let fastest: f32 = 0;
  for (let k = 0; k < cloth.size(layout.LIST_COLLIDERS); k++) {
    const view = viewOf(cloth, pairAt(cloth, k));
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
  return roundAt(cloth, fastest);
}

/** How long contact planes serve cloth that slides at `speed`. */
export function roundAt(cloth: Cloth, speed: f32): f32 {
  return clamp(SLIDE_PER_ROUND / speed, cloth.setting(layout.SETTING_SHORTEST_ROUND), LONGEST_ROUND);
}

/** Finds the contacts that may act in the next `duration` seconds. Call `roundLength` first. */
export function findContacts(cloth: Cloth, duration: f32): void {
  for (let k = 0; k < cloth.manifoldCount; k++)
    pinchOf(cloth, item<Manifold>(cloth.manifolds, k).first.index).manifold = 0;
  cloth.manifoldCount = cloth.patchCount = 0;
  for (let k = 0; k < cloth.size(layout.LIST_COLLIDERS); k++) {
    const view = viewOf(cloth, pairAt(cloth, k)),
      collider = view.collider,
      whole = wholeExtent(cloth);
    const sag = (whole.span * whole.span) / (2 * least(view.radius, view.radiusB));
    view.meetsEdges =
      collider.meetsEdges &&
      !(collider.shape == layout.SHAPE_CAPSULE && sag < HARMLESS_SAG * cloth.setting(layout.SETTING_THICKNESS));
    if (collider.isMesh) rewindTo(view.pair, 1 - view.progress);
    else if (!mayTouch(cloth, whole, view, duration)) continue;
    if (!cloth.pinches) cloth.pinches = allocate(cloth.count * offsetof<Pinch>());
    if (view.meetsEdges) cloth.nearness = reserve(cloth.nearness, cloth.count * offsetof<Nearness>());
    cloth.stamp++;
    if (examine(cloth, view, duration) && view.meetsEdges) findPatchContacts(cloth, view, duration);
  }
  for (let k = 0; k < cloth.manifoldCount; k++) shareDepth(item<Manifold>(cloth.manifolds, k));
  sortManifolds(cloth);
  if (cloth.pinches) updatePinches(cloth, duration);
}

/** For a probe that no edge or face will ask about. */
const SPARE = memory.data(offsetof<Nearness>(), 16);

function mayTouch(cloth: Cloth, extent: Extent, view: View, duration: f32): bool {
  const reach = reachOf(cloth, extent, view, duration) + (view.meetsEdges ? extent.span : 0);
  if (!overlaps(view, extent.min, extent.max, reach)) return false;
  const radius: f32 = 0.5 * length(sub(extent.max, extent.min));
  return (
    view.collider.isMesh ||
    probe(
      view,
      scale(add(extent.min, extent.max), 0.5),
      reach + radius,
      changetype<ContactCache>(0),
      changetype<Nearness>(SPARE),
    )
  );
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
      for (let i = cluster.first; i < cluster.end; i++) view.pair.cacheOf(i).lapse();
    }
  }
  return anyNear;
}

/** Of a deforming mesh's fastest part, the share that is feared to come at a particle from elsewhere than its nearest face. */
const STRAY_SHARE: f32 = 0.2;


@inline function examineParticle(cloth: Cloth, view: View, duration: f32, index: i32): bool {
  const isMesh = view.collider.isMesh,
    thickness = cloth.setting(layout.SETTING_THICKNESS),
    particle = cloth.particle(index);
  const velocity = particle.velocity,
    position = particle.position,
    speed = length(sub(velocity, view.drift)) + view.spread;
  const reach = thickness + (speed + SPEED_MARGIN) * duration + (view.meetsEdges ? particle.span : 0);
  const near = view.meetsEdges ? item<Nearness>(cloth.nearness, index) : changetype<Nearness>(SPARE),
    past = view.pair.cacheOf(index);
  if (!overlaps(view, position, position, reach)) {
    if (isMesh) past.lapse();
    return false;
  }
  const found = probe(view, position, reach, past, near),
    relative = sub(velocity, near.surfaceVelocity);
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
  if (index < cloth.freeCount && near.expected < 2 * thickness + (SPEED_MARGIN + advance) * duration)
    keep(cloth, view, index, near, duration);
  return true;
}

/** Keeps a particle's two tightest contacts, the tighter first. */
function keep(cloth: Cloth, view: View, index: i32, near: Nearness, duration: f32): void {
  const particle = cloth.particle(index),
    pinch = pinchOf(cloth, index),
    isFirst = !pinch.manifold;
  const gap = most(view.thickness - pinch.relief, view.isHard ? LEAST_GAP_SHARE * view.thickness : -Infinity),
    room = near.expected - gap;
  if (isFirst)
    cloth.manifolds = reserve(cloth.manifolds, (pinch.manifold = ++cloth.manifoldCount) * offsetof<Manifold>());
  const manifold = item<Manifold>(cloth.manifolds, pinch.manifold - 1),
    first = manifold.first,
    second = manifold.second;
  if (isFirst) second.room = NO_CONTACT;
  if (room >= second.room) return;
  const tightest = isFirst || room < first.room;
  if (tightest && !isFirst)
    for (let at: usize = 0; at < offsetof<Contact>(); at += 16)
      v128.store(changetype<usize>(second) + at, v128.load(changetype<usize>(first) + at));
  const contact = tightest ? first : second,
    slide = slideOf(view, near, particle.velocity);
  contact.place(view, near, gap, particle.offset, slide);
  contact.surface = dot(near.normal, addScaled(particle.offset, near.surfaceVelocity, duration)) - near.distance;
  contact.index = index;
  contact.particle = particle;
  pinch.note(contact, slide);
}

/** Between two facing bodies, easing out of one means sinking into the other. The deeper wins until the depths are equal. */
function shareDepth(manifold: Manifold): void {
  const first = manifold.first,
    second = manifold.second,
    offset = first.particle.offset;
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
