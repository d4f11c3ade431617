import { floatAt, intAt, pointAt, setFloat } from "../memory";
import { findAlongRay } from "../spatial/ray";
import { FAR, Tree } from "../spatial/tree";
import { add, addScaled, cross, dot, least, length, most, normalize, scale, sub } from "../vector";
import { Layer } from "./layer";

/** The cosine and sine of the golden angle, which spreads any run of turns evenly round a circle. */
const TURN_COSINE: f32 = -0.7373688;
const TURN_SINE: f32 = 0.6754903;
/** Steps of a sequence that fills the unit cube evenly (Roberts 2018). */
const STEP_U: f32 = 0.8191725;
const STEP_V: f32 = 0.6710436;
const STEP_HEIGHT: f32 = 0.5497005;
/** A face gets up to this many times its rays for its size. */
const MOST_FOR_SIZE: f32 = 6;


@inline export function addTo(values: usize, index: i32, amount: f32): void {
  setFloat(values, index, floatAt(values, index) + amount);
}

/**
 * Casts rays from all over the faces, to their outward hemisphere. Each ray adds its share of the face's area to
 * `total` at the corners, by how much they move the place that it starts from; and to `seen` too if it meets none of `trees`.
 * A face gets as many rays as `rays` gives any corner, and more if it is wider than `size`. The pattern changes with `seed`.
 * With `atPoints`, the rays start at the corners in turn, look round those, and count alike whatever the size of the face.
 */
export function layerExposure(
  layer: Layer,
  tree: Tree,
  trees: usize,
  treeCount: i32,
  rays: usize,
  size: f32,
  seed: f32,
  lift: f32,
  atPoints: bool,
  seen: usize,
  total: usize,
): void {
  let cosine = Mathf.cos(seed),
    sine = Mathf.sin(seed),
    u = seed,
    v = seed * 2,
    height = seed * 3;
  for (let face = 0; face < tree.triangleCount; face++) {
    const a = intAt(tree.triangles, 3 * face),
      b = intAt(tree.triangles, 3 * face + 1),
      c = intAt(tree.triangles, 3 * face + 2);
    const wanted = most(floatAt(rays, a), most(floatAt(rays, b), floatAt(rays, c)));
    if (wanted == 0) continue;
    const corner = pointAt(layer.points, a),
      ab = sub(pointAt(layer.points, b), corner),
      ac = sub(pointAt(layer.points, c), corner);
    const area: f32 = atPoints ? size * size : length(cross(ab, ac)),
      outward = layer.outwardOf(tree, face);
    if (!(dot(outward, outward) > 0.5)) continue;
    const count = ceil(wanted * least(MOST_FOR_SIZE, most(1, area / (size * size))));
    for (let ray: f32 = 0; ray < count; ray++) {
      const turned = cosine * TURN_COSINE - sine * TURN_SINE;
      sine = sine * TURN_COSINE + cosine * TURN_SINE;
      cosine = turned;
      u += STEP_U - floor(u + STEP_U);
      v += STEP_V - floor(v + STEP_V);
      height += STEP_HEIGHT - floor(height + STEP_HEIGHT);
      let toB: f32 = u + v > 1 ? 1 - u : u,
        toC: f32 = u + v > 1 ? 1 - v : v,
        up = outward;
      if (atPoints) {
        const k = <i32>ray % 3;
        toB = <f32>(k == 1);
        toC = <f32>(k == 2);
        up = f32x4.neg(pointAt(layer.inward, intAt(tree.triangles, 3 * face + k)));
      }
      const north = normalize(cross(up, ab)),
        east = cross(north, up);
      const origin = addScaled(addScaled(addScaled(corner, ab, toB), ac, toC), up, lift);
      const level = add(scale(east, cosine), scale(north, sine));
      const direction = normalize(addScaled(scale(up, height), level, sqrt<f32>(most(0, 1 - height * height))));
      let t = 0;
      while (t < treeCount && !findAlongRay(changetype<Tree>(<usize>intAt(trees, t)), origin, direction, FAR)) t++;
      for (let pass = t == treeCount ? 0 : 1; pass < 2; pass++) {
        const sums = pass == 0 ? seen : total;
        addTo(sums, a, ((1 - toB - toC) * area) / count);
        addTo(sums, b, (toB * area) / count);
        addTo(sums, c, (toC * area) / count);
      }
    }
  }
}
