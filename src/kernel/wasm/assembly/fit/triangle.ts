// One triangle or segment at a time, for searches that weigh each candidate on its own.
import { addScaled, clamp, cross, dot, point, sub, TINY, xOf, yOf } from "../vector";

/** How far along `side`, from 0 to 1, the point nearest to `p` lies. Both start from the same origin. */
@inline export function alongSide(p: v128, side: v128): f32 {
  return clamp(dot(p, side) / (dot(side, side) + TINY), 0, 1);
}

/** v ab + w ac, for `place` = (v, w). */
@inline export function spanned(ab: v128, ac: v128, place: v128): v128 {
  return addScaled(f32x4.mul(ab, f32x4.splat(xOf(place))), ac, yOf(place));
}

/** The place (v, w) on a triangle that is closest to p, with everything measured from corner a. */
export function closestPlace(ap: v128, ab: v128, ac: v128): v128 {
  const normal = cross(ab, ac),
    q = cross(normal, ap),
    inverse = <f32>1 / (dot(normal, normal) + TINY);
  const v = dot(q, ac) * inverse,
    w = -dot(q, ab) * inverse;
  if (v > 0 && w > 0 && v + w < 1) return point(v, w, 0);
  const alongBc = alongSide(sub(ap, ab), sub(ac, ab));
  const onAbOrAc = nearer(ap, ab, ac, point(alongSide(ap, ab), 0, 0), point(0, alongSide(ap, ac), 0));
  return nearer(ap, ab, ac, onAbOrAc, point(1 - alongBc, alongBc, 0));
}


@inline function nearer(ap: v128, ab: v128, ac: v128, one: v128, other: v128): v128 {
  const toOne = sub(ap, spanned(ab, ac, one)),
    toOther = sub(ap, spanned(ab, ac, other));
  return dot(toOne, toOne) <= dot(toOther, toOther) ? one : other;
}
