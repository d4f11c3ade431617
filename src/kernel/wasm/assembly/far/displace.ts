// Spreads far cloth's offsets over a mesh. `OffsetBlend`, in cloth/far/offsetBlend.ts, writes the records.
import { intAt, item, packedAt, pointAt, setPacked, setPoint } from "../memory";
import { add, addScaled, dot, lane0, lane1, lane2, least, mul, scale, transformDirection, wOf } from "../vector";
import { Hanging, Sway } from "./sway";

/**
 * This is before skinning, where the body has the same place in every pose, so one fixed plane keeps each vertex out of it.
 * `turns` has a matrix for each mesh, from its space to this one's. `offsets` is room for a point per particle.
 */
export function swayDisplace(
  sway: Sway,
  hangings: usize,
  particleCount: i32,
  turns: usize,
  offsets: usize,
  places: usize,
  terms: usize,
  count: i32,
  positions: usize,
): void {
  for (let i = 0; i < particleCount; i++) {
    const turn = turns + 64 * <i32>item<Hanging>(hangings, i).source;
    setPoint(offsets, i, scale(transformDirection(turn, sway.pendulum(i).unskinned), sway.blend));
  }
  for (const end = places + 16 * count; places < end; places += 16, terms += 32) {
    const weights = pointAt(terms, 0),
      outward = pointAt(terms, 1),
      vertex = intAt(places, 0);
    const offset = add(
      add(
        mul(pointAt(offsets, intAt(places, 1)), lane0(weights)),
        mul(pointAt(offsets, intAt(places, 2)), lane1(weights)),
      ),
      mul(pointAt(offsets, intAt(places, 3)), lane2(weights)),
    );
    const room = dot(offset, outward) + wOf(weights);
    setPacked(positions, vertex, add(packedAt(positions, vertex), addScaled(offset, outward, -least(room, 0))));
  }
}
