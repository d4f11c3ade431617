// One pass from a cold start makes a particle no stiffer than m / h². Carrying part of the edges' pull over to the next
// substep, as a force, stiffens it by GAIN at almost no cost: warm = KEPT × warm + TAKEN × this pass's correction.
// Contacts come after, and are left out, or cloth would bounce off them.
import { PARTICLES_PER_BLOCK } from "../../clothLayout";
import { add, dot, mul, splat, sub, zero } from "../vector";
import { constants } from "./constants";
import { Cloth, particleAt } from "./state";

/** A pass that changes the speeds by this many m/s, as a root mean square, has met a jolt. Carried over, that would fling the cloth. */
const JOLT: f32 = 1;

export function keepWarm(cloth: Cloth): void {
  const kept = constants().kept,
    taken = constants().taken,
    particles = cloth.particles;
  let squares = zero();
  for (let first = 0, count = cloth.freeCount; first < count; first += PARTICLES_PER_BLOCK) {
    let at = changetype<usize>(particleAt(particles, first));
    for (const end = at + 16 * min(count - first, PARTICLES_PER_BLOCK); at < end; at += 16) {
      const particle = particleAt(at, 0),
        correction = sub(particle.offset, particle.predicted);
      particle.warm = add(mul(particle.warm, kept), mul(correction, taken));
      squares = add(squares, mul(correction, correction));
    }
  }
  if (dot(squares, splat(1)) <= JOLT * JOLT * cloth.h * cloth.h * <f32>cloth.freeCount) return;
  for (let i = 0; i < cloth.freeCount; i++) cloth.particle(i).warm = zero();
}
