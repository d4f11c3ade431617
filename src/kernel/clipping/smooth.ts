import { FACING_SAME } from "../wasm/clippingLayout.js";
import { blur, larger, upperEnvelope } from "./fields.js";
import type { Layer } from "./layer.js";
import type { Lengths } from "./settings.js";

const { max, min } = Math;

/** Smooths what `wanted` adds to `before`, taking none of it away and keeping within `caps`. */
export type Smoother = (before: Float32Array, wanted: Float32Array, caps: Float32Array) => Float32Array;

/** For a layer at rest whose points move inward (`way` 1) or outward (-1), with sides no steeper than `slope`. */
export function smootherOf(
  layer: Layer,
  mobility: Float32Array,
  way: number,
  slope: number,
  { lift, wall }: Lengths,
): Smoother {
  const {
    count,
    neighbours,
    data: { triangles },
  } = layer;
  // The triangle, if any, that would run into each point from behind: a garment's other wall, which takes the point along.
  const leaders = layer.cast(layer, -way, lift, wall, FACING_SAME, mobility).triangles;
  return (before, wanted, caps) => {
    const floor = new Float32Array(count);
    for (let point = 0; point < count; point++) {
      const first = 3 * leaders[point];
      const led =
        first < 0 ? 0 : (wanted[triangles[first]] + wanted[triangles[first + 1]] + wanted[triangles[first + 2]]) / 3;
      if (max(wanted[point], led) > before[point]) floor[point] = max(wanted[point], led);
    }
    let field = upperEnvelope(layer, floor, slope);
    for (let round = 0; round < 2; round++) {
      field = blur(neighbours, field, 1);
      for (let point = 0; point < count; point++) field[point] = min(caps[point], max(field[point], floor[point]));
    }
    return larger(field, before);
  };
}
