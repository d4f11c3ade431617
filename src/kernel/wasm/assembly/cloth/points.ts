// Between the mesh's points, packed in the caller's order and measured from the caller's place, and the particles.
import * as layout from "../../clothLayout";
import { allocate, intAt, packedAt, release, setInt, setPacked } from "../memory";
import { add, mul, point, splat, sub, zero } from "../vector";
import { constants } from "./constants";
import { Cloth, forgetContacts, Particle, particleAt } from "./state";


@inline function fromPlace(cloth: Cloth): v128 {
  return cloth.local(cloth.place(0), cloth.place(1), cloth.place(2));
}

export function standAt(particle: Particle, position: v128): void {
  particle.base = position;
  particle.offset = particle.predicted = particle.velocity = particle.animatedVelocity = particle.warm = zero();
}

/**
 * Makes particles of the `count` points listed, of which the first `freeCount` are free, and returns their address.
 * Those that were free already go on as they were.
 */
export function clothArrange(cloth: Cloth, points: usize, count: i32, freeCount: i32): usize {
  const particles = allocate(4 * layout.BLOCK_WORDS * (count / layout.PARTICLES_PER_BLOCK + 1));
  const numbers = allocate(4 * cloth.pointCount),
    shift = cloth.local(cloth.poseX, cloth.poseY, cloth.poseZ);
  for (let i = 0; i < cloth.count; i++) setInt(numbers, intAt(cloth.pointOfParticle, i), i + 1);
  for (let i = 0; i < count; i++) {
    const particle = particleAt(particles, i),
      was = intAt(numbers, intAt(points, i)) - 1,
      old = cloth.particle(was);
    particle.target = add(packedAt(cloth.pose, intAt(points, i)), shift);
    particle.targetBefore = was >= 0 ? old.targetBefore : particle.target;
    standAt(particle, was >= 0 && was < cloth.freeCount ? old.position : particle.targetBefore);
    if (was < 0 || was >= cloth.freeCount) continue;
    particle.velocity = old.velocity;
    particle.animatedVelocity = old.animatedVelocity;
  }
  release(numbers);
  release(cloth.particles);
  release(cloth.pointOfParticle);
  forgetContacts(cloth);
  memory.copy((cloth.pointOfParticle = allocate(4 * count)), points, 4 * count);
  cloth.forcesLeft = 0;
  cloth.count = count;
  cloth.freeCount = freeCount;
  return (cloth.particles = particles);
}

/** Aims the particles at `cloth.pose`, which has been rewritten. True if any target has moved. */
export function clothTakePose(cloth: Cloth): bool {
  cloth.poseX = cloth.place(0);
  cloth.poseY = cloth.place(1);
  cloth.poseZ = cloth.place(2);
  constants().shift = fromPlace(cloth);
  let changes = zero();
  for (let i = 0; i < cloth.count; i++) {
    const particle = cloth.particle(i),
      target = add(packedAt(cloth.pose, intAt(cloth.pointOfParticle, i)), constants().shift);
    changes = v128.or(changes, f32x4.ne(target, particle.target));
    particle.target = target;
  }
  return v128.any_true(changes);
}

/** Notes that the targets have been reached. With `carry`, each particle first moves as its target did. */
export function clothReachPose(cloth: Cloth, carry: bool): void {
  for (let i = 0; i < cloth.count; i++) {
    const particle = cloth.particle(i);
    if (carry) particle.base = add(particle.base, sub(particle.target, particle.targetBefore));
    particle.targetBefore = particle.target;
  }
}

/** Stands the free particles at `points`. */
export function clothMoveTo(cloth: Cloth, points: usize): void {
  cloth.forcesLeft = 0;
  for (let i = 0; i < cloth.freeCount; i++) {
    standAt(cloth.particle(i), add(packedAt(points, intAt(cloth.pointOfParticle, i)), fromPlace(cloth)));
  }
}

/** Writes every point: the pins on their pose, and the rest as they were CALL_SECONDS ago. */
export function clothRead(cloth: Cloth, out: usize): void {
  memory.copy(out, cloth.pose, 12 * cloth.pointCount);
  constants().shift = point(
    <f32>(cloth.poseX - cloth.place(0)),
    <f32>(cloth.poseY - cloth.place(1)),
    <f32>(cloth.poseZ - cloth.place(2)),
  );
  if (v128.any_true(constants().shift))
    for (let i = 0; i < cloth.pointCount; i++) setPacked(out, i, add(packedAt(cloth.pose, i), constants().shift));
  constants().shift = fromPlace(cloth);
  constants().lead = splat(cloth.setting(layout.CALL_SECONDS));
  const particles = cloth.particles,
    points = cloth.pointOfParticle;
  for (let i = 0, count = cloth.freeCount; i < count; i++) {
    const particle = particleAt(particles, i);
    setPacked(
      out,
      intAt(points, i),
      sub(sub(particle.position, mul(particle.velocity, constants().lead)), constants().shift),
    );
  }
}
