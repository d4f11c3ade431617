/** Cloth sleeps after moving slower than this, in m/s, for this many seconds. */
const SLEEP_SPEED = 0.001;
const SLEEP_DELAY = 0.5;
/**
 * Cloth whose max distances are all under a few metres, as a garment is, has nowhere to fall. If it still moves this
 * many seconds after everything round it stopped, it is caught between limbs and shaking. It is then damped ever
 * harder, at this many 1/s², and put to sleep.
 */
const LONGEST_MAX_DISTANCE = 2;
const SETTLE_DELAY = 1.5;
const SETTLE_RATE = 60;
const SETTLE_END = 2.5;

/** Decides when a cloth may skip the solver. */
export class Sleep {
  allowed = true;
  private isLimitedAllOver = false;
  /** Seconds for which the cloth has hardly moved, and for which nothing has disturbed it. */
  private calmTime = 0;
  private undisturbedTime = 0;

  get isAsleep(): boolean {
    return (
      this.allowed && (this.calmTime >= SLEEP_DELAY || (this.isLimitedAllOver && this.undisturbedTime >= SETTLE_END))
    );
  }

  /** Damping to add, in 1/s. */
  get settleDamping(): number {
    return this.allowed && this.isLimitedAllOver ? SETTLE_RATE * Math.max(0, this.undisturbedTime - SETTLE_DELAY) : 0;
  }

  setMaxDistances(maxDistance: Float32Array): void {
    this.isLimitedAllOver = maxDistance.every((limit) => limit < LONGEST_MAX_DISTANCE);
  }

  /** Notes a step of `seconds` in which no particle went farther than `distance`. */
  note(seconds: number, distance: number): void {
    this.calmTime = distance < SLEEP_SPEED * seconds ? this.calmTime + seconds : 0;
    this.undisturbedTime += seconds;
  }

  wake(): void {
    this.calmTime = this.undisturbedTime = 0;
  }
}
