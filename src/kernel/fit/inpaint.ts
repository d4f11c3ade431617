import { distanceBetween } from "../mesh/measure.js";
import type { Lists } from "../mesh/topology.js";
import type { Work } from "../work.js";

/** The solve ends when its residual has fallen to this share of the one it started with. */
const TOLERANCE = 1e-5;
/** Products of a weight and a value per slice. */
const PRODUCTS_PER_SLICE = 500_000;

/**
 * Fills in values over the `unknown` points so that each is a mean of its neighbours. The weights are all positive, so
 * nothing overshoots the known values and skin weights still add up to 1. Each unknown point must be connected to a known one.
 */
export class Inpainter {
  private readonly weights: Float64Array;
  private readonly totals: Float64Array;

  constructor(
    positions: Float32Array,
    private readonly neighbours: Lists,
    private readonly unknown: readonly number[],
  ) {
    const { starts, items } = neighbours;
    this.weights = new Float64Array(items.length);
    this.totals = new Float64Array(positions.length / 3);
    for (const point of unknown) {
      for (let at = starts[point]; at < starts[point + 1]; at++) {
        this.totals[point] += this.weights[at] = 1 / distanceBetween(positions, point, items[at]);
      }
    }
  }

  /** Overwrites the unknown entries of `values`, by conjugate gradients with the diagonal as preconditioner. */
  *fill(values: Float32Array): Work<void> {
    const { unknown, totals } = this;
    const solution = new Float64Array(values);
    const [residual, direction, image] = [0, 1, 2].map(() => new Float64Array(values.length));
    for (const point of unknown) solution[point] = 0;
    this.laplacian(solution, image);
    let error = 0;
    for (const point of unknown) {
      residual[point] = -image[point];
      direction[point] = residual[point] / totals[point];
      error += residual[point] * direction[point];
    }
    const goal = TOLERANCE * TOLERANCE * error;
    const stepsPerSlice = Math.ceil(PRODUCTS_PER_SLICE / this.weights.length);
    for (let step = 1; error > goal && step <= 2 * unknown.length; step++) {
      const length = error / this.laplacian(direction, image);
      const before = error;
      error = 0;
      for (const point of unknown) {
        solution[point] += length * direction[point];
        residual[point] -= length * image[point];
        error += (residual[point] * residual[point]) / totals[point];
      }
      for (const point of unknown)
        direction[point] = residual[point] / totals[point] + (error / before) * direction[point];
      if (step % stepsPerSlice === 0) yield step / (2 * unknown.length);
    }
    values.set(solution);
    yield 1;
  }

  /** Writes L x at the unknown points, and returns x · L x over them. */
  private laplacian(x: Float64Array, out: Float64Array): number {
    const {
      neighbours: { starts, items },
      weights,
      totals,
    } = this;
    let energy = 0;
    for (const point of this.unknown) {
      let sum = totals[point] * x[point];
      for (let at = starts[point]; at < starts[point + 1]; at++) sum -= weights[at] * x[items[at]];
      out[point] = sum;
      energy += x[point] * sum;
    }
    return energy;
  }
}
