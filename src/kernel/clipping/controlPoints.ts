// A smooth field over a garment, from values at a few of its points. It spreads through space, not along edges, so that
// pockets, buttons and linings go with what they lie on, however finely each is meshed.
import { distanceBetween } from "../mesh/measure.js";
import { dotAt } from "../mesh/polygons.js";
import type { Layer } from "./layer.js";

const { floor, imul, max, min } = Math;

/** A control point reaches this many spacings. */
const REACH = 1.6;

/** A sparse matrix. Row i has the columns `items[starts[i]]` up to `items[starts[i + 1]]`, with the matching weights. */
export interface Basis {
  starts: Uint32Array;
  items: Uint32Array;
  weights: Float32Array;
  columnCount: number;
}

/** Numbers a cube of a grid. Cubes that are far apart may share a number. */
export const cellOf = (x: number, y: number, z: number): number =>
  (imul(floor(x), 73856093) ^ imul(floor(y), 19349663) ^ imul(floor(z), 83492791)) >> 2;

/** A row for each point of the layer, whose weights add up to 1 if a face has it, and a column for each control point. */
export function controlPointsOf({ home, inward, count, areas }: Layer, spacing: number): Basis {
  const reach = REACH * spacing;
  // Counted from a point of the layer, the cells go where it goes.
  const cellNear = (point: number, x = 0, y = 0, z = 0): number =>
    cellOf(
      (home[3 * point] - home[0]) / reach + x,
      (home[3 * point + 1] - home[1]) / reach + y,
      (home[3 * point + 2] - home[2]) / reach + z,
    );
  // The other side of a sleeve, or the other leg, is another part.
  const likeness = (a: number, b: number): number => min(1, max(0, 1 + 2 * dotAt(inward, a, inward, b)));
  const [controls, nearCell] = [[] as number[], new Map<number, number[]>()];
  for (let point = 0; point < count; point++) {
    const isServed = (column: number): boolean =>
      distanceBetween(home, point, controls[column]) < spacing && likeness(point, controls[column]) === 1;
    if (areas[point] === 0 || nearCell.get(cellNear(point))?.some(isServed)) continue;
    for (let i = 0; i < 27; i++) {
      const cell = cellNear(point, (i % 3) - 1, (floor(i / 3) % 3) - 1, floor(i / 9) - 1);
      const near = nearCell.get(cell) ?? nearCell.set(cell, []).get(cell)!;
      if (near.at(-1) !== controls.length) near.push(controls.length);
    }
    controls.push(point);
  }

  const [starts, items, weights] = [new Uint32Array(count + 1), [] as number[], [] as number[]];
  for (let point = 0; point < count; starts[++point] = items.length) {
    let total = 0;
    for (const column of areas[point] > 0 ? nearCell.get(cellNear(point))! : []) {
      const near = 1 - (distanceBetween(home, point, controls[column]) / reach) ** 2;
      const weight = near > 0 ? near * near * likeness(point, controls[column]) : 0;
      if (weight === 0) continue;
      items.push(column);
      weights.push(weight);
      total += weight;
    }
    for (let i = starts[point]; i < weights.length; i++) weights[i] /= total;
  }
  return { starts, items: new Uint32Array(items), weights: new Float32Array(weights), columnCount: controls.length };
}

/** Gives a function that averages one value per point at the control points, by `mass`, and spreads that back. */
export function smootherOver(basis: Basis, mass: Float32Array): (values: Float32Array) => Float32Array {
  const { starts, items, weights, columnCount } = basis;
  const gather = (values: Float32Array): Float64Array => {
    const sums = new Float64Array(columnCount);
    for (let point = 0; point < mass.length; point++) {
      const amount = mass[point] * values[point];
      for (let i = starts[point]; amount !== 0 && i < starts[point + 1]; i++) sums[items[i]] += weights[i] * amount;
    }
    return sums;
  };
  const totals = gather(new Float32Array(mass.length).fill(1));
  return (values) => {
    const means = gather(values).map((sum, column) => sum / (totals[column] || 1));
    const smooth = new Float32Array(mass.length);
    for (let point = 0; point < mass.length; point++) {
      let sum = 0;
      for (let i = starts[point]; i < starts[point + 1]; i++) sum += weights[i] * means[items[i]];
      smooth[point] = sum;
    }
    return smooth;
  };
}
