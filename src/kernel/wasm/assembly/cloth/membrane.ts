// In-plane constraints. With one pass per substep, XPBD's multiplier starts at zero every time and need not be kept:
// λ = -C / (Σ w |∇C|² + α / h²). Macklin et al. 2019, "Small Steps in Physics Simulation".
import * as layout from "../../clothLayout";
import { setPoint } from "../memory";
import {
  add,
  div,
  lane0,
  lane1,
  lane2,
  lane3,
  lower,
  mul,
  splat,
  squares,
  sub,
  TINY,
  upper,
  xOf,
  zero,
} from "../vector";
import { between, draw, particleIn, row, withBases } from "./batch";
import { constants, GAIN } from "./constants";
import { Cloth } from "./state";

/** Stretch constraints: each edge keeps its length, and gives way more easily when pushed, as yarn would by buckling. */
function solveStretch(cloth: Cloth, list: i32, rows: i32): void {
  const perH2 = constants().perH2,
    tiny = constants().tiny,
    isFine = cloth.isFine,
    stride = 16 * rows;
  for (let batch = cloth.list(list), end = batch + stride * cloth.size(list); batch < end; batch += stride) {
    const a0 = particleIn(batch, 0, 0),
      a1 = particleIn(batch, 0, 1),
      a2 = particleIn(batch, 0, 2),
      a3 = particleIn(batch, 0, 3);
    const b0 = particleIn(batch, 1, 0),
      b1 = particleIn(batch, 1, 1),
      b2 = particleIn(batch, 1, 2),
      b3 = particleIn(batch, 1, 3);
    let d0 = sub(b0.offset, a0.offset),
      d1 = sub(b1.offset, a1.offset),
      d2 = sub(b2.offset, a2.offset),
      d3 = sub(b3.offset, a3.offset);
    if (isFine) {
      d0 = withBases(d0, batch, 0, 0);
      d1 = withBases(d1, batch, 0, 1);
      d2 = withBases(d2, batch, 0, 2);
      d3 = withBases(d3, batch, 0, 3);
    }
    const squared = squares(d0, d1, d2, d3),
      rest = row(batch, layout.STRETCH_REST),
      restSquared = mul(rest, rest);
    // The slack compliance is the greater, so this picks it for a compressed edge, with no branch and no mask.
    const compliance = upper(
      row(batch, layout.STRETCH_COMPLIANCE),
      v128.and(row(batch, layout.STRETCH_SLACK_COMPLIANCE), f32x4.lt(squared, restSquared)),
    );
    // pull = (1 - rest / length) / (wa + wb + α / h²). The first factor is taken as (length² - rest²) / (1.5 length² + 0.5 rest²),
    // which needs no root, is right to second order, and never overshoots.
    const wa = row(batch, 2),
      wb = row(batch, 3),
      spread = add(squared, mul(add(squared, restSquared), constants().half));
    const pull = div(sub(squared, restSquared), add(mul(add(add(wa, wb), mul(compliance, perH2)), spread), tiny));
    const onA = mul(pull, wa),
      onB = mul(pull, wb);
    draw(a0, b0, d0, lane0(onA), lane0(onB));
    draw(a1, b1, d1, lane1(onA), lane1(onB));
    draw(a2, b2, d2, lane2(onA), lane2(onB));
    draw(a3, b3, d3, lane3(onA), lane3(onB));
  }
}


@inline function drawDiagonals(batch: usize, role: i32, d0: v128, d1: v128, d2: v128, d3: v128, pull: v128): void {
  const onA = mul(pull, row(batch, 4 + role)),
    onB = mul(pull, row(batch, 5 + role));
  draw(particleIn(batch, role, 0), particleIn(batch, role + 1, 0), d0, lane0(onA), lane0(onB));
  draw(particleIn(batch, role, 1), particleIn(batch, role + 1, 1), d1, lane1(onA), lane1(onB));
  draw(particleIn(batch, role, 2), particleIn(batch, role + 1, 2), d2, lane2(onA), lane2(onB));
  draw(particleIn(batch, role, 3), particleIn(batch, role + 1, 3), d3, lane3(onA), lane3(onB));
}

/**
 * The angle between a quad's sides, as C = (|p|² - |q|²) / 2 of its diagonals p and q. Unlike an edge across the
 * diagonal, this adds no stiffness along the edges and does not care which way the quad was cut.
 * Past a limit the weave jams, and the quad turns rigid.
 */
