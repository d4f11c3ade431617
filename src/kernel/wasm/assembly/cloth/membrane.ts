// In-plane constraints. With one pass per substep, XPBD's multiplier starts at zero every time and need not be kept:
// λ = -C / (Σ w |∇C|² + α / h²). Macklin et al. 2019, "Small Steps in Physics Simulation".
import * as layout from "../../clothLayout";
import { add, div, lower, mul, splat, squares, sub, TINY, upper, zero } from "../vector";
import { between, moveAlong, row } from "./batch";
import { Cloth } from "./state";

/** Threads: each keeps its length, and gives way more easily when pushed, as a real one would by buckling. */
export function solveLinks(cloth: Cloth): void {
  const perH2 = splat(1 / (cloth.h * cloth.h));
  let batch = cloth.list(layout.LIST_LINKS);
  for (let left = cloth.size(layout.LIST_LINKS); left > 0; left--, batch += 16 * layout.LINK_ROWS) {
    const d0 = between(batch, 0, 1, 0), d1 = between(batch, 0, 1, 1), d2 = between(batch, 0, 1, 2), d3 = between(batch, 0, 1, 3);
    const length = f32x4.sqrt(squares(d0, d1, d2, d3));
    const error = sub(length, row(batch, layout.LINK_REST));
    const compliance = v128.bitselect(row(batch, layout.LINK_COMPLIANCE), row(batch, layout.LINK_SLACK_COMPLIANCE), f32x4.gt(error, zero()));
    // pull = error / ((wa + wb + α / h²) length)
    const wa = row(batch, 2), wb = row(batch, 3);
    const pull = div(error, add(mul(add(add(wa, wb), mul(compliance, perH2)), length), splat(1e-12)));
    moveAlong(batch, 0, d0, d1, d2, d3, mul(pull, wa));
    moveAlong(batch, 1, d0, d1, d2, d3, f32x4.neg(mul(pull, wb)));
  }
}

/**
 * The angle between a quad's threads, as C = (|p|² - |q|²) / 2 of its diagonals p and q. Unlike a link across the
 * diagonal, this adds no stiffness along the threads and does not care which way the quad was cut.
 * Past a limit the threads jam, and the quad turns rigid.
 */
export function solveShears(cloth: Cloth): void {
  const perH2 = splat(1 / (cloth.h * cloth.h));
  let batch = cloth.list(layout.LIST_SHEARS);
  for (let left = cloth.size(layout.LIST_SHEARS); left > 0; left--, batch += 16 * layout.SHEAR_ROWS) {
    const p0 = between(batch, 0, 1, 0), p1 = between(batch, 0, 1, 1), p2 = between(batch, 0, 1, 2), p3 = between(batch, 0, 1, 3);
    const q0 = between(batch, 2, 3, 0), q1 = between(batch, 2, 3, 1), q2 = between(batch, 2, 3, 2), q3 = between(batch, 2, 3, 3);
    const pp = squares(p0, p1, p2, p3), qq = squares(q0, q1, q2, q3);
    const error = sub(mul(sub(pp, qq), splat(0.5)), row(batch, layout.SHEAR_REST));
    const limit = row(batch, layout.SHEAR_LIMIT);
    const elastic = lower(upper(error, f32x4.neg(limit)), limit);
    // pull = elastic / (w + α / h²) + (error - elastic) / w
    const wa = row(batch, 4), wb = row(batch, 5), wc = row(batch, 6), wd = row(batch, 7);
    const w = add(add(mul(add(wa, wb), pp), mul(add(wc, wd), qq)), splat(TINY));
    // A diagonal crushed to nothing has no gradient to speak of: the limit in the divisor keeps its push finite.
    const jammed = div(sub(error, elastic), add(w, mul(limit, add(add(wa, wb), add(wc, wd)))));
    const pull = add(div(elastic, add(w, mul(row(batch, layout.SHEAR_COMPLIANCE), perH2))), jammed);
    moveAlong(batch, 0, p0, p1, p2, p3, mul(pull, wa));
    moveAlong(batch, 1, p0, p1, p2, p3, f32x4.neg(mul(pull, wb)));
    moveAlong(batch, 2, q0, q1, q2, q3, f32x4.neg(mul(pull, wc)));
    moveAlong(batch, 3, q0, q1, q2, q3, mul(pull, wd));
  }
}

/** No particle is farther from its nearest pin than the cloth between them is long. Kim et al. 2012, "Long Range Attachments". */
export function solveAttachments(cloth: Cloth): void {
  let batch = cloth.list(layout.LIST_ATTACHMENTS);
  for (let left = cloth.size(layout.LIST_ATTACHMENTS); left > 0; left--, batch += 16 * layout.ATTACHMENT_ROWS) {
    const d0 = between(batch, 0, 1, 0), d1 = between(batch, 0, 1, 1), d2 = between(batch, 0, 1, 2), d3 = between(batch, 0, 1, 3);
    // pull = max(length - limit, 0) / length. It only pulls: pushing would hold folds open.
    const length = f32x4.sqrt(squares(d0, d1, d2, d3));
    const excess = upper(zero(), sub(length, row(batch, layout.ATTACHMENT_LIMIT)));
    moveAlong(batch, 0, d0, d1, d2, d3, div(excess, add(length, splat(TINY))));
  }
}
