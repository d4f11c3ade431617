// Gather and scatter for batches of four constraints. clothLayout.ts describes the rows.
import { pointAt } from "../memory";
import { add, lane0, lane1, lane2, lane3, mul, sub, ws, xs, ys, zero, zs } from "../vector";
import { Particle } from "./state";

@inline export function row(batch: usize, index: i32): v128 {
  return pointAt(batch, index);
}

@inline function particleIn(batch: usize, role: i32, lane: i32): Particle {
  return changetype<Particle>(load<usize>(batch + 16 * role + 4 * lane));
}

/** From one of a constraint's particles to another. Bases and offsets are subtracted apart, to keep the small digits. */
@inline export function between(batch: usize, from: i32, to: i32, lane: i32): v128 {
  const a = particleIn(batch, from, lane), b = particleIn(batch, to, lane);
  return add(sub(b.base, a.base), sub(b.offset, a.offset));
}

@inline function move(batch: usize, role: i32, lane: i32, by: v128): void {
  const particle = particleIn(batch, role, lane);
  particle.offset = add(particle.offset, by);
}

/** Moves one particle of each constraint by its own direction times its lane of `amounts`. */
@inline export function moveAlong(batch: usize, role: i32, d0: v128, d1: v128, d2: v128, d3: v128, amounts: v128): void {
  move(batch, role, 0, mul(d0, lane0(amounts)));
  move(batch, role, 1, mul(d1, lane1(amounts)));
  move(batch, role, 2, mul(d2, lane2(amounts)));
  move(batch, role, 3, mul(d3, lane3(amounts)));
}

/** Moves one particle of each constraint by a vector given as lanes. */
@inline export function moveByLanes(batch: usize, role: i32, x: v128, y: v128, z: v128): void {
  const w = zero();
  move(batch, role, 0, xs(x, y, z, w));
  move(batch, role, 1, ys(x, y, z, w));
  move(batch, role, 2, zs(x, y, z, w));
  move(batch, role, 3, ws(x, y, z, w));
}
