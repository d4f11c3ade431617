// What ties the cloth to its animated pose.
import * as layout from "../../clothLayout";
import { intAt, pointAt } from "../memory";
import { addScaled, dot, scale, sub } from "../vector";
import { Cloth } from "./state";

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
    if (excess > 0) particle.offset = addScaled(particle.offset, normal, excess);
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
