// Buttons and buckles go where the cloth takes them, but keep their shape.
import type { Vec3 } from "../mesh/meshData.js";
import { addScaled, cross, dot, normalized, scaled, subtract, vec3At } from "../mesh/vec3.js";

const ZERO: Vec3 = [0, 0, 0];

const centreOf = (points: Float32Array, piece: Uint32Array): Vec3 =>
  piece.reduce((sum, point) => addScaled(sum, vec3At(points, point), 1 / piece.length), ZERO);

/** Puts each piece's authored shape where it best matches `points`. `turns` give the first guess. */
export function keepRigid(points: Float32Array, rest: Float32Array, turns: Float32Array, pieces: Uint32Array[]): void {
  for (const piece of pieces) {
    const [before, after] = [centreOf(rest, piece), centreOf(points, piece)];
    const moments = [ZERO, ZERO, ZERO];
    for (const point of piece) {
      const now = subtract(vec3At(points, point), after);
      for (let k = 0; k < 3; k++) moments[k] = addScaled(moments[k], now, rest[3 * point + k] - before[k]);
    }
    const axes = nearestRotation(
      moments,
      [0, 1].map((row) => vec3At(turns, 3 * piece[0] + row)),
    );
    for (const point of piece)
      points.set(
        axes.reduce((sum, axis, k) => addScaled(sum, axis, rest[3 * point + k] - before[k]), after),
        3 * point,
      );
  }
}

/** Müller et al. 2016, "A Robust Method to Extract the Rotational Part of Deformations". It copes with a flat piece. */
function nearestRotation(moments: Vec3[], [x, y]: Vec3[]): Vec3[] {
  const z = normalized(cross(x, y));
  let axes = [normalized(x), cross(z, normalized(x)), z];
  for (let step = 0; step < 20; step++) {
    const torque = axes.reduce((sum, axis, k) => addScaled(sum, cross(axis, moments[k]), 1), ZERO);
    const angle =
      Math.hypot(...torque) / (Math.abs(axes.reduce((sum, axis, k) => sum + dot(axis, moments[k]), 0)) + 1e-20);
    if (angle < 1e-5) break;
    const [about, cos, sin] = [normalized(torque), Math.cos(angle), Math.sin(angle)];
    axes = axes.map((axis) =>
      addScaled(addScaled(scaled(axis, cos), cross(about, axis), sin), about, (1 - cos) * dot(about, axis)),
    );
  }
  return axes;
}

/** Gives all the points of each piece the mean of their values. */
export function shareAlike(values: Float32Array, width: number, pieces: Uint32Array[]): void {
  for (const piece of pieces) {
    for (let k = 0; k < width; k++) {
      const mean = piece.reduce((sum, point) => sum + values[width * point + k], 0) / piece.length;
      for (const point of piece) values[width * point + k] = mean;
    }
  }
}
