// What ties the cloth to its animated pose.
import { travelOf } from "../contact/solve";
import { addScaled, dot, least, mul, sub } from "../vector";
import { constants } from "./constants";
import { Cloth, particleAt } from "./state";

/**
 * Once a collider has pushed a particle this many metres through its backstop, the backstop gives way, and only urges
 * it back at this many m/s². Two hard limits would fight, and shake the cloth.
 */
const GIVES_WAY: f32 = 0.002;
const RETURN: f32 = 5;

export function movePins(cloth: Cloth): void {
  const perH = constants().perH, progress = cloth.progress, particles = cloth.particles;
  for (let i = cloth.freeCount, count = cloth.count; i < count; i++) {
    const particle = particleAt(particles, i), offset = sub(particle.targetAt(progress), particle.base);
    particle.velocity = mul(sub(offset, particle.offset), perH);
    particle.offset = particle.predicted = offset;
  }
}

/** Keeps each particle from sinking behind its target, along the pose's normal, by more than its backstop. */
export function solveBackstops(cloth: Cloth): void {
  const h = cloth.h, progress = cloth.progress, particles = cloth.particles;
  for (let i = 0, count = cloth.freeCount; i < count; i++) {
    const particle = particleAt(particles, i), normal = particle.targetNormal;
    const excess = dot(sub(particle.targetAt(progress), particle.position), normal) - particle.backstop;
    if (excess <= 0) continue;
    const poseSpeed = dot(sub(particle.target, particle.targetBefore), normal) * cloth.progressRate;
    const excessBefore = excess - poseSpeed * h + dot(travelOf(particle, h), normal);
    particle.offset = addScaled(particle.offset, normal, excessBefore < GIVES_WAY ? excess : least(excess, RETURN * h * h));
  }
}

/** Keeps each particle within its `maxDistance` of its target. */
export function solveTethers(cloth: Cloth): void {
  const progress = cloth.progress, particles = cloth.particles;
  for (let i = 0, count = cloth.freeCount; i < count; i++) {
    const particle = particleAt(particles, i), back = sub(particle.targetAt(progress), particle.position);
    const squared = dot(back, back), limit = particle.maxDistance;
    if (squared > limit * limit) particle.offset = addScaled(particle.offset, back, 1 - limit / sqrt(squared));
  }
}

/** Between steps, brings the particles within tethers that have been shortened, and gives them no speed. */
export function clothTighten(cloth: Cloth): void {
  cloth.progress = 0;
  solveTethers(cloth);
}
