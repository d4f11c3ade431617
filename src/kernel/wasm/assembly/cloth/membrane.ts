// In-plane constraints. With one pass per substep, XPBD's multiplier starts at zero every time and need not be kept:
// λ = -C / (Σ w |∇C|² + α / h²). Macklin et al. 2019, "Small Steps in Physics Simulation".
import * as layout from "../../clothLayout";
import { setPoint } from "../memory";
import { add, div, lane0, lane1, lane2, lane3, lower, mul, splat, squares, sub, TINY, upper, xOf, zero } from "../vector";
import { between, draw, particleIn, row } from "./batch";
import { constants } from "./constants";
import { Cloth } from "./state";

/** Threads: each keeps its length, and gives way more easily when pushed, as a real one would by buckling. */
@inline function links(cloth: Cloth, list: i32, stride: usize, isFine: bool): void {
  const perH2 = constants().perH2, tiny = constants().tiny;
  for (let batch = cloth.list(list), end = batch + stride * cloth.size(list); batch < end; batch += stride) {
    const a0 = particleIn(batch, 0, 0), a1 = particleIn(batch, 0, 1), a2 = particleIn(batch, 0, 2), a3 = particleIn(batch, 0, 3);
    const b0 = particleIn(batch, 1, 0), b1 = particleIn(batch, 1, 1), b2 = particleIn(batch, 1, 2), b3 = particleIn(batch, 1, 3);
    const d0 = between(a0, b0, isFine), d1 = between(a1, b1, isFine), d2 = between(a2, b2, isFine), d3 = between(a3, b3, isFine);
    const length = f32x4.sqrt(squares(d0, d1, d2, d3)), rest = row(batch, layout.LINK_REST);
    // The slack compliance is the greater, so this picks it for a compressed link, with no branch and no mask.
    const compliance = upper(row(batch, layout.LINK_COMPLIANCE), v128.and(row(batch, layout.LINK_SLACK_COMPLIANCE), f32x4.lt(length, rest)));
    // pull = error / ((wa + wb + α / h²) length)
    const wa = row(batch, 2), wb = row(batch, 3);
    const pull = div(sub(length, rest), add(mul(add(add(wa, wb), mul(compliance, perH2)), length), tiny));
    const onA = mul(pull, wa), onB = mul(pull, wb);
    draw(a0, b0, d0, lane0(onA), lane0(onB));
    draw(a1, b1, d1, lane1(onA), lane1(onB));
    draw(a2, b2, d2, lane2(onA), lane2(onB));
    draw(a3, b3, d3, lane3(onA), lane3(onB));
  }
}

@inline function diagonal(batch: usize, role: i32, lane: i32, isFine: bool): v128 {
  return between(particleIn(batch, role, lane), particleIn(batch, role + 1, lane), isFine);
}

@inline function drawDiagonals(batch: usize, role: i32, d0: v128, d1: v128, d2: v128, d3: v128, pull: v128): void {
  const onA = mul(pull, row(batch, 4 + role)), onB = mul(pull, row(batch, 5 + role));
  draw(particleIn(batch, role, 0), particleIn(batch, role + 1, 0), d0, lane0(onA), lane0(onB));
  draw(particleIn(batch, role, 1), particleIn(batch, role + 1, 1), d1, lane1(onA), lane1(onB));
  draw(particleIn(batch, role, 2), particleIn(batch, role + 1, 2), d2, lane2(onA), lane2(onB));
  draw(particleIn(batch, role, 3), particleIn(batch, role + 1, 3), d3, lane3(onA), lane3(onB));
}

/**
 * The angle between a quad's threads, as C = (|p|² - |q|²) / 2 of its diagonals p and q. Unlike a link across the
 * diagonal, this adds no stiffness along the threads and does not care which way the quad was cut.
 * Past a limit the threads jam, and the quad turns rigid.
 */
