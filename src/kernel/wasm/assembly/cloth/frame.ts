// Moving the whole cloth, or the origin that it is measured from.
import { Squeeze } from "../contact/squeeze";
import { pointAt, setPoint } from "../memory";
import { add, sub, transformDirection } from "../vector";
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
  for (let i = 0; i < cloth.count; i++) {
    const particle = cloth.particle(i);
    particle.base = add(transformDirection(matrix, particle.base), shift);
    particle.velocity = transformDirection(matrix, particle.velocity);
    setPoint(cloth.targetsBefore, i, add(transformDirection(matrix, pointAt(cloth.targetsBefore, i)), shift));
  }
}

/** Starts the gusts, the squeezes and the turn of the hinges afresh, so that a run repeats bit for bit. */
export function clothRestart(cloth: Cloth): void {
  cloth.time = 0;
  if (cloth.squeezes) memory.fill(cloth.squeezes, 0, cloth.count * offsetof<Squeeze>());
  cloth.substepsSinceBending = 0;
}
