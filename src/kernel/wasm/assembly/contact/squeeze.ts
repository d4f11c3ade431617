// Cloth pinched in an armpit, or tethered close to a surface, has less room than its thickness. Easing it out again and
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
/** Fret builds up and wears off at these rates per second. It builds only on depths over this, where little else moves. */
const FRET_RISE: f32 = 25;
const FRET_FALL: f32 = 1.5;
const FRET_DEPTH: f32 = 0.001;
const FRET_SLIDE: f32 = 0.5;
/** At full fret: the damping added, in 1/s, and the share of the easing speed that is taken away. */
export const FRET_DAMPING: f32 = 150;
const FRET_SLOWING: f32 = 0.95;

@unmanaged export class Squeeze {
  /** Taken off the thickness. */
  relief: f32;
  /** The greatest depth found in this round and the last, and the greatest speed over a surface. */
  depth: f32;
  lastDepth: f32;
  slide: f32;
  /** From 0 to 1: how long it has been eased in vain. Such cloth is caught, and is calmed rather than pushed on. */
  fret: f32;
  /** The number of its Touch in this round, from 1; 0 if it has none. */
  touch: i32;

  @inline note(contact: Contact, slide: f32): void {
    // A body with mass is found a little deep on every frame, and is no pinch.
    if (contact.collider.inverseMass == 0) this.depth = most(this.depth, contact.recovery);
    this.slide = most(this.slide, slide);
    if (slide < FRET_SLIDE) contact.recoverySpeed *= <f32>1 - FRET_SLOWING * this.fret;
  }
}

@inline export function squeezeOf(cloth: Cloth, particle: i32): Squeeze {
  return item<Squeeze>(cloth.squeezes, particle);
}

/** Call at the end of each search for contacts. */
export function updateSqueezes(cloth: Cloth, duration: f32): void {
  const limit = cloth.setting(layout.SETTING_THICKNESS) * 1.5;
  for (let k = 0, count = cloth.freeCount; k < count; k++) {
    const squeeze = squeezeOf(cloth, k), depth = squeeze.depth;
    if (depth + squeeze.lastDepth + squeeze.relief + squeeze.fret + squeeze.slide == 0) continue;
    const stuck = depth > squeeze.lastDepth * 0.9 && depth < 2 * limit;
    const regained = (REGAIN_SPEED + REGAIN_PER_SLIDE * squeeze.slide) * duration;
    squeeze.relief = clamp(squeeze.relief + (stuck ? YIELD * depth : 0) - regained, 0, limit);
    const frets = depth > FRET_DEPTH && depth >= squeeze.lastDepth && squeeze.slide < FRET_SLIDE;
    squeeze.fret = clamp(squeeze.fret + (frets ? FRET_RISE : -FRET_FALL - FRET_RISE * squeeze.slide) * duration, 0, 1);
    squeeze.lastDepth = depth;
    squeeze.depth = squeeze.slide = 0;
  }
}
