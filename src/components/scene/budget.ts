/** The share of each new frame in the smoothed cost. */
const SMOOTHING = 0.1;
/** Pressure changes by up to this much a frame, and eases only once the cost is under this share of the budget. */
const RISE = 0.02;
const FALL = 0.002;
const SLACK = 0.8;

/** Something whose detail a budget may take away. */
export interface Spender {
  /** How much it matters: its size on screen. */
  readonly weight: number;
}

/** Holds the cost of a scene's cloth to a time per frame. First all of it loses quality; then the least of it stops. */
export class Budget {
  readonly spenders: Spender[] = [];
  /** Up to 1, the share of quality that is taken. The rest is the share of the spenders that stop. */
  private pressure = 0;
  private cost = 0;

  /** The quality that anything may have, from 1 down to 0. */
  get quality(): number {
    return Math.max(0, 1 - this.pressure);
  }

  note(milliseconds: number, allowed: number): void {
    // One long frame, such as a load, is no trend.
    this.cost += SMOOTHING * (Math.min(milliseconds, 4 * allowed + 1) - this.cost);
    const excess = this.cost / allowed - 1;
    // Stopping takes a fade, and saves much at a stroke, so it is done slowly.
    if (excess > 0) this.pressure += RISE * Math.min(1, 4 * excess) * (this.pressure > 1 ? 0.25 : 1);
    else if (excess < SLACK - 1) this.pressure -= FALL * (1 - 4 * excess);
    this.pressure = Math.min(2, Math.max(0, this.pressure));
  }

  clear(): void {
    this.pressure = this.cost = 0;
  }

  stops(spender: Spender): boolean {
    const { spenders, pressure } = this;
    if (pressure <= 1) return false;
    let lesser = 0;
    for (let i = 0, own = spenders.indexOf(spender); i < spenders.length; i++) {
      if (spenders[i].weight < spender.weight || (spenders[i].weight === spender.weight && i > own)) lesser++;
    }
    return lesser + 0.5 < (pressure - 1) * spenders.length;
  }
}
