import { clamp, mix, spline, type Key } from "./curves.js";

const { abs, floor, max, min, sqrt } = Math;

export type Point = [x: number, y: number, z: number];
/** Roughly the distance to a surface, in metres; negative inside. */
export type Field = (x: number, y: number, z: number) => number;

export const distance = (a: Point, b: Point): number =>
  sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2);

/** Union with a fillet about `radius` wide (Quilez's cubic smooth minimum). */
export function blend(a: number, b: number, radius: number): number {
  const h = max(radius - abs(a - b), 0) / radius;
  return min(a, b) - (h * h * h * radius) / 6;
}

/** Intersection with a rounded edge. */
export const trim = (a: number, b: number, radius: number): number => -blend(-a, -b, radius);

/** An ellipsoid about the origin with semi-axes a, b, c. */
export function ellipsoid(x: number, y: number, z: number, a: number, b: number, c: number): number {
  const u = (x * x) / (a * a),
    v = (y * y) / (b * b),
    w = (z * z) / (c * c);
  const scale = sqrt(u + v + w),
    steepness = sqrt(u / (a * a) + v / (b * b) + w / (c * c));
  return steepness > 0 ? (scale * (scale - 1)) / steepness : -min(a, b, c);
}

export function capsule([ax, ay, az]: Point, radiusA: number, [bx, by, bz]: Point, radiusB: number): Field {
  const dx = bx - ax,
    dy = by - ay,
    dz = bz - az,
    lengthSquared = dx * dx + dy * dy + dz * dz;
  return (x, y, z) => {
    const t = clamp(((x - ax) * dx + (y - ay) * dy + (z - az) * dz) / lengthSquared, 0, 1);
    const u = x - ax - t * dx,
      v = y - ay - t * dy,
      w = z - az - t * dz;
    return sqrt(u * u + v * v + w * w) - mix(radiusA, radiusB, t);
  };
}

/** An elliptical cross-section: its height, and where it ends along x and along z. */
export type Section = readonly [y: number, xMin: number, xMax: number, zMin: number, zMax: number];

const LOFT_SAMPLES = 256;

/** A solid through `sections`, lowest first, closed by domes of the given heights. */
export function loft(domeBelow: number, sections: Section[], domeAbove: number): Field {
  const bottom = sections[0][0],
    top = sections[sections.length - 1][0];
  const [xMin, xMax, zMin, zMax] = [1, 2, 3, 4].map((column) => {
    const curve = spline(...sections.map((section): Key => [section[0], section[column]]));
    const table = Float64Array.from({ length: LOFT_SAMPLES + 2 }, (_, i) => curve(mix(bottom, top, i / LOFT_SAMPLES)));
    // Jumps in curvature at the sections would show as bands in the highlights.
    for (let pass = 0; pass < 60; pass++) {
      for (let i = 1; i < LOFT_SAMPLES; i++) table[i] = (table[i - 1] + table[i] + table[i + 1]) / 3;
    }
    return table;
  });
  return (x, y, z) => {
    const level = clamp(y, bottom, top),
      at = ((level - bottom) / (top - bottom)) * LOFT_SAMPLES,
      i = floor(at),
      t = at - i;
    const x0 = mix(xMin[i], xMin[i + 1], t),
      x1 = mix(xMax[i], xMax[i + 1], t);
    const z0 = mix(zMin[i], zMin[i + 1], t),
      z1 = mix(zMax[i], zMax[i + 1], t);
    const dome = y < bottom ? domeBelow : domeAbove;
    return ellipsoid(x - (x0 + x1) / 2, y - level, z - (z0 + z1) / 2, (x1 - x0) / 2, dome, (z1 - z0) / 2);
  };
}

/** The field's gradient, averaged over `reach` so that detail finer than the mesh does not speckle its normals. */
export function gradient(field: Field, x: number, y: number, z: number, reach = 0.002): Point {
  return [
    (field(x + reach, y, z) - field(x - reach, y, z)) / (2 * reach),
    (field(x, y + reach, z) - field(x, y - reach, z)) / (2 * reach),
    (field(x, y, z + reach) - field(x, y, z - reach)) / (2 * reach),
  ];
}

/** One Newton step from a point near the surface to `gap` above it. */
export function project(field: Field, [x, y, z]: Point, gap = 0): Point {
  const [gx, gy, gz] = gradient(field, x, y, z),
    steepness = max(sqrt(gx * gx + gy * gy + gz * gz), 0.3);
  const step = (gap - field(x, y, z) / steepness) / steepness;
  return [x + gx * step, y + gy * step, z + gz * step];
}

/** Where a ray from inside the solid first leaves it. `direction` has unit length. */
export function exitPoint(field: Field, [x, y, z]: Point, [dx, dy, dz]: Point): Point {
  let t = 0;
  for (let step = 0.008; step > 1e-4; step /= 4) {
    while (field(x + dx * (t + step), y + dy * (t + step), z + dz * (t + step)) < 0) t += step;
  }
  return [x + dx * t, y + dy * t, z + dz * t];
}
