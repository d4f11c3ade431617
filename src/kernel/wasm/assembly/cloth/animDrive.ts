// The anim drive keeps a garment in the shape that was modelled and skinned. ../../../cloth/animDrive.ts writes its records.
import * as layout from "../../clothLayout";
import { setPoint } from "../memory";
import {
  add,
  addScaled,
  clamp,
  dot,
  least,
  length,
  lower,
  most,
  mul,
  scale,
  splat,
  squares,
  sub,
  upper,
  ws,
  zero,
} from "../vector";
import { particleIn, row } from "./batch";
import { constants } from "./constants";
import { droopOf } from "./pose";
import { Cloth, particleAt } from "./state";

/** It lets a hem swing past its place once. */
const DAMPING_RATIO: f32 = 0.3;
/**
 * The spring is soft for a small swing and firm against a fling: ω² doubles at a third of the distance by which gravity would
 * stretch it, and grows with the square of the distance. In s²/m.
 */
export const FIRMING: f32 = 3 / 9.81;
/** Half of a motion is felt at the speed g / ω, and no motion is felt as faster than that. In s²/m. */
const SPARING: f32 = 1 / 9.81;
/** An edge that the skinning stretches by more than this many times its length bridges a slit. It gives way to the rest in full. */
const MOST_RESISTED: f32 = 1.5;

/**
 * Adds a damped spring towards each target to the external accelerations for the coming `duration`, T. It is a force, so contacts
 * win over it. One step of backward Euler keeps it stable at any frequency:
 * a = (ω² (d + T v) + 2 ζ ω v) / (1 + 2 ζ ω T + ω² T²), where d and v are the target's place and velocity as the particle sees them.
 */
export function addAnimDrive(cloth: Cloth, duration: f32): void {
  const progress = cloth.progress,
    rate = cloth.progressRate,
    particles = cloth.particles;
  constants().weight = splat(length(cloth.vectorSetting(layout.SETTING_GRAVITY)));
  for (let i = 0, count = cloth.freeCount; i < count; i++) {
    const particle = particleAt(particles, i),
      toTarget = sub(particle.targetAt(progress), particle.position);
    // The spring is slack within the droop, unless it is so stiff that the skinned shape is wanted.
    const droop = droopOf(particle) * (1 - particle.driveLead * particle.driveLead);
    const slack = clamp(dot(toTarget, particle.targetNormal), least(droop, 0), most(droop, 0));
    const back = addScaled(toTarget, particle.targetNormal, -slack);
    const softest = particle.driveFrequency * particle.driveFrequency,
      firmness = softest * FIRMING;
    const stiffness = softest * (1 + firmness * firmness * dot(back, back));
    const damping: f32 = 2 * DAMPING_RATIO * sqrt(stiffness) + stiffness * duration;
    const closing = sub(scale(sub(particle.target, particle.targetBefore), rate), particle.velocity);
    const pull = addScaled(scale(back, stiffness), closing, damping);
    const support = scale(mul(particle.targetNormal, constants().weight), particle.driveSupport);
    particle.external = addScaled(add(particle.external, support), pull, 1 / (1 + damping * duration));
  }
}

/**
 * Gives each particle a share of its target's velocity, as seen from the pins: the faster, the more. A sprinter's shins
 * turn at tens of g, which whips limp cloth into creases. The motion of the pins themselves is felt in full, and makes the swing.
 */
export function leadWithAnimation(cloth: Cloth): void {
  let pins = zero();
  for (let i = cloth.freeCount; i < cloth.count; i++)
    pins = add(pins, sub(cloth.particle(i).target, cloth.particle(i).targetBefore));
  pins = scale(pins, 1 / <f32>max(1, cloth.count - cloth.freeCount));
  for (let i = 0; i < cloth.freeCount; i++) {
    const particle = cloth.particle(i),
      velocity = scale(sub(sub(particle.target, particle.targetBefore), pins), cloth.progressRate);
    const felt: f32 = (1 - particle.driveLead) / (1 + SPARING * particle.driveFrequency * length(velocity));
    const given = scale(velocity, 1 - felt);
    particle.velocity = add(particle.velocity, sub(given, particle.animatedVelocity));
    particle.animatedVelocity = given;
  }
}

/**
 * Moves the rest lengths towards those of the animated pose. An animator strides farther than a narrow skirt allows and lets
 * the skinning stretch it. Cloth that kept its own lengths would ride up to make room, and crumple where the pose is shorter.
 */
export function followAnimatedLengths(cloth: Cloth, progress: f32): void {
  for (let i = 0; i < cloth.count; i++) cloth.particle(i).foreseen = cloth.particle(i).targetAt(progress);
  let batch = cloth.list(layout.LIST_STRETCH);
  for (let left = cloth.size(layout.LIST_STRETCH); left > 0; left--, batch += 16 * layout.STRETCH_ROWS) {
    setPoint(batch, layout.STRETCH_REST, restLengths(batch, 0));
  }
  batch = cloth.list(layout.LIST_SHEARS);
  for (let left = cloth.size(layout.LIST_SHEARS); left > 0; left--, batch += 16 * layout.SHEAR_ROWS) {
    const p = restLengths(batch, 0),
      q = restLengths(batch, 2);
    setPoint(batch, layout.SHEAR_REST, scale(sub(mul(p, p), mul(q, q)), 0.5));
  }
  batch = cloth.list(layout.LIST_TETHERS);
  for (let left = cloth.size(layout.LIST_TETHERS); left > 0; left--, batch += 16 * layout.TETHER_ROWS) {
    setPoint(batch, layout.TETHER_LIMIT, upper(row(batch, layout.TETHER_REST), restLengths(batch, 0)));
  }
}

/** rest = animated - (1 - give) × min(animated - modelled, MOST_RESISTED × modelled), between the particles in a role and the next. */
function restLengths(batch: usize, role: i32): v128 {
  const a0 = particleIn(batch, role, 0),
    a1 = particleIn(batch, role, 1),
    a2 = particleIn(batch, role, 2),
    a3 = particleIn(batch, role, 3);
  const b0 = particleIn(batch, role + 1, 0),
    b1 = particleIn(batch, role + 1, 1),
    b2 = particleIn(batch, role + 1, 2),
    b3 = particleIn(batch, role + 1, 3);
  const modelled = f32x4.sqrt(
    squares(sub(a0.rest, b0.rest), sub(a1.rest, b1.rest), sub(a2.rest, b2.rest), sub(a3.rest, b3.rest)),
  );
  const animated = f32x4.sqrt(
    squares(
      sub(a0.foreseen, b0.foreseen),
      sub(a1.foreseen, b1.foreseen),
      sub(a2.foreseen, b2.foreseen),
      sub(a3.foreseen, b3.foreseen),
    ),
  );
  const give = ws(
    upper(a0.drive, b0.drive),
    upper(a1.drive, b1.drive),
    upper(a2.drive, b2.drive),
    upper(a3.drive, b3.drive),
  );
  return sub(animated, mul(sub(splat(1), give), lower(sub(animated, modelled), scale(modelled, MOST_RESISTED))));
}
