/** Under this coverage, the cage is probably not where the sculpt is. */
export const LOW_COVERAGE = 0.5;

/** How well a reprojection went. */
export class ReprojectionReport {
  /** `hit` over `vertices`, from 0 to 1. */
  readonly coverage: number;
  /** Set when under half of the vertices hit: what that means, and what to try. */
  readonly warning: string | undefined;

  constructor(
    /** How many vertices the top level has. */
    readonly vertices: number,
    /** How many of them found the old surface. The others stay on the cage. */
    readonly hit: number,
    /** How far each one looked, in both directions. */
    readonly maxDistance: number,
  ) {
    this.coverage = hit / vertices;
    this.warning =
      this.coverage >= LOW_COVERAGE
        ? undefined
        : "Warning: low coverage, so most of the detail is lost. Line the cage up with the sculpt, check that the faces " +
          "of both point outward, or raise maxDistance.";
  }

  toString(): string {
    // Rounded down, so that 100% means all.
    const percent = Math.floor((1000 * this.hit) / this.vertices) / 10;
    const summary = `${this.hit} of ${this.vertices} vertices hit (${percent}%) within ${Number(this.maxDistance.toPrecision(3))}.`;
    return this.warning ? `${summary} ${this.warning}` : summary;
  }
}
