import * as layout from "../../clothLayout";
import { add, det, div, dots, mul, splat, sub, TINY, xs, ys, zero, zs } from "../vector";
import { between, moveByLanes, row } from "./batch";
import { Cloth } from "./state";

/**
 * The angle across each inner edge, about its rest angle. Gradients as in Bridson et al. 2003, "Simulation of Clothing
 * with Folds and Wrinkles". Bending is soft and costly, so one solve stands for `substeps` of them: it gives the
 * change of velocity of a single long XPBD step.
 */
export function solveHinges(cloth: Cloth, substeps: i32): void {
  const long = cloth.h * <f32>substeps;
  const perH2 = splat(1 / (long * long)), share = splat(1 / <f32>substeps), one = splat(1), tiny = splat(TINY);
  let batch = cloth.list(layout.LIST_HINGES);
  for (let left = cloth.size(layout.LIST_HINGES); left > 0; left--, batch += 16 * layout.HINGE_ROWS) {
    // e is the edge; a and b lead from its start to the two wing tips.
    let p0 = between(batch, 0, 1, 0), p1 = between(batch, 0, 1, 1), p2 = between(batch, 0, 1, 2), p3 = between(batch, 0, 1, 3);
    const eX = xs(p0, p1, p2, p3), eY = ys(p0, p1, p2, p3), eZ = zs(p0, p1, p2, p3);
    const ee = add(dots(eX, eY, eZ, eX, eY, eZ), tiny), edge = f32x4.sqrt(ee), perEe = div(one, ee);

    p0 = between(batch, 0, 2, 0); p1 = between(batch, 0, 2, 1); p2 = between(batch, 0, 2, 2); p3 = between(batch, 0, 2, 3);
    const aX = xs(p0, p1, p2, p3), aY = ys(p0, p1, p2, p3), aZ = zs(p0, p1, p2, p3);
    const mX = det(eY, aZ, eZ, aY), mY = det(eZ, aX, eX, aZ), mZ = det(eX, aY, eY, aX);
    const alongA = mul(dots(aX, aY, aZ, eX, eY, eZ), perEe);

    p0 = between(batch, 0, 3, 0); p1 = between(batch, 0, 3, 1); p2 = between(batch, 0, 3, 2); p3 = between(batch, 0, 3, 3);
    const bX = xs(p0, p1, p2, p3), bY = ys(p0, p1, p2, p3), bZ = zs(p0, p1, p2, p3);
    const nX = det(bY, eZ, bZ, eY), nY = det(bZ, eX, bX, eZ), nZ = det(bX, eY, bY, eX);
    const alongB = mul(dots(bX, bY, bZ, eX, eY, eZ), perEe);

    // m = e x a, n = b x e; cos = m.n / |m||n|, sin = |e| m.b / |m||n|
    const perM = div(one, f32x4.sqrt(add(dots(mX, mY, mZ, mX, mY, mZ), splat(1e-24))));
    const perN = div(one, f32x4.sqrt(add(dots(nX, nY, nZ, nX, nY, nZ), splat(1e-24))));
    const perBoth = mul(perM, perN);
    const cos = mul(dots(mX, mY, mZ, nX, nY, nZ), perBoth), sin = mul(mul(dots(mX, mY, mZ, bX, bY, bZ), edge), perBoth);
    const restCos = row(batch, layout.HINGE_COSINE), restSin = row(batch, layout.HINGE_SINE);
    const error = angleOf(add(mul(cos, restCos), mul(sin, restSin)), det(sin, restCos, cos, restSin));

    // A tip's gradient is its face's unit normal over its height; the edge's ends share the opposite by leverage.
    const gA = mul(edge, perM), gB = mul(edge, perN), gAB = mul(mul(gA, gB), add(cos, cos));
    const gAA = mul(gA, gA), gBB = mul(gB, gB), restA = sub(one, alongA), restB = sub(one, alongB);
    const w0 = row(batch, 4), w1 = row(batch, 5), wA = row(batch, 6), wB = row(batch, 7);
    const w = add(
      add(mul(wA, gAA), mul(wB, gBB)),
      add(mul(w0, blendSquared(restA, restB, gAA, gBB, gAB)), mul(w1, blendSquared(alongA, alongB, gAA, gBB, gAB))),
    );
    const push = div(mul(error, share), add(w, mul(row(batch, layout.HINGE_COMPLIANCE), perH2)));
    const onM = mul(mul(push, gA), perM), onN = mul(mul(push, gB), perN);

    let byM = f32x4.neg(mul(onM, wA)), byN = f32x4.neg(mul(onN, wB));
    moveByLanes(batch, 2, mul(mX, byM), mul(mY, byM), mul(mZ, byM));
    moveByLanes(batch, 3, mul(nX, byN), mul(nY, byN), mul(nZ, byN));
    byM = mul(mul(onM, restA), w0); byN = mul(mul(onN, restB), w0);
    moveByLanes(batch, 0, add(mul(mX, byM), mul(nX, byN)), add(mul(mY, byM), mul(nY, byN)), add(mul(mZ, byM), mul(nZ, byN)));
    byM = mul(mul(onM, alongA), w1); byN = mul(mul(onN, alongB), w1);
    moveByLanes(batch, 1, add(mul(mX, byM), mul(nX, byN)), add(mul(mY, byM), mul(nY, byN)), add(mul(mZ, byM), mul(nZ, byN)));
  }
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
