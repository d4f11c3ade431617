import * as layout from "../../clothLayout";
import { add, det, div, dots, mul, splat, sub, TINY, upper, ws, xs, ys, zero, zs } from "../vector";
import { particleIn, row } from "./batch";
import { constants } from "./constants";
import { ACCELERATION, Cloth, FORESEEN, Particle } from "./state";

/** Forces that are held for a time T are stable while (ω T)² is under this, for the fastest ω that the hinges share. */
const STABLE: f32 = 3;
/**
 * A torque also stiffens a hinge, since its lever turns with the faces. So the stiffest hinges yield past this many
 * radians, or one that is forced far from its rest angle would shake for ever.
 */
const YIELD_ANGLE: f32 = 0.3;

/**
 * The angle across each inner edge, about its rest angle, at the particles' foreseen places. Gradients as in Bridson et
 * al. 2003, "Simulation of Clothing with Folds and Wrinkles".
 *
 * Bending is soft and costly, so as a rule it is an acceleration that is held for `duration`, and a hinge too stiff for
 * that is made as stiff as it can be. `asConstraints` moves the foreseen places instead, as one XPBD substep.
 */
export function bend(cloth: Cloth, duration: f32, asConstraints: bool): void {
  constants().leastCompliance = splat((duration * duration) / STABLE);
  const one = splat(1),
    tiny = splat(TINY);
  const field: usize = asConstraints ? FORESEEN : ACCELERATION;
  let batch = cloth.list(layout.LIST_HINGES);
  for (let left = cloth.size(layout.LIST_HINGES); left > 0; left--, batch += 16 * layout.HINGE_ROWS) {
    // e is the edge; a and b lead from its start to the two wing tips.
    let p0 = spoke(batch, 1, 0),
      p1 = spoke(batch, 1, 1),
      p2 = spoke(batch, 1, 2),
      p3 = spoke(batch, 1, 3);
    const eX = xs(p0, p1, p2, p3),
      eY = ys(p0, p1, p2, p3),
      eZ = zs(p0, p1, p2, p3);
    const ee = add(dots(eX, eY, eZ, eX, eY, eZ), tiny),
      edge = f32x4.sqrt(ee),
      perEe = div(one, ee);

    p0 = spoke(batch, 2, 0);
    p1 = spoke(batch, 2, 1);
    p2 = spoke(batch, 2, 2);
    p3 = spoke(batch, 2, 3);
    const aX = xs(p0, p1, p2, p3),
      aY = ys(p0, p1, p2, p3),
      aZ = zs(p0, p1, p2, p3);
    const mX = det(eY, aZ, eZ, aY),
      mY = det(eZ, aX, eX, aZ),
      mZ = det(eX, aY, eY, aX);
    const alongA = mul(dots(aX, aY, aZ, eX, eY, eZ), perEe);

    p0 = spoke(batch, 3, 0);
    p1 = spoke(batch, 3, 1);
    p2 = spoke(batch, 3, 2);
    p3 = spoke(batch, 3, 3);
    const bX = xs(p0, p1, p2, p3),
      bY = ys(p0, p1, p2, p3),
      bZ = zs(p0, p1, p2, p3);
    const nX = det(bY, eZ, bZ, eY),
      nY = det(bZ, eX, bX, eZ),
      nZ = det(bX, eY, bY, eX);
    const alongB = mul(dots(bX, bY, bZ, eX, eY, eZ), perEe);

    // m = e x a, n = b x e; cos = m.n / |m||n|, sin = |e| m.b / |m||n|
    const perM = div(one, f32x4.sqrt(add(dots(mX, mY, mZ, mX, mY, mZ), splat(1e-24))));
    const perN = div(one, f32x4.sqrt(add(dots(nX, nY, nZ, nX, nY, nZ), splat(1e-24))));
    const perBoth = mul(perM, perN);
    const cos = mul(dots(mX, mY, mZ, nX, nY, nZ), perBoth),
      sin = mul(mul(dots(mX, mY, mZ, bX, bY, bZ), edge), perBoth);
    const restCos = row(batch, layout.HINGE_COSINE),
      restSin = row(batch, layout.HINGE_SINE);
    const error = angleOf(add(mul(cos, restCos), mul(sin, restSin)), det(sin, restCos, cos, restSin));

    // A tip's gradient is its face's unit normal over its height; the edge's ends share the opposite by leverage.
    const gA = mul(edge, perM),
      gB = mul(edge, perN),
      gAB = mul(mul(gA, gB), add(cos, cos));
    const gAA = mul(gA, gA),
      gBB = mul(gB, gB),
      restA = sub(one, alongA),
      restB = sub(one, alongB);
    const w0 = row(batch, 4),
      w1 = row(batch, 5),
      wA = row(batch, 6),
      wB = row(batch, 7);
    const w = add(
      add(mul(wA, gAA), mul(wB, gBB)),
      add(mul(w0, blendSquared(restA, restB, gAA, gBB, gAB)), mul(w1, blendSquared(alongA, alongB, gAA, gBB, gAB))),
    );
    const yielding = asConstraints ? one : upper(one, mul(f32x4.abs(error), splat(1 / YIELD_ANGLE)));
    const push = div(error, softnessOf(batch, mul(w, yielding), asConstraints));
    const onM = mul(mul(push, gA), perM),
      onN = mul(mul(push, gB), perN);

    let byM = f32x4.neg(mul(onM, wA)),
      byN = f32x4.neg(mul(onN, wB));
    addLanes(batch, field, 2, mul(mX, byM), mul(mY, byM), mul(mZ, byM));
    addLanes(batch, field, 3, mul(nX, byN), mul(nY, byN), mul(nZ, byN));
    byM = mul(mul(onM, restA), w0);
    byN = mul(mul(onN, restB), w0);
    addLanes(
      batch,
      field,
      0,
      add(mul(mX, byM), mul(nX, byN)),
      add(mul(mY, byM), mul(nY, byN)),
      add(mul(mZ, byM), mul(nZ, byN)),
    );
    byM = mul(mul(onM, alongA), w1);
    byN = mul(mul(onN, alongB), w1);
    addLanes(
      batch,
      field,
      1,
      add(mul(mX, byM), mul(nX, byN)),
      add(mul(mY, byM), mul(nY, byN)),
      add(mul(mZ, byM), mul(nZ, byN)),
    );
  }
}

