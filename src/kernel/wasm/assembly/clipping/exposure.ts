import { floatAt, intAt, pointAt, setFloat } from "../memory";
import { findAlongRay } from "../spatial/ray";
import { FAR, Tree } from "../spatial/tree";
import { add, addScaled, cross, dot, normalize, point, scale, xOf } from "../vector";
import { Layer } from "./layer";

/** The cosine and sine of the golden angle, which spreads any run of turns evenly round a circle. */
const TURN_COSINE: f32 = -0.7373688;
const TURN_SINE: f32 = 0.6754903;

/**
 * For each point that `mask` does not give 0, the share of `rays` over its outward half of the sky that meet none of
 * `trees`. The pattern turns from point to point and with `seed`, so that neighbours look through different gaps.
 */
export function layerExposure(
  layer: Layer, trees: usize, treeCount: i32, mask: usize, rays: i32, seed: f32, lift: f32, out: usize,
): void {
  let cosine = Mathf.cos(seed), sine = Mathf.sin(seed), jitter = seed;
  for (let i = 0; i < layer.count; i++) {
    setFloat(out, i, 0);
    const up = f32x4.neg(pointAt(layer.inward, i));
    if (floatAt(mask, i) == 0 || dot(up, up) < 0.5) continue;
    const origin = addScaled(pointAt(layer.points, i), up, lift);
    const east = normalize(cross(up, abs(xOf(up)) < 0.7 ? point(1, 0, 0) : point(0, 1, 0))), north = cross(up, east);
    jitter += 0.618034;
    jitter -= floor(jitter);
    let open = 0;
    for (let ray = 0; ray < rays; ray++) {
      const turned = cosine * TURN_COSINE - sine * TURN_SINE;
      sine = sine * TURN_COSINE + cosine * TURN_SINE;
      cosine = turned;
      const height = (<f32>ray + jitter) / <f32>rays;
      const level = add(scale(east, cosine), scale(north, sine));
      const direction = normalize(addScaled(scale(up, height), level, sqrt<f32>(1 - height * height)));
      let t = 0;
      while (t < treeCount && !findAlongRay(changetype<Tree>(<usize>intAt(trees, t)), origin, direction, FAR)) t++;
      if (t == treeCount) open++;
    }
    setFloat(out, i, <f32>open / <f32>rays);
  }
}
