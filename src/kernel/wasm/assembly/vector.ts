// A v128 is either one point (x, y, z, 0) or one quantity of four items ("lanes").

/** Keeps a division finite where a length or an area is zero. */
export const TINY: f32 = 1e-30;


@inline export function zero(): v128 {
  return f32x4(0, 0, 0, 0);
}


@inline export function splat(s: f32): v128 {
  return f32x4.splat(s);
}


@inline export function add(a: v128, b: v128): v128 {
  return f32x4.add(a, b);
}


@inline export function sub(a: v128, b: v128): v128 {
  return f32x4.sub(a, b);
}


@inline export function mul(a: v128, b: v128): v128 {
  return f32x4.mul(a, b);
}


@inline export function div(a: v128, b: v128): v128 {
  return f32x4.div(a, b);
}
// pmin and pmax are one instruction on x86; min and max, which order NaNs, are eight.
@inline export function lower(a: v128, b: v128): v128 {
  return f32x4.pmin(a, b);
}


@inline export function upper(a: v128, b: v128): v128 {
  return f32x4.pmax(a, b);
}


@inline export function scale(a: v128, s: f32): v128 {
  return mul(a, splat(s));
}
/** a + b s */
@inline export function addScaled(a: v128, b: v128, s: f32): v128 {
  return add(a, scale(b, s));
}


@inline export function lerp(a: v128, b: v128, t: f32): v128 {
  return addScaled(a, sub(b, a), t);
}


@inline export function point(x: f32, y: f32, z: f32): v128 {
  return f32x4(x, y, z, 0);
}


@inline export function xOf(a: v128): f32 {
  return f32x4.extract_lane(a, 0);
}


@inline export function yOf(a: v128): f32 {
  return f32x4.extract_lane(a, 1);
}


@inline export function zOf(a: v128): f32 {
  return f32x4.extract_lane(a, 2);
}


@inline export function wOf(a: v128): f32 {
  return f32x4.extract_lane(a, 3);
}


@inline export function lane0(a: v128): v128 {
  return v128.shuffle<f32>(a, a, 0, 0, 0, 0);
}


@inline export function lane1(a: v128): v128 {
  return v128.shuffle<f32>(a, a, 1, 1, 1, 1);
}


@inline export function lane2(a: v128): v128 {
  return v128.shuffle<f32>(a, a, 2, 2, 2, 2);
}


@inline export function lane3(a: v128): v128 {
  return v128.shuffle<f32>(a, a, 3, 3, 3, 3);
}

// The built-in min and max order NaNs, and a comparison of floats compiles to a branch. These do neither.
@inline export function least(a: f32, b: f32): f32 {
  return xOf(lower(splat(b), splat(a)));
}


@inline export function most(a: f32, b: f32): f32 {
  return xOf(upper(splat(b), splat(a)));
}


@inline export function clamp(a: f32, low: f32, high: f32): f32 {
  return least(most(a, low), high);
}


@inline export function dot(a: v128, b: v128): f32 {
  const m = mul(a, b);
  return xOf(m) + yOf(m) + zOf(m);
}


@inline export function length(a: v128): f32 {
  return sqrt<f32>(dot(a, a));
}

/** Zero stays zero. */
@inline export function normalize(a: v128): v128 {
  return scale(a, 1 / sqrt<f32>(dot(a, a) + TINY));
}


@inline function yzx(a: v128): v128 {
  return v128.shuffle<f32>(a, a, 1, 2, 0, 3);
}


@inline export function cross(a: v128, b: v128): v128 {
  return yzx(sub(mul(a, yzx(b)), mul(yzx(a), b)));
}


@inline export function unitQuaternion(q: v128): v128 {
  return scale(q, 1 / sqrt<f32>(dot(q, q) + wOf(q) * wOf(q) + TINY));
}

/** Turns a point by the unit quaternion (x, y, z, w). */
@inline export function rotate(q: v128, a: v128): v128 {
  const twice = scale(cross(q, a), 2);
  return add(add(a, mul(lane3(q), twice)), cross(q, twice));
}


@inline export function unrotate(q: v128, a: v128): v128 {
  return rotate(mul(q, f32x4(1, 1, 1, -1)), a);
}

/** A matrix is stored as four points: the images of the x, y and z axes, and of the origin. */
@inline export function transformDirection(matrix: usize, a: v128): v128 {
  return add(
    add(mul(lane0(a), v128.load(matrix)), mul(lane1(a), v128.load(matrix, 16))),
    mul(lane2(a), v128.load(matrix, 32)),
  );
}

/** True if a > b on any of x, y and z. */
@inline export function anyGreater(a: v128, b: v128): bool {
  return (i32x4.bitmask(f32x4.gt(a, b)) & 7) != 0;
}

// One coordinate of four points, as lanes. The compiler shares the inner shuffles between them.
@inline export function xs(a: v128, b: v128, c: v128, d: v128): v128 {
  return v128.shuffle<f32>(v128.shuffle<f32>(a, b, 0, 4, 1, 5), v128.shuffle<f32>(c, d, 0, 4, 1, 5), 0, 1, 4, 5);
}


@inline export function ys(a: v128, b: v128, c: v128, d: v128): v128 {
  return v128.shuffle<f32>(v128.shuffle<f32>(a, b, 0, 4, 1, 5), v128.shuffle<f32>(c, d, 0, 4, 1, 5), 2, 3, 6, 7);
}


@inline export function zs(a: v128, b: v128, c: v128, d: v128): v128 {
  return v128.shuffle<f32>(v128.shuffle<f32>(a, b, 2, 6, 3, 7), v128.shuffle<f32>(c, d, 2, 6, 3, 7), 0, 1, 4, 5);
}


@inline export function ws(a: v128, b: v128, c: v128, d: v128): v128 {
  return v128.shuffle<f32>(v128.shuffle<f32>(a, b, 2, 6, 3, 7), v128.shuffle<f32>(c, d, 2, 6, 3, 7), 2, 3, 6, 7);
}


@inline export function storeAsLanes(target: usize, a: v128, b: v128, c: v128, d: v128): void {
  v128.store(target, xs(a, b, c, d));
  v128.store(target, ys(a, b, c, d), 16);
  v128.store(target, zs(a, b, c, d), 32);
}

/** The squared lengths of four points, as lanes. */
@inline export function squares(a: v128, b: v128, c: v128, d: v128): v128 {
  const x = xs(a, b, c, d),
    y = ys(a, b, c, d),
    z = zs(a, b, c, d);
  return dots(x, y, z, x, y, z);
}

/** Four dot products of vectors given as lanes. */
@inline export function dots(ax: v128, ay: v128, az: v128, bx: v128, by: v128, bz: v128): v128 {
  return add(add(mul(ax, bx), mul(ay, by)), mul(az, bz));
}

/** a b - c d: one component of four cross products. */
@inline export function det(a: v128, b: v128, c: v128, d: v128): v128 {
  return sub(mul(a, b), mul(c, d));
}

/** The least of the four lanes, in every lane. */
@inline export function leastLane(a: v128): v128 {
  const pairs = lower(a, v128.shuffle<f32>(a, a, 2, 3, 0, 1));
  return lower(pairs, v128.shuffle<f32>(pairs, pairs, 1, 0, 3, 2));
}