@inline function shears(cloth: Cloth, isFine: bool): void {
  const perH2 = constants().perH2, tiny = constants().tiny;
  let batch = cloth.list(layout.LIST_SHEARS);
  for (const end = batch + 16 * layout.SHEAR_ROWS * cloth.size(layout.LIST_SHEARS); batch < end; batch += 16 * layout.SHEAR_ROWS) {
    const p0 = diagonal(batch, 0, 0, isFine), p1 = diagonal(batch, 0, 1, isFine), p2 = diagonal(batch, 0, 2, isFine), p3 = diagonal(batch, 0, 3, isFine);
    const pp = squares(p0, p1, p2, p3);
    const q0 = diagonal(batch, 2, 0, isFine), q1 = diagonal(batch, 2, 1, isFine), q2 = diagonal(batch, 2, 2, isFine), q3 = diagonal(batch, 2, 3, isFine);
    const qq = squares(q0, q1, q2, q3);
    const error = sub(mul(sub(pp, qq), constants().half), row(batch, layout.SHEAR_REST));
    const limit = row(batch, layout.SHEAR_LIMIT);
    const elastic = lower(upper(error, f32x4.neg(limit)), limit);
    // pull = elastic / (w + α / h²) + (error - elastic) / w
    const wp = add(row(batch, 4), row(batch, 5)), wq = add(row(batch, 6), row(batch, 7));
    const w = add(add(mul(wp, pp), mul(wq, qq)), tiny);
    // A diagonal crushed to nothing has no gradient to speak of: the limit in the divisor keeps its push finite.
    const jammed = div(sub(error, elastic), add(w, mul(limit, add(wp, wq))));
    const pull = add(div(elastic, add(w, mul(row(batch, layout.SHEAR_COMPLIANCE), perH2))), jammed);
    drawDiagonals(batch, 0, p0, p1, p2, p3, pull);
    drawDiagonals(batch, 2, q0, q1, q2, q3, f32x4.neg(pull));
  }
}

function solveLinks(cloth: Cloth, list: i32, rows: i32): void {
  if (cloth.isFine) links(cloth, list, 16 * rows, true);
  else links(cloth, list, 16 * rows, false);
}

export function solveMembrane(cloth: Cloth): void {
  if (cloth.needsCords) solveLinks(cloth, layout.LIST_CORDS, layout.CORD_ROWS);
  if (cloth.isFine) shears(cloth, true);
  else shears(cloth, false);
  solveLinks(cloth, layout.LIST_LINKS, layout.LINK_ROWS);
}

/** Cords are left out while the substep adds less than this share to the threads' compliance. */
const SLIGHT: f32 = 0.03;

/**
 * A substep adds s = h² (wa + wb) / 2 to each link's compliance. So n threads of compliance A in all have A + n s, and
 * a cord beside them, which gets its own s, makes up the stiffness with A + A² / (n s) - s.
 */
export function tuneCords(cloth: Cloth): void {
  let batch = cloth.list(layout.LIST_CORDS), added = zero(), own = zero();
  for (let left = cloth.size(layout.LIST_CORDS); left > 0; left--, batch += 16 * layout.CORD_ROWS) {
    const s = mul(add(row(batch, 2), row(batch, 3)), splat(0.5 * cloth.h * cloth.h)), threads = row(batch, layout.CORD_THREADS);
    const lost = add(mul(s, row(batch, layout.CORD_COUNT)), splat(TINY));
    setPoint(batch, layout.LINK_COMPLIANCE, lower(upper(zero(), add(sub(threads, s), div(mul(threads, threads), lost))), splat(<f32>layout.LIMP)));
    added = add(added, lost);
    own = add(own, threads);
  }
  cloth.needsCords = xOf(added) > SLIGHT * xOf(own);
}

/** No particle is farther from its nearest pin than the cloth between them is long. Kim et al. 2012, "Long Range Attachments". */
export function solveAttachments(cloth: Cloth): void {
  const isFine = cloth.isFine, tiny = constants().tiny;
  let batch = cloth.list(layout.LIST_ATTACHMENTS);
  for (let left = cloth.size(layout.LIST_ATTACHMENTS); left > 0; left--, batch += 16 * layout.ATTACHMENT_ROWS) {
    const d0 = diagonal(batch, 0, 0, isFine), d1 = diagonal(batch, 0, 1, isFine), d2 = diagonal(batch, 0, 2, isFine), d3 = diagonal(batch, 0, 3, isFine);
    const squared = squares(d0, d1, d2, d3), limit = row(batch, layout.ATTACHMENT_LIMIT);
    // It only pulls: pushing would hold folds open.
    if (!v128.any_true(f32x4.gt(squared, mul(limit, limit)))) continue;
    const length = f32x4.sqrt(squared), pull = div(upper(zero(), sub(length, limit)), add(length, tiny));
    const a0 = particleIn(batch, 0, 0), a1 = particleIn(batch, 0, 1), a2 = particleIn(batch, 0, 2), a3 = particleIn(batch, 0, 3);
    a0.offset = add(a0.offset, mul(d0, lane0(pull)));
    a1.offset = add(a1.offset, mul(d1, lane1(pull)));
    a2.offset = add(a2.offset, mul(d2, lane2(pull)));
    a3.offset = add(a3.offset, mul(d3, lane3(pull)));
  }
}
