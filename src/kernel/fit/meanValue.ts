const { abs, sqrt } = Math;

/** A point this close to a side, as the sine of the angle that the side spans, is on it. */
const ON_SIDE = 1e-7;

/**
 * Mean value coordinates of the origin in a planar polygon: convex or not, the origin inside or not
 * (Hormann and Floater 2006). `spokes` holds the `size` corners' x, y, z, and `normal` is the plane's unit normal.
 */
export function meanValueCoordinates(
  spokes: Float64Array,
  size: number,
  normal: Float64Array,
  out: Float64Array,
): void {
  for (let i = 0; i < size; i++) out[i] = 0; // `fill` costs more than all the rest
  let total = 0;
  for (let i = 0; i < size; i++) {
    const j = i + 1 < size ? i + 1 : 0;
    const ax = spokes[3 * i],
      ay = spokes[3 * i + 1],
      az = spokes[3 * i + 2];
    const bx = spokes[3 * j],
      by = spokes[3 * j + 1],
      bz = spokes[3 * j + 2];
    const a = sqrt(ax * ax + ay * ay + az * az);
    const b = sqrt(bx * bx + by * by + bz * bz);
    const sine = (ay * bz - az * by) * normal[0] + (az * bx - ax * bz) * normal[1] + (ax * by - ay * bx) * normal[2];
    const cosine = ax * bx + ay * by + az * bz;
    if (cosine <= 0 && abs(sine) <= ON_SIDE * a * b) {
      out.fill(0, 0, size);
      out[j] = a / (a + b || 1);
      out[i] = 1 - out[j];
      return;
    }
    // Two forms of tan(angle / 2); each cancels badly where the other does not.
    const tangent = cosine > 0 ? sine / (a * b + cosine) : (a * b - cosine) / sine;
    out[i] += tangent / a;
    out[j] += tangent / b;
    total += tangent / a + tangent / b;
  }
  for (let i = 0; i < size; i++) out[i] /= total;
}
