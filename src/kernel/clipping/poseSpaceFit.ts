// Fits pose-space deformation (Lewis, Cordner and Fong 2000) to inequalities, where the paper has sculpted examples.
// In a pose, a control point moves by u = sum of level * shape over its drivers. This minimises
//   |shapes|^2 / 2 + RESTRAINT * sum of |u|^2 / 2 over the poses + sum of strength * shortfall over the demands.
// The second term keeps the garment as authored wherever nothing pushes it. The third is not squared, so that a limb which
// a pose drives right through the figure pulls no harder than a graze. That is a support vector machine, and it is solved
// as those are, by coordinate descent on the dual.
import { Arena, readPoints } from "../wasm/arena.js";
import type { Address } from "../wasm/exports.js";
import { floats, wasm } from "../wasm/runtime.js";
import type { Basis } from "./controlPoints.js";
import type { Layer } from "./layer.js";

const { max, sqrt } = Math;

const RESTRAINT = 0.3;

/** What one driver does to the control points that it can move. */
export interface Shape {
  /** The driver's influence in each pose. */
  levels: Float32Array;
  controls: Uint32Array;
  /** Per control: how much its hinge has to do with what happens there, from 0 to 1. */
  gains: Float32Array;
}

export class PoseSpaceFit {
  /** Those that are fitted. Any may be taken out between sweeps. */
  shapes: Shape[];
  private readonly arena = new Arena();
  private readonly handle: Address;
  private readonly controlCount: number;
  private readonly pointCount: number;
  private readonly spread: Address;
  private readonly stored = new Map<Shape, Record<"record" | "offsets", Address>>();
  private sweepCount = 0;
  private readonly poses: { pose: number; demands: Address; count: number; holds: Address }[] = [];

  /** It holds wasm memory until it is disposed. */
  constructor(garment: Layer, { starts, items, weights, columnCount }: Basis, shapes: Shape[]) {
    const { arena } = this;
    this.shapes = shapes;
    this.controlCount = columnCount;
    this.pointCount = garment.count;
    this.spread = arena.words(4 * garment.count);
    for (const shape of shapes) {
      const { controls, gains, levels } = shape;
      const offsets = arena.words(4 * controls.length);
      const record = arena.ints([
        controls.length,
        arena.ints(controls),
        arena.floats(gains),
        offsets,
        arena.floats(levels),
      ]);
      this.stored.set(shape, { record, offsets });
    }
    this.handle = wasm().fitCreate(
      arena.ints(garment.data.triangles),
      arena.ints(starts),
      arena.ints(items),
      arena.floats(weights),
      columnCount,
      arena.words(4 * columnCount),
      arena.words(4 * columnCount),
      arena.words(columnCount),
    );
  }

  /** Takes `count` demands, which stay where they are in wasm memory. */
  add(pose: number, demands: Address, count: number): void {
    this.poses.push({ pose, demands, count, holds: this.arena.words(4 * this.controlCount) });
  }

  /** One pass over the poses. */
  sweep(): void {
    const [{ handle, shapes }, sweep] = [this, this.sweepCount++];
    const list = this.arena.ints(shapes.map((shape) => this.stored.get(shape)!.record));
    for (const { pose, demands, count, holds } of this.poses) {
      wasm().fitToPose(handle, list, shapes.length, pose, demands, count, sweep, RESTRAINT, holds);
    }
  }

  /** The root of the sum of the squares of its controls' moves, in the pose that has most of it. */
  sizeOf(shape: Shape): number {
    const [{ gains, levels }, offsets] = [shape, floats().subarray(this.stored.get(shape)!.offsets >>> 2)];
    let squares = 0;
    for (let i = 0; i < 4 * gains.length; i++) squares += (gains[i >> 2] * offsets[i]) ** 2;
    return sqrt(squares) * levels.reduce((most, level) => max(most, level), 0);
  }

  /** What it adds to each of the garment's points. */
  offsetsOf(shape: Shape): Float32Array {
    wasm().fitSpread(this.handle, this.stored.get(shape)!.record, this.pointCount, this.spread);
    return readPoints(this.spread, this.pointCount);
  }

  dispose(): void {
    wasm().release(this.handle);
    this.arena.free();
  }
}
