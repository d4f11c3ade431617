// Moving the whole cloth, or the origin that it is measured from.
import * as layout from "../../clothLayout";
import { Pairs } from "../self/pairs";
import { add, addScaled, cross, sub, transformDirection, xOf, yOf, zOf } from "../vector";
import { standAt } from "./points";
import { Cloth, forgetContacts } from "./state";

/** Measures from a point that is `shift` away. The cloth stays where it is in the world. */
export function moveOrigin(cloth: Cloth, shift: v128): void {
  cloth.originX += xOf(shift);
  cloth.originY += yOf(shift);
  cloth.originZ += zOf(shift);
  v128.store(
    cloth.settings,
    sub(cloth.vectorSetting(layout.SETTING_CARRY_CENTRE), shift),
    4 * layout.SETTING_CARRY_CENTRE,
  );
  for (let i = 0; i < cloth.count; i++) {
    const particle = cloth.particle(i);
    particle.base = sub(particle.base, shift);
    particle.target = sub(particle.target, shift);
    particle.targetBefore = sub(particle.targetBefore, shift);
  }
}

/** Measures from CALL_PLACE. Without `keepInPlace`, the cloth goes along with the origin. */
export function clothSetOrigin(cloth: Cloth, keepInPlace: bool): void {
  if (keepInPlace) moveOrigin(cloth, cloth.local(cloth.place(0), cloth.place(1), cloth.place(2)));
  cloth.originX = cloth.place(0);
  cloth.originY = cloth.place(1);
  cloth.originZ = cloth.place(2);
}

/** Turns the cloth, its velocities and its last pose about the origin, as a teleport does. */
export function clothTurn(cloth: Cloth, matrix: usize): void {
  if (cloth.pairs) changetype<Pairs>(cloth.pairs).count = 0;
  cloth.forcesLeft = 0;
  for (let i = 0; i < cloth.count; i++) {
    const particle = cloth.particle(i),
      velocity = transformDirection(matrix, particle.velocity);
    const animatedVelocity = transformDirection(matrix, particle.animatedVelocity);
    standAt(particle, transformDirection(matrix, particle.position));
    particle.velocity = velocity;
    particle.animatedVelocity = animatedVelocity;
    particle.targetBefore = transformDirection(matrix, particle.targetBefore);
  }
}

/** The velocity at `p` of the motion that the cloth is carried along with and does not feel. */
@inline export function carriedVelocity(cloth: Cloth, p: v128): v128 {
  const arm = sub(p, cloth.vectorSetting(layout.SETTING_CARRY_CENTRE));
  return add(
    cloth.vectorSetting(layout.SETTING_CARRY_VELOCITY),
    cross(cloth.vectorSetting(layout.SETTING_CARRY_SPIN), arm),
  );
}

/**
 * Takes up the next carrying motion, about CALL_PLACE, and cancels the coming CALL_SECONDS of the forces that it would be
 * felt as: linear, Euler, centrifugal and Coriolis.
 */
export function clothKick(cloth: Cloth): void {
  const centre = cloth.local(cloth.place(0), cloth.place(1), cloth.place(2)),
    dt = cloth.setting(layout.CALL_SECONDS);
  const carried = cloth.vectorSetting(layout.SETTING_NEXT_VELOCITY),
    spin = cloth.vectorSetting(layout.SETTING_NEXT_SPIN);
  const velocityChange = sub(carried, cloth.vectorSetting(layout.SETTING_CARRY_VELOCITY));
  const spinBefore = cloth.vectorSetting(layout.SETTING_CARRY_SPIN),
    spinChange = sub(spin, spinBefore);
  v128.store(cloth.settings, centre, 4 * layout.SETTING_CARRY_CENTRE);
  v128.store(cloth.settings, carried, 4 * layout.SETTING_CARRY_VELOCITY);
  v128.store(cloth.settings, spin, 4 * layout.SETTING_CARRY_SPIN);
  if (!v128.any_true(f32x4.abs(v128.or(v128.or(velocityChange, spinChange), spin)))) return;
  cloth.forcesLeft = 0;
  for (let i = 0; i < cloth.count; i++) {
    const particle = cloth.particle(i),
      arm = sub(particle.position, centre);
    const change = add(velocityChange, cross(spinChange, arm)),
      velocity = add(particle.velocity, change);
    // The particles have run ahead into this frame at the old velocity.
    if (i < cloth.freeCount)
      particle.offset = addScaled(particle.offset, change, cloth.setting(layout.CALL_PROGRESS) * dt);
    // Half of each force belongs to the frame before, which matters when the spin comes in ticks.
    const inward = add(cross(spin, cross(spin, arm)), cross(spinBefore, cross(spinBefore, arm)));
    const coriolis = cross(add(spin, spinBefore), sub(velocity, carriedVelocity(cloth, particle.position)));
    particle.velocity = addScaled(velocity, addScaled(coriolis, inward, 0.5), dt);
  }
}

/** Stands the cloth on its targets, with the gusts and the contacts started afresh, so that a run repeats bit for bit. */
export function clothRestart(cloth: Cloth): void {
  for (let i = 0; i < cloth.count; i++)
    standAt(cloth.particle(i), (cloth.particle(i).targetBefore = cloth.particle(i).target));
  const filler = cloth.particle(cloth.count);
  standAt(filler, (filler.foreseen = filler.acceleration = filler.target));
  memory.fill(
    cloth.settings + 4 * layout.SETTING_CARRY_CENTRE,
    0,
    4 * (layout.CALL_PLACE - layout.SETTING_CARRY_CENTRE),
  );
  cloth.time = 0;
  cloth.forcesLeft = 0;
  cloth.extent = 1;
  cloth.isCalm = false;
  forgetContacts(cloth);
}
