// One pass from a cold start makes a particle no stiffer than m / h². Carrying part of the threads' pull over to the next
// substep, as a force, stiffens it by GAIN at almost no cost: warm = KEPT × warm + TAKEN × this pass's correction.
// Contacts come after, and are left out, or cloth would bounce off them.
import { PARTICLES_PER_BLOCK } from "../../clothLayout";
import { add, mul, sub } from "../vector";
import { constants } from "./constants";
import { Cloth, particleAt } from "./state";

export function keepWarm(cloth: Cloth): void {
  const kept = constants().kept, taken = constants().taken, particles = cloth.particles;
  for (let first = 0, count = cloth.freeCount; first < count; first += PARTICLES_PER_BLOCK) {
    let at = changetype<usize>(particleAt(particles, first));
    for (const end = at + 16 * min(count - first, PARTICLES_PER_BLOCK); at < end; at += 16) {
      const particle = particleAt(at, 0);
      particle.warm = add(mul(particle.warm, kept), mul(sub(particle.offset, particle.predicted), taken));
    }
  }
}