function solveShears(cloth: Cloth): void {
  const perH2 = constants().perH2,
    tiny = constants().tiny,
    isFine = cloth.isFine;
  let batch = cloth.list(layout.LIST_SHEARS);
  for (
    const end = batch + 16 * layout.SHEAR_ROWS * cloth.size(layout.LIST_SHEARS);
    batch < end;
    batch += 16 * layout.SHEAR_ROWS
  ) {
    let p0 = between(batch, 0, 0),
      p1 = between(batch, 0, 1),
      p2 = between(batch, 0, 2),
      p3 = between(batch, 0, 3);
    if (isFine) {
      p0 = withBases(p0, batch, 0, 0);
      p1 = withBases(p1, batch, 0, 1);
      p2 = withBases(p2, batch, 0, 2);
      p3 = withBases(p3, batch, 0, 3);
    }
    const pp = squares(p0, p1, p2, p3);
    let q0 = between(batch, 2, 0),
      q1 = between(batch, 2, 1),
      q2 = between(batch, 2, 2),
      q3 = between(batch, 2, 3);
    if (isFine) {
      q0 = withBases(q0, batch, 2, 0);
      q1 = withBases(q1, batch, 2, 1);
      q2 = withBases(q2, batch, 2, 2);
      q3 = withBases(q3, batch, 2, 3);
    }
    const qq = squares(q0, q1, q2, q3);
    const error = sub(mul(sub(pp, qq), constants().half), row(batch, layout.SHEAR_REST));
    const limit = row(batch, layout.SHEAR_LIMIT);
    const elastic = lower(upper(error, f32x4.neg(limit)), limit);
    // pull = elastic / (w + α / h²) + (error - elastic) / w
    const wp = add(row(batch, 4), row(batch, 5)),
      wq = add(row(batch, 6), row(batch, 7));
    const w = add(add(mul(wp, pp), mul(wq, qq)), tiny);
    // A diagonal crushed to nothing has no gradient to speak of: the limit in the divisor keeps its push finite.
    const jammed = div(sub(error, elastic), add(w, mul(limit, add(wp, wq))));
    const pull = add(div(elastic, add(w, mul(row(batch, layout.SHEAR_COMPLIANCE), perH2))), jammed);
    drawDiagonals(batch, 0, p0, p1, p2, p3, pull);
    drawDiagonals(batch, 2, q0, q1, q2, q3, f32x4.neg(pull));
  }
}

export function solveMembrane(cloth: Cloth): void {
  if (cloth.needsCoarseStretch) solveStretch(cloth, layout.LIST_COARSE_STRETCH, layout.COARSE_ROWS);
  solveShears(cloth);
  solveStretch(cloth, layout.LIST_STRETCH, layout.STRETCH_ROWS);
}

/** Coarse constraints are left out while the substep adds less than this share to the edges' compliance. */
const SLIGHT: f32 = 0.03;

/**
 * A substep adds s = h² (wa + wb) / (2 GAIN) to each edge's compliance. So n edges of compliance A in all have A + n s, and
 * a coarse constraint beside them, which gets its own s, makes up the stiffness with A + A² / (n s) - s.
 */
export function tuneCoarseStretch(cloth: Cloth): void {
  let batch = cloth.list(layout.LIST_COARSE_STRETCH),
    added = zero(),
    own = zero();
  for (let left = cloth.size(layout.LIST_COARSE_STRETCH); left > 0; left--, batch += 16 * layout.COARSE_ROWS) {
    const s = mul(add(row(batch, 2), row(batch, 3)), splat((0.5 / GAIN) * cloth.h * cloth.h)),
      edges = row(batch, layout.COARSE_EDGE_COMPLIANCE);
    const lost = add(mul(s, row(batch, layout.COARSE_COUNT)), splat(TINY));
    setPoint(
      batch,
      layout.STRETCH_COMPLIANCE,
      lower(upper(zero(), add(sub(edges, s), div(mul(edges, edges), lost))), splat(<f32>layout.LIMP)),
    );
    added = add(added, lost);
    own = add(own, edges);
  }
  cloth.needsCoarseStretch = xOf(added) > SLIGHT * xOf(own);
}

/** No particle is farther from its nearest pin than the cloth between them is long. Kim et al. 2012, "Long Range Attachments". */
export function solveTethers(cloth: Cloth): void {
  const isFine = cloth.isFine,
    tiny = constants().tiny;
  let batch = cloth.list(layout.LIST_TETHERS);
  for (let left = cloth.size(layout.LIST_TETHERS); left > 0; left--, batch += 16 * layout.TETHER_ROWS) {
    let d0 = between(batch, 0, 0),
      d1 = between(batch, 0, 1),
      d2 = between(batch, 0, 2),
      d3 = between(batch, 0, 3);
    if (isFine) {
      d0 = withBases(d0, batch, 0, 0);
      d1 = withBases(d1, batch, 0, 1);
      d2 = withBases(d2, batch, 0, 2);
      d3 = withBases(d3, batch, 0, 3);
    }
    const squared = squares(d0, d1, d2, d3),
      limit = row(batch, layout.TETHER_LIMIT);
    // It only pulls: pushing would hold folds open.
    if (!v128.any_true(f32x4.gt(squared, mul(limit, limit)))) continue;
    const length = f32x4.sqrt(squared),
      pull = div(upper(zero(), sub(length, limit)), add(length, tiny));
    const a0 = particleIn(batch, 0, 0),
      a1 = particleIn(batch, 0, 1),
      a2 = particleIn(batch, 0, 2),
      a3 = particleIn(batch, 0, 3);
    a0.offset = add(a0.offset, mul(d0, lane0(pull)));
    a1.offset = add(a1.offset, mul(d1, lane1(pull)));
    a2.offset = add(a2.offset, mul(d2, lane2(pull)));
    a3.offset = add(a3.offset, mul(d3, lane3(pull)));
  }
}
