import { create, floatAt, intAt, pointAt, setPoint } from "../memory";
import { add, addScaled, lane0, lane1, lane2, mul, zero } from "../vector";

/** Point i has the influences `starts[i]` up to `starts[i + 1]`, each a joint and a weight. All arrays are borrowed. */
@unmanaged export class Skin {
  rest: usize;
  starts: usize;
  joints: usize;
  weights: usize;
  jointCount: i32;
}

/** Free it with `release`. */
export function skinCreate(rest: usize, starts: usize, joints: usize, weights: usize, jointCount: i32): Skin {
  const skin = create<Skin>();
  skin.rest = rest;
  skin.starts = starts;
  skin.joints = joints;
  skin.weights = weights;
  skin.jointCount = jointCount;
  return skin;
}

/** Linear blend skinning. */
@inline function blend(rest: usize, starts: usize, joints: usize, weights: usize, matrices: usize, point: i32): v128 {
  const p = pointAt(rest, point),
    x = lane0(p),
    y = lane1(p),
    z = lane2(p);
  let sum = zero();
  for (let influence = intAt(starts, point), end = intAt(starts, point + 1); influence < end; influence++) {
    const matrix = matrices + 64 * intAt(joints, influence);
    const moved = add(
      add(mul(x, v128.load(matrix)), mul(y, v128.load(matrix, 16))),
      add(mul(z, v128.load(matrix, 32)), v128.load(matrix, 48)),
    );
    sum = addScaled(sum, moved, floatAt(weights, influence));
  }
  return sum;
}

/** Poses only the `count` points listed. */
export function skinListed(skin: Skin, list: usize, count: i32, matrices: usize, out: usize): void {
  const rest = skin.rest,
    starts = skin.starts,
    joints = skin.joints,
    weights = skin.weights;
  for (let i = 0; i < count; i++)
    setPoint(out, intAt(list, i), blend(rest, starts, joints, weights, matrices, intAt(list, i)));
}

export function skinPoints(
  rest: usize,
  count: i32,
  starts: usize,
  joints: usize,
  weights: usize,
  matrices: usize,
  out: usize,
): void {
  for (let i = 0; i < count; i++) setPoint(out, i, blend(rest, starts, joints, weights, matrices, i));
}

/** The same as x, y and z with no padding. `out` needs one spare float at its end. */
export function skinPacked(skin: Skin, count: i32, matrices: usize, out: usize): void {
  const rest = skin.rest,
    starts = skin.starts,
    joints = skin.joints,
    weights = skin.weights;
  for (let i = 0; i < count; i++) v128.store(out + 12 * i, blend(rest, starts, joints, weights, matrices, i));
}
