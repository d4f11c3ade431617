// What ties the cloth to its animated pose.
import * as layout from "../../clothLayout";
import { travelOf } from "../contact/solve";
import { intAt, pointAt } from "../memory";
import { addScaled, dot, least, scale, sub } from "../vector";
import { Cloth } from "./state";

/**
 * Once a collider has pushed a particle this many metres through its backstop, the backstop gives way, and only urges
 * it back at this many m/s². Two hard limits would fight, and shake the cloth.
 */
const GIVES_WAY: f32 = 0.002;
const RETURN: f32 = 5;

export function movePins(cloth: Cloth): void {
  const pinned = cloth.list(layout.LIST_PINNED);
  for (let k = 0, count = cloth.size(layout.LIST_PINNED); k < count; k++) {
    const index = intAt(pinned, k), particle = cloth.particle(index);
    const offset = sub(cloth.target(index), particle.base);
    particle.velocity = scale(sub(offset, particle.offset), 1 / cloth.h);
    particle.offset = particle.predicted = offset;
  }
}

/** Keeps each particle from sinking behind its target, along the pose's normal, by more than its backstop. */
export function solveBackstops(cloth: Cloth): void {
  const free = cloth.list(layout.LIST_FREE);
  for (let k = 0, count = cloth.size(layout.LIST_FREE); k < count; k++) {
    const index = intAt(free, k), particle = cloth.particle(index);
    const normal = scale(pointAt(cloth.targetNormals, index), cloth.setting(layout.SETTING_FACING));
    const excess = dot(sub(cloth.target(index), particle.position), normal) - particle.backstop;
    if (excess <= 0) continue;
    const poseSpeed = dot(sub(pointAt(cloth.targets, index), pointAt(cloth.targetsBefore, index)), normal) * cloth.progressRate;
    const excessBefore = excess - poseSpeed * cloth.h + dot(travelOf(particle, cloth.h), normal);
    particle.offset = addScaled(particle.offset, normal, excessBefore < GIVES_WAY ? excess : least(excess, RETURN * cloth.h * cloth.h));
  }
}

/** Keeps each particle within its `maxDistance` of its target. */
export function solveTethers(cloth: Cloth): void {
  const free = cloth.list(layout.LIST_FREE);
  for (let k = 0, count = cloth.size(layout.LIST_FREE); k < count; k++) {
    const index = intAt(free, k), particle = cloth.particle(index);
    const back = sub(cloth.target(index), particle.position);
    const squared = dot(back, back), limit = particle.maxDistance;
    if (squared > limit * limit) particle.offset = addScaled(particle.offset, back, 1 - limit / sqrt(squared));
  }
}