/** The angle per unit of push, for hinges of inverse mass `w`. */
@inline function softnessOf(batch: usize, w: v128, asConstraints: bool): v128 {
  const compliance = row(batch, layout.HINGE_COMPLIANCE);
  const softness = asConstraints
    ? add(w, mul(compliance, constants().perH2))
    : upper(compliance, mul(mul(w, row(batch, layout.HINGE_CROWD)), constants().leastCompliance));
  return add(softness, constants().tiny);
}


@inline function spoke(batch: usize, role: i32, lane: i32): v128 {
  return sub(particleIn(batch, role, lane).foreseen, particleIn(batch, 0, lane).foreseen);
}


@inline function addTo(particle: Particle, field: usize, value: v128): void {
  const at = changetype<usize>(particle) + field;
  v128.store(at, add(v128.load(at), value));
}

/** Adds a vector, given as lanes, to a field of one particle of each hinge. */
@inline function addLanes(batch: usize, field: usize, role: i32, x: v128, y: v128, z: v128): void {
  const w = zero();
  addTo(particleIn(batch, role, 0), field, xs(x, y, z, w));
  addTo(particleIn(batch, role, 1), field, ys(x, y, z, w));
  addTo(particleIn(batch, role, 2), field, zs(x, y, z, w));
  addTo(particleIn(batch, role, 3), field, ws(x, y, z, w));
}

/** |s A + t B|², from A.A, B.B and 2 A.B. */
@inline function blendSquared(s: v128, t: v128, aa: v128, bb: v128, twiceAb: v128): v128 {
  return f32x4.abs(add(mul(s, add(mul(s, aa), mul(t, twiceAb))), mul(mul(t, t), bb)));
}

/** atan2 as 3 sin / (2 + cos), mirrored past a right angle: within 0.25% to 45° and 5% everywhere. */
@inline function angleOf(cos: v128, sin: v128): v128 {
  const acute = div(mul(splat(3), sin), add(splat(2), f32x4.abs(cos)));
  const halfTurn = v128.or(splat(3), v128.and(sin, i32x4.splat(i32.MIN_VALUE)));
  return v128.bitselect(acute, sub(halfTurn, acute), f32x4.ge(cos, zero()));
}
