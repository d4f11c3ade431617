import { floatAt, intAt, pointAt, setPoint } from "../memory";
import { add, addScaled, lane0, lane1, lane2, mul, zero } from "../vector";

/**
 * Linear blend skinning. Point i has the influences `starts[i]` up to `starts[i + 1]`, each a joint and a weight.
 * A matrix is four points: the images of the x, y and z axes, and of the origin.
 */
export function skinPoints(rest: usize, count: i32, starts: usize, joints: usize, weights: usize, matrices: usize, out: usize): void {
  for (let i = 0, influence = 0; i < count; i++) {
    const p = pointAt(rest, i), x = lane0(p), y = lane1(p), z = lane2(p);
    let sum = zero();
    for (const end = intAt(starts, i + 1); influence < end; influence++) {
      const m = matrices + 64 * intAt(joints, influence);
      const moved = add(add(mul(x, pointAt(m, 0)), mul(y, pointAt(m, 1))), add(mul(z, pointAt(m, 2)), pointAt(m, 3)));
      sum = addScaled(sum, moved, floatAt(weights, influence));
    }
    setPoint(out, i, sum);
  }
}
