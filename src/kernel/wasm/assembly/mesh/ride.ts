import { floatAt, intAt, packedAt, pointAt, setPacked } from "../memory";
import { add, addScaled, dot, least, lerp, most, scale, sub, TINY, wOf } from "../vector";

/** Arguments as `Riders.place` describes them. It rewrites `followed`. */
export function placeRiders(
  count: i32, nearest: usize, leashes: usize, weights: usize, particles: usize, contacts: usize, skinned: usize, followed: usize, sizes: usize,
): void {
  const size = floatAt(sizes, 0), clearance = floatAt(sizes, 1);
  for (let i = 0; i < count; i++) {
    const particle = packedAt(particles, intAt(nearest, i)), plane = pointAt(contacts, intAt(nearest, i)), weight = floatAt(weights, i);
    const arm = sub(packedAt(followed, i), particle), leash = size * floatAt(leashes, i);
    const leashed = add(particle, scale(arm, least(1, leash / sqrt(dot(arm, arm) + TINY))));
    const point = lerp(packedAt(skinned, i), leashed, weight);
    const depth = least(clearance - wOf(plane), 0) - dot(sub(point, particle), plane);
    setPacked(followed, i, addScaled(point, plane, most(depth, 0) * least(1, weight * 4)));
  }
}
