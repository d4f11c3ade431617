// The common contact, four at a time: one plane, of a body that has no mass. solve.ts does the same for any other.
import { constants } from "../cloth/constants";
import { Cloth, Particle } from "../cloth/state";
import { item, reserve, setFloat, setInt } from "../memory";
import { add, div, dot, dots, lower, mul, splat, sub, upper, ws, xOf, xs, yOf, ys, zero, zOf, zs } from "../vector";
import { NO_CONTACT, Manifold } from "./records";


@unmanaged class Plains {
  a: Particle;
  b: Particle;
  c: Particle;
  d: Particle;
  normalX: v128;
  normalY: v128;
  normalZ: v128;
  /** How far the surface moves in a substep. */
  moveX: v128;
  moveY: v128;
  moveZ: v128;
  level: v128;
  recovery: v128;
  ease: v128;
}

/** A second contact adds nothing if it faces the same way within this cosine, and has this many more metres of room. */
const SAME_WAY: f32 = 0.9;
const BEHIND: f32 = 0.002;

/** Sorts the round's Manifolds into the plain ones and the others. */
export function sortManifolds(cloth: Cloth): void {
  let count = 0;
  cloth.otherCount = 0;
  cloth.plains = reserve(cloth.plains, (cloth.manifoldCount / 4 + 1) * offsetof<Plains>());
  cloth.others = reserve(cloth.others, 4 * cloth.manifoldCount);
  for (let k = 0; k < cloth.manifoldCount; k++) {
    const manifold = item<Manifold>(cloth.manifolds, k),
      first = manifold.first,
      second = manifold.second;
    const isAlone =
      second.room == NO_CONTACT || (second.room > first.room + BEHIND && dot(first.normal, second.normal) > SAME_WAY);
    if (!isAlone || first.collider.inverseMass > 0) {
      setInt(cloth.others, cloth.otherCount++, changetype<i32>(manifold));
      continue;
    }
    const lane = laneOf(cloth, count++),
      move = mul(first.surfaceVelocity, splat(cloth.h));
    setInt(lane, 0, changetype<i32>(first.particle));
    setFloat(lane, 4, xOf(first.normal));
    setFloat(lane, 8, yOf(first.normal));
    setFloat(lane, 12, zOf(first.normal));
    setFloat(lane, 16, xOf(move));
    setFloat(lane, 20, yOf(move));
    setFloat(lane, 24, zOf(move));
    setFloat(lane, 28, first.level);
    setFloat(lane, 32, first.recovery);
    setFloat(lane, 36, first.recoverySpeed * cloth.h);
  }
  for (; count & 3; count++) {
    for (let row = 0; row < 10; row++)
      setInt(laneOf(cloth, count), 4 * row, row ? 0 : changetype<i32>(cloth.particle(cloth.count)));
  }
  cloth.plainCount = count / 4;
}


@inline function laneOf(cloth: Cloth, index: i32): usize {
  return changetype<usize>(item<Plains>(cloth.plains, index / 4)) + 4 * (index & 3);
}


@inline function travelOf(particle: Particle, h: v128): v128 {
  return add(sub(particle.offset, particle.predicted), mul(particle.velocity, h));
}

export function solvePlains(cloth: Cloth): void {
  const h = constants().h,
    grips = constants().friction,
    tiny = constants().tiny,
    none = zero();
  for (let k = 0, count = cloth.plainCount; k < count; k++) {
    const plains = item<Plains>(cloth.plains, k),
      a = plains.a,
      b = plains.b,
      c = plains.c,
      d = plains.d;
    const nX = plains.normalX,
      nY = plains.normalY,
      nZ = plains.normalZ,
      ease = lower(plains.recovery, plains.ease);
    const level = add(plains.level, dots(nX, nY, nZ, plains.moveX, plains.moveY, plains.moveZ));
    plains.level = add(level, ease);
    plains.recovery = sub(plains.recovery, ease);
    const oA = a.offset,
      oB = b.offset,
      oC = c.offset,
      oD = d.offset;
    const depth = upper(none, sub(level, dots(nX, nY, nZ, xs(oA, oB, oC, oD), ys(oA, oB, oC, oD), zs(oA, oB, oC, oD))));
    if (!v128.any_true(v128.or(depth, ease))) continue;

    const tA = travelOf(a, h),
      tB = travelOf(b, h),
      tC = travelOf(c, h),
      tD = travelOf(d, h);
    let x = sub(xs(tA, tB, tC, tD), plains.moveX),
      y = sub(ys(tA, tB, tC, tD), plains.moveY),
      z = sub(zs(tA, tB, tC, tD), plains.moveZ);
    const across = dots(x, y, z, nX, nY, nZ);
    x = sub(x, mul(nX, across));
    y = sub(y, mul(nY, across));
    z = sub(z, mul(nZ, across));
    const grip = mul(grips, depth),
      undone = div(grip, add(upper(grip, f32x4.sqrt(dots(x, y, z, x, y, z))), tiny)),
      out = add(depth, ease);
    x = sub(mul(nX, out), mul(x, undone));
    y = sub(mul(nY, out), mul(y, undone));
    z = sub(mul(nZ, out), mul(z, undone));
    a.offset = add(a.offset, xs(x, y, z, none));
    b.offset = add(b.offset, ys(x, y, z, none));
    c.offset = add(c.offset, zs(x, y, z, none));
    d.offset = add(d.offset, ws(x, y, z, none));
    if (!v128.any_true(ease)) continue;
    x = mul(nX, ease);
    y = mul(nY, ease);
    z = mul(nZ, ease);
    a.predicted = add(a.predicted, xs(x, y, z, none));
    b.predicted = add(b.predicted, ys(x, y, z, none));
    c.predicted = add(c.predicted, zs(x, y, z, none));
    d.predicted = add(d.predicted, ws(x, y, z, none));
  }
}
