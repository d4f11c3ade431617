import { bumps } from "../harness/meshes.js";
import { direction, seeded } from "../harness/random.js";

const scaled = (vector, factor) => vector.map((c) => c * factor);
const flat = (vectors) => Float32Array.from(vectors.flat());

/** Points in random order within 5 cm of the surface, on either side: what fitting a garment asks for. */
export function closestPoints(count) {
  const random = seeded(2);
  const points = Array.from({ length: count }, () => {
    const unit = direction(random);
    return scaled(unit, bumps(...unit) + 0.1 * (random() - 0.5));
  });
  return { method: "closestPoints", inputs: [flat(points)] };
}

/** Incoherent unit rays aimed in and around the ball. Some miss, and one in four starts inside. */
export function raycasts(count) {
  const random = seeded(3);
  const origins = Array.from({ length: count }, (_, i) => scaled(direction(random), i % 4 === 0 ? 0.5 : 2));
  const directions = origins.map((origin) => {
    const aim = scaled(direction(random), 1.5 * random()).map((c, axis) => c - origin[axis]);
    return scaled(aim, 1 / Math.hypot(...aim));
  });
  return { method: "raycasts", inputs: [flat(origins), flat(directions)] };
}
