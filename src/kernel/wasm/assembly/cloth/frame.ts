// Moving the whole cloth, or the origin that it is measured from.
import * as layout from "../../clothLayout";
import { Squeeze } from "../contact/squeeze";
import { pointAt, setPoint } from "../memory";
import { Pairs } from "../self/pairs";
import { add, addScaled, cross, scale, sub, transformDirection } from "../vector";
import { Cloth } from "./state";

/** Measures from another point of the world. Without `keepInPlace`, the cloth goes along with the origin. */
export function clothSetOrigin(cloth: Cloth, x: f64, y: f64, z: f64, keepInPlace: bool): void {
  const shift = cloth.local(x, y, z);
  cloth.originX = x;
  cloth.originY = y;
  cloth.originZ = z;
  for (let i = 0; keepInPlace && i < cloth.count; i++) {
    cloth.particle(i).base = sub(cloth.particle(i).base, shift);
    setPoint(cloth.targets, i, sub(pointAt(cloth.targets, i), shift));
    setPoint(cloth.targetsBefore, i, sub(pointAt(cloth.targetsBefore, i), shift));
  }
}

/** Carries the cloth, its velocities and its last pose through a rigid motion, as a teleport does. */
export function clothTransform(cloth: Cloth, matrix: usize): void {
  const shift = pointAt(matrix, 3);
  if (cloth.pairs) changetype<Pairs>(cloth.pairs).count = 0;
  for (let i = 0; i < cloth.count; i++) {
    const particle = cloth.particle(i);
    particle.base = add(transformDirection(matrix, particle.base), shift);
    particle.velocity = transformDirection(matrix, particle.velocity);
    setPoint(cloth.targetsBefore, i, add(transformDirection(matrix, pointAt(cloth.targetsBefore, i)), shift));
  }
}

/** The velocity at `p` of the motion that the cloth is carried along with and does not feel. */
@inline export function carriedVelocity(cloth: Cloth, p: v128): v128 {
  const arm = sub(p, cloth.vectorSetting(layout.SETTING_CARRY_CENTRE));
  return add(cloth.vectorSetting(layout.SETTING_CARRY_VELOCITY), cross(cloth.vectorSetting(layout.SETTING_CARRY_SPIN), arm));
}

/** Cancels the coming `dt` of the forces that the carrying motion would be felt as: linear, Euler, centrifugal, Coriolis. */
export function clothKick(cloth: Cloth, dt: f32): void {
  const spin = cloth.vectorSetting(layout.SETTING_CARRY_SPIN);
  for (let i = 0; i < cloth.count; i++) {
    const particle = cloth.particle(i), arm = sub(particle.base, cloth.vectorSetting(layout.SETTING_CARRY_CENTRE));
    const change = add(cloth.vectorSetting(layout.SETTING_CARRY_VELOCITY_CHANGE), cross(cloth.vectorSetting(layout.SETTING_CARRY_SPIN_CHANGE), arm));
    const velocity = add(particle.velocity, change);
    const turning = add(cross(spin, arm), scale(sub(velocity, carriedVelocity(cloth, particle.base)), 2));
    particle.velocity = addScaled(velocity, cross(spin, turning), dt);
  }
}

/** Starts the gusts, the squeezes and the turn of the hinges afresh, so that a run repeats bit for bit. */
export function clothRestart(cloth: Cloth): void {
  cloth.time = 0;
  if (cloth.pairs) changetype<Pairs>(cloth.pairs).count = 0;
  if (cloth.squeezes) memory.fill(cloth.squeezes, 0, cloth.count * offsetof<Squeeze>());
  cloth.substepsSinceBending = 0;
}
