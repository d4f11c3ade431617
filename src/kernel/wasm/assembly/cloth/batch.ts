// Gather and scatter for batches of four constraints. clothLayout.ts describes the rows.
import { pointAt } from "../memory";
import { add, mul, sub } from "../vector";
import { Particle } from "./state";


@inline export function row(batch: usize, index: i32): v128 {
  return pointAt(batch, index);
}


@inline export function particleIn(batch: usize, role: i32, lane: i32): Particle {
  return changetype<Particle>(load<usize>(batch + 16 * role + 4 * lane));
}

/** From the offset of the particle in one role to that of the next. */
@inline export function between(batch: usize, role: i32, lane: i32): v128 {
  return sub(particleIn(batch, role + 1, lane).offset, particleIn(batch, role, lane).offset);
}

/** Completes `between` where bases are in use. They are subtracted apart, to keep the small digits. */
@inline export function withBases(offsets: v128, batch: usize, role: i32, lane: i32): v128 {
  return add(sub(particleIn(batch, role + 1, lane).base, particleIn(batch, role, lane).base), offsets);
}

/** Moves `a` along `d` and `b` against it, by an amount that is the same in every lane. */
@inline export function draw(a: Particle, b: Particle, d: v128, onA: v128, onB: v128): void {
  a.offset = add(a.offset, mul(d, onA));
  b.offset = sub(b.offset, mul(d, onB));
}
