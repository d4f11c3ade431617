// One pass from a cold start makes a particle no stiffer than m / h². Carrying part of the threads' pull over to the next
// substep, as a force, stiffens it by GAIN at almost no cost: warm = KEPT × warm + TAKEN × this pass's correction.
// Contacts come after, and are left out, or cloth would bounce off them.
import { PARTICLES_PER_BLOCK } from "../../clothLayout";
import { add, mul, splat, sub } from "../vector";
import { constants } from "./constants";
import { Cloth, particleAt } from "./state";

/**
 * The force lags by TAKEN / ((1 - KEPT) (1 - KEPT + TAKEN)) substeps, 0.82 here, and the pass looks one ahead. A lag over 1
 * adds energy, and TAKEN over 0.4 makes the finest ripples grow.
 */
const KEPT: f32 = 0.5;
const TAKEN: f32 = 0.35;
/** A steady pull is this many times the pass's share of it, so compliances are scaled up by as much. */
export const GAIN: f32 = 1 + TAKEN / (1 - KEPT);

export function keepWarm(cloth: Cloth): void {
  constants().kept = splat(KEPT);
  constants().taken = splat(TAKEN / (cloth.h * cloth.h));
  const kept = constants().kept, taken = constants().taken, particles = cloth.particles;
  for (let first = 0, count = cloth.freeCount; first < count; first += PARTICLES_PER_BLOCK) {
    let at = changetype<usize>(particleAt(particles, first));
    for (const end = at + 16 * min(count - first, PARTICLES_PER_BLOCK); at < end; at += 16) {
      const particle = particleAt(at, 0);
      particle.warm = add(mul(particle.warm, kept), mul(sub(particle.offset, particle.predicted), taken));
    }
  }
}
