import type { PosedSurface } from "../mesh/posedSurface.js";

export type Placed = Pick<PosedSurface, "origin" | "points">;

/** A cloth that settles falls in one go, so it looks as far down as it could fall in this many seconds. */
const FALL_TIME = 1;

/** Boxes in the world, in metres, as three least coordinates and three greatest. They are measured only if asked for. */
export class ClothBounds {
  /** Round the cloth; and round that and its fall. Call `measure` first. */
  readonly tight = new Float64Array(6);
  readonly swept = new Float64Array(6);
  private readonly origin = new Float64Array(3);
  private readonly nextOrigin = new Float64Array(3);
  private points: Float32Array | undefined;
  private gravity!: Float64Array;

  /** Call once a frame. `drawn` are the last frame's points, unless the cloth is about to be put on its pose. */
  follow(posed: Placed, drawn: Float32Array | undefined, gravity: Float64Array): void {
    this.origin.set(drawn ? this.nextOrigin : posed.origin);
    this.nextOrigin.set(posed.origin);
    this.points = drawn ?? posed.points;
    this.gravity = gravity;
  }

  measure(): void {
    const { points, tight, swept, origin, gravity } = this;
    if (!points) return;
    this.points = undefined;
    for (let k = 0; k < 3; k++) {
      let low = Infinity;
      let high = -Infinity;
      for (let i = k; i < points.length; i += 3) {
        if (points[i] < low) low = points[i];
        if (points[i] > high) high = points[i];
      }
      const fall = (gravity[k] * FALL_TIME ** 2) / 2;
      swept[k] = (tight[k] = origin[k] + low) + Math.min(0, fall);
      swept[3 + k] = (tight[3 + k] = origin[k] + high) + Math.max(0, fall);
    }
  }
}
