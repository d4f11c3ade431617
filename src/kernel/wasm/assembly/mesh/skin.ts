import { floatAt, intAt, pointAt, setPoint } from "../memory";
import { add, addScaled, transformDirection, zero } from "../vector";

/** Linear blend skinning. Point i has the influences `starts[i]` up to `starts[i + 1]`, each a joint and a weight. */
export function skinPoints(rest: usize, count: i32, starts: usize, joints: usize, weights: usize, matrices: usize, out: usize): void {
  for (let i = 0, influence = 0; i < count; i++) {
    const p = pointAt(rest, i);
    let sum = zero();
    for (const end = intAt(starts, i + 1); influence < end; influence++) {
      const matrix = matrices + 64 * intAt(joints, influence);
      sum = addScaled(sum, add(transformDirection(matrix, p), pointAt(matrix, 3)), floatAt(weights, influence));
    }
    setPoint(out, i, sum);
  }
}
