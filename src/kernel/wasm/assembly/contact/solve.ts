import * as layout from "../../clothLayout";
import { Cloth, Particle } from "../cloth/state";
import { intAt, item, setPoint } from "../memory";
import { add, addScaled, cross, dot, least, scale, sub, transformDirection } from "../vector";
import { solvePlains } from "./plain";
import { Contact, NO_CONTACT, PatchContact, Manifold } from "./records";
import { pairAt } from "./collisionPair";

/** Past this cosine two contacts face each other, and only the deeper acts. */
const OPPOSED: f32 = -0.5;

/**
 * Cloth pushes a body that is leaving with this share of its force. Fabric gives little back, and the body's own
 * engine learns of each push a frame late, which would otherwise add energy.
 */
const REBOUND: f32 = 0.25;

export function solveContacts(cloth: Cloth): void {
  const h = cloth.h,
    friction = cloth.setting(layout.SETTING_FRICTION);
  for (let k = 0; k < cloth.size(layout.LIST_COLLIDERS); k++) {
    const collider = pairAt(cloth, k).collider;
    if (collider.inverseMass == 0) continue;
    collider.setback = addScaled(collider.setback, collider.recoil, h);
    const now = collider.now,
      ahead = scale(collider.drift, 1 - least(cloth.progress, 1));
    collider.pivot = add(sub(cloth.local(now.x, now.y, now.z), ahead), add(collider.centreOfMass, collider.setback));
  }
  for (let k = 0; k < cloth.patchCount; k++) solvePatch(item<PatchContact>(cloth.patchContacts, k), h, friction);
  solvePlains(cloth);
  for (let k = 0; k < cloth.otherCount; k++) {
    const manifold = changetype<Manifold>(intAt(cloth.others, k)),
      first = manifold.first,
      second = manifold.second,
      particle = first.particle;
    const firstEase = advance(first, particle.position, h);
    if (second.room == NO_CONTACT) {
      solveVertex(particle, first, firstEase, h, friction);
      continue;
    }
    const secondEase = advance(second, particle.position, h);
    const firstWins = depthOf(first, particle.offset) >= depthOf(second, particle.offset);
    solveVertex(particle, firstWins ? first : second, firstWins ? firstEase : secondEase, h, friction);
    if (dot(first.normal, second.normal) < OPPOSED) continue;
    solveVertex(particle, firstWins ? second : first, firstWins ? secondEase : firstEase, h, friction);
  }
}

/** `at` is the place of the contact. */
@inline function surfaceVelocityOf(contact: Contact, at: v128): v128 {
  const collider = contact.collider;
  if (collider.inverseMass == 0) return contact.surfaceVelocity;
  return add(add(contact.surfaceVelocity, collider.recoil), cross(collider.angularRecoil, sub(at, collider.pivot)));
}

/** Moves the plane on by a substep. Returns the part of that which eases out old depth, and so must add no velocity. */
@inline function advance(contact: Contact, at: v128, h: f32): f32 {
  const ease = least(contact.recovery, contact.recoverySpeed * h);
  contact.recovery -= ease;
  contact.level += dot(surfaceVelocityOf(contact, at), contact.normal) * h + ease;
  return ease;
}


@inline function depthOf(contact: Contact, offset: v128): f32 {
  return contact.level - dot(contact.normal, offset);
}

/** How far the particle has gone in this substep. */
@inline export function travelOf(particle: Particle, h: f32): v128 {
  return addScaled(sub(particle.offset, particle.predicted), particle.velocity, h);
}

/** The push out, with Coulomb friction: it undoes up to `grip` of the slip in `travel`, which is relative to the surface. */
@inline export function response(normal: v128, depth: f32, grip: f32, travel: v128): v128 {
  const slip = addScaled(travel, normal, -dot(travel, normal)),
    squared = dot(slip, slip);
  return addScaled(scale(normal, depth), slip, squared > grip * grip ? -grip / sqrt(squared) : -1);
}

/** A collider with mass takes the opposite of the momentum that it gives. `push` is in kg·m. */
function pushBack(contact: Contact, at: v128, push: v128, h: f32): void {
  const collider = contact.collider,
    share: f32 = dot(surfaceVelocityOf(contact, at), contact.normal) < 0 ? REBOUND : 1;
  const kick = scale(push, (-share * collider.inverseMass) / h),
    moment = cross(sub(at, collider.pivot), kick);
  const inverseInertia = changetype<usize>(collider) + 4 * layout.COLLIDER_INVERSE_INERTIA;
  collider.recoil = add(collider.recoil, kick);
  collider.angularRecoil = add(collider.angularRecoil, transformDirection(inverseInertia, moment));
}


@inline function solveVertex(particle: Particle, contact: Contact, ease: f32, h: f32, friction: f32): void {
  // Even a particle that is ahead of its plane is eased, or its edges would have to drag it, and so give it speed.
  if (ease > 0) {
    particle.offset = addScaled(particle.offset, contact.normal, ease);
    particle.predicted = addScaled(particle.predicted, contact.normal, ease);
  }
  const depth = depthOf(contact, particle.offset);
  if (depth <= 0) return;
  const at = particle.position,
    travel = addScaled(travelOf(particle, h), surfaceVelocityOf(contact, at), -h);
  const push = response(contact.normal, depth, friction * depth, travel);
  particle.offset = add(particle.offset, push);
  if (contact.collider.inverseMass > 0) pushBack(contact, at, scale(push, 1 / particle.inverseMass), h);
}

function solvePatch(contact: PatchContact, h: f32, friction: f32): void {
  const a = contact.a,
    b = contact.b,
    c = contact.c,
    u = contact.weightA,
    v = contact.weightB,
    w = contact.weightC;
  const at = addScaled(addScaled(scale(a.position, u), b.position, v), c.position, w),
    ease = advance(contact, at, h);
  const depth = depthOf(contact, addScaled(addScaled(scale(a.offset, u), b.offset, v), c.offset, w));
  if (depth <= 0) return;
  const eased = least(depth, ease);
  const travel = addScaled(addScaled(scale(travelOf(a, h), u), travelOf(b, h), v), travelOf(c, h), w);
  const relative = addScaled(travel, surfaceVelocityOf(contact, at), -h);
  const push = scale(response(contact.normal, depth, friction * (depth - eased), relative), contact.mass);
  const gentle = scale(contact.normal, eased * contact.mass);
  share(a, u, push, gentle);
  share(b, v, push, gentle);
  share(c, w, push, gentle);
  if (contact.collider.inverseMass > 0) pushBack(contact, at, sub(push, gentle), h);
}

/** Gives a particle its part of a push. `gentle` is the part of the push that must add no velocity. */
@inline export function share(particle: Particle, weight: f32, push: v128, gentle: v128): void {
  particle.offset = addScaled(particle.offset, push, weight * particle.inverseMass);
  particle.predicted = addScaled(particle.predicted, gentle, weight * particle.inverseMass);
}

/** Writes, for each point, the way out of the nearest collider and in the fourth lane its distance; zeros if none is near. */
export function clothReadContacts(cloth: Cloth, out: usize): void {
  memory.fill(out, 0, 16 * cloth.pointCount);
  for (let k = 0; k < cloth.manifoldCount; k++) {
    const contact = item<Manifold>(cloth.manifolds, k).first,
      distance = dot(contact.normal, contact.particle.offset) - contact.surface;
    setPoint(out, intAt(cloth.pointOfParticle, contact.index), f32x4.replace_lane(contact.normal, 3, distance));
  }
}
