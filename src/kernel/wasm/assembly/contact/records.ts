// A contact is a plane that moves with the collider's surface. It is found ahead of time, at the start of a round, so
// a fast collider cannot pass the cloth between two searches, and the cloth stays on the side that it came from.
import { Particle } from "../cloth/state";
import { dot, least, length, most, sub } from "../vector";
import { Collider } from "./collider";
import { Nearness, View } from "./probe";

/** Metres per second at which cloth found inside a body at rest is eased out. */
export const RECOVERY_SPEED: f32 = 0.6;
/** It slows down over the last of the way, with this time constant, or it would fling the part that is out already. */
const RECOVERY_TIME: f32 = 0.05;

/**
 * How lively things are at a contact, in m/s: the surface under the cloth, and the collider within itself. The cloth's
 * own speed does not count, or caught cloth would be eased the faster the more it struggled, and never stop.
 */
@inline export function slideOf(view: View, near: Nearness, velocity: v128): f32 {
  return least(length(sub(velocity, near.surfaceVelocity)) * 0.5, length(near.surfaceVelocity)) + view.spread;
}


@unmanaged export class Contact {
  normal: v128;
  /** Without the collider's recoil, which changes from one substep to the next. */
  surfaceVelocity: v128;
  /** The least allowed value of normal . offset. */
  level: f32;
  /** How much of a depth found at the start is still to be eased out, and how fast. */
  recovery: f32;
  recoverySpeed: f32;
  /** The room expected at the end of the round. Of a particle's contacts, those with the least are kept. */
  room: f32;
  collider: Collider;
  /** For a vertex's contact. */
  particle: Particle;
  index: i32;
  /** The value of normal . offset on the surface itself, at the end of the round. */
  surface: f32;

  /** `gap` is the distance to keep; `offset` is the cloth's, at the point that `near` describes. */
  @inline place(view: View, near: Nearness, gap: f32, offset: v128, slide: f32): void {
    const room = near.distance - gap;
    this.normal = near.normal;
    this.collider = view.collider;
    this.surfaceVelocity = sub(near.surfaceVelocity, view.collider.recoil);
    this.level = dot(near.normal, offset) - most(room, 0);
    this.recovery = most(-room, 0);
    // Among fast limbs, depth comes of the planes' own error and must be gone by the time the frame is drawn.
    this.recoverySpeed = least(RECOVERY_SPEED, this.recovery / RECOVERY_TIME) + slide;
    this.room = near.expected - gap;
  }
}

/** A particle's two tightest contacts. */
@unmanaged export class Manifold extends Contact {
  roomForSecond0: v128;
  roomForSecond1: v128;
  roomForSecond2: v128;
  roomForSecond3: v128;


  @inline get first(): Contact {
    return changetype<Contact>(this);
  }


  @inline get second(): Contact {
    return changetype<Contact>(changetype<usize>(this) + offsetof<Contact>());
  }
}

/** A contact at a point of an edge or a face: a blend of three particles. */
@unmanaged export class PatchContact extends Contact {
  a: Particle;
  b: Particle;
  c: Particle;
  weightA: f32;
  weightB: f32;
  weightC: f32;
  /** 1 / Σ weight² × inverse mass. */
  mass: f32;
  spare: f32;
}

/** Marks an unused slot. */
export const NO_CONTACT: f32 = 1e30;
