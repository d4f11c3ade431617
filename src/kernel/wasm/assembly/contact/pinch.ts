// Cloth pinched in an armpit, or held close to a surface, has less room than its thickness. Easing it out again and
// again would make it tremble, so where that gets nowhere it makes do with less, and takes the room back slowly.
import * as layout from "../../clothLayout";
import { Cloth } from "../cloth/state";
import { item } from "../memory";
import { clamp, most } from "../vector";
import { Contact } from "./records";

/** Metres per second at which the room is taken back, and the share of any sliding speed that adds to it. */
const REGAIN_SPEED: f32 = 0.002;
const REGAIN_PER_SLIDE: f32 = 0.15;
/** The share of a depth that is given up each time it comes back. */
const YIELD: f32 = 0.5;
/** Off anything but flesh or a capsule, it keeps this share of its thickness whatever it gives up, or that would show. */
export const LEAST_GAP_SHARE: f32 = 0.25;
/** Jitter builds up and wears off at these rates per second. It builds only on depths over this, where little else moves. */
const JITTER_RISE: f32 = 25;
const JITTER_FALL: f32 = 1.5;
const JITTER_DEPTH: f32 = 0.001;
const JITTER_SLIDE: f32 = 0.5;
/** At full jitter: the damping added, in 1/s, and the share of the easing speed that is taken away. */
export const JITTER_DAMPING: f32 = 150;
const JITTER_SLOWING: f32 = 0.95;


@unmanaged export class Pinch {
  /** Taken off the thickness. */
  relief: f32;
  /** The greatest depth found in this round and the last, and the greatest speed over a surface. */
  depth: f32;
  lastDepth: f32;
  slide: f32;
  /** From 0 to 1: how long it has been eased in vain. Such cloth is caught, and is calmed rather than pushed on. */
  jitter: f32;
  /** The number of its Manifold in this round, from 1; 0 if it has none. */
  manifold: i32;


  @inline note(contact: Contact, slide: f32): void {
    // A body with mass is found a little deep on every frame, and is no pinch.
    if (contact.collider.inverseMass == 0) this.depth = most(this.depth, contact.recovery);
    this.slide = most(this.slide, slide);
    if (slide < JITTER_SLIDE) contact.recoverySpeed *= <f32>1 - JITTER_SLOWING * this.jitter;
  }
}


@inline export function pinchOf(cloth: Cloth, particle: i32): Pinch {
  return item<Pinch>(cloth.pinches, particle);
}

/** Call at the end of each search for contacts. */
export function updatePinches(cloth: Cloth, duration: f32): void {
  const limit = cloth.setting(layout.SETTING_THICKNESS) * 1.5;
  for (let k = 0, count = cloth.freeCount; k < count; k++) {
    const pinch = pinchOf(cloth, k),
      depth = pinch.depth;
    if (depth + pinch.lastDepth + pinch.relief + pinch.jitter + pinch.slide == 0) continue;
    const stuck = depth > pinch.lastDepth * 0.9 && depth < 2 * limit;
    const regained = (REGAIN_SPEED + REGAIN_PER_SLIDE * pinch.slide) * duration;
    pinch.relief = clamp(pinch.relief + (stuck ? YIELD * depth : 0) - regained, 0, limit);
    const jitters = depth > JITTER_DEPTH && depth >= pinch.lastDepth && pinch.slide < JITTER_SLIDE;
    pinch.jitter = clamp(
      pinch.jitter + (jitters ? JITTER_RISE : -JITTER_FALL - JITTER_RISE * pinch.slide) * duration,
      0,
      1,
    );
    pinch.lastDepth = depth;
    pinch.depth = pinch.slide = 0;
  }
}
