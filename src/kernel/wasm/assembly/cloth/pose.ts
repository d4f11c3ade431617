// What holds the cloth to its animated pose.
import * as layout from "../../clothLayout";
import { travelOf } from "../contact/solve";
import { addScaled, clamp, dot, least, most, mul, sub } from "../vector";
import { constants } from "./constants";
import { Cloth, Particle, particleAt } from "./state";

/**
 * Once a collider has pushed a particle this many metres through its backstop, the backstop gives way, and only urges
 * it back at this many m/s². Two hard limits would fight, and shake the cloth.
 */
const GIVES_WAY: f32 = 0.002;
const RETURN: f32 = 5;

/** A lean of less than this sine is part of a run, and the artist has allowed for it. */
const SLIGHT_TILT: f32 = 0.25;
/** In metres, for cloth that has no max distance. */
const LONGEST_DROOP: f32 = 2;

/**
 * How far a particle would fall behind its target, along the pose's normal, since the pose has tilted it. A cape is
 * modelled upright and follows the chest, so in a crouch its pose stands out in mid-air. Its max distance is about its
 * distance from the pins, so times the sine of the tilt it gives the way to the plumb line.
 */
@inline export function droopOf(particle: Particle): f32 {
  const tilt = dot(particle.targetNormal, constants().up) - particle.slope;
  return (
    (tilt - clamp(tilt, -SLIGHT_TILT, SLIGHT_TILT)) *
    (1 / (1 - SLIGHT_TILT)) *
    least(particle.maxDistance, LONGEST_DROOP)
  );
}

export function movePins(cloth: Cloth): void {
  const perH = constants().perH,
    progress = cloth.progress,
    particles = cloth.particles;
  for (let i = cloth.freeCount, count = cloth.count; i < count; i++) {
    const particle = particleAt(particles, i),
      offset = sub(particle.targetAt(progress), particle.base);
    particle.velocity = mul(sub(offset, particle.offset), perH);
    particle.offset = particle.predicted = offset;
  }
}

/** Keeps each particle from sinking behind its target, along the pose's normal, by more than its backstop. */
export function solveBackstops(cloth: Cloth): void {
  const h = cloth.h,
    progress = cloth.progress,
    particles = cloth.particles;
  const droops = cloth.setting(layout.SETTING_HAS_BACKSTOPS) == 2;
  for (let i = 0, count = cloth.freeCount; i < count; i++) {
    const particle = particleAt(particles, i),
      normal = particle.targetNormal;
    let excess = dot(sub(particle.targetAt(progress), particle.position), normal) - particle.backstop;
    if (excess > 0 && droops) excess -= most(0, droopOf(particle));
    if (excess <= 0) continue;
    const poseSpeed = dot(sub(particle.target, particle.targetBefore), normal) * cloth.progressRate;
    const excessBefore = excess - poseSpeed * h + dot(travelOf(particle, h), normal);
    particle.offset = addScaled(
      particle.offset,
      normal,
      excessBefore < GIVES_WAY ? excess : least(excess, RETURN * h * h),
    );
  }
}

/** Keeps each particle within its `maxDistance` of its target. */
export function solveMaxDistances(cloth: Cloth): void {
  const progress = cloth.progress,
    particles = cloth.particles;
  for (let i = 0, count = cloth.freeCount; i < count; i++) {
    const particle = particleAt(particles, i),
      back = sub(particle.targetAt(progress), particle.position);
    const squared = dot(back, back),
      limit = particle.maxDistance;
    if (squared > limit * limit) particle.offset = addScaled(particle.offset, back, 1 - limit / sqrt(squared));
  }
}

/** Between steps, brings the particles within max distances that have been shortened, and gives them no speed. */
export function clothTighten(cloth: Cloth): void {
  cloth.progress = 0;
  solveMaxDistances(cloth);
}
