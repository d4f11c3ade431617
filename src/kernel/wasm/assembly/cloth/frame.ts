// Moving the whole cloth, or the origin that it is measured from.
import { pointAt, setPoint } from "../memory";
import { sub } from "../vector";
import { Cloth } from "./state";

/** Measures from another point of the world. Nothing moves. */
export function clothSetOrigin(cloth: Cloth, x: f64, y: f64, z: f64): void {
  const shift = cloth.local(x, y, z);
  cloth.originX = x;
  cloth.originY = y;
  cloth.originZ = z;
  for (let i = 0; i < cloth.count; i++) {
    cloth.particle(i).base = sub(cloth.particle(i).base, shift);
    setPoint(cloth.targets, i, sub(pointAt(cloth.targets, i), shift));
    setPoint(cloth.targetsBefore, i, sub(pointAt(cloth.targetsBefore, i), shift));
  }
}

/** Starts the gusts and the turn of the hinges afresh, so that a run repeats bit for bit. */
export function clothRestart(cloth: Cloth): void {
  cloth.time = 0;
  cloth.substepsSinceBending = 0;
}
