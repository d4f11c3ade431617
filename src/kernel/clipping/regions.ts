import { areaOf, patchesOf } from "./fields.js";
import type { Layer } from "./layer.js";

/** A connected patch of one layer that clips another. */
export interface Region {
  /** Indices of layers: the one that `points` belong to, and the one that it clips. */
  layer: number;
  other: number;
  points: number[];
  /** How far through each of them gets. */
  depths: number[];
  /** At rest. */
  area: number;
  /** How far through its worst point gets; negative if that is only too near. */
  depth: number;
  /** Where that happens: a pose, or the number of poses plus a slider. */
  pose: number;
}

/** The worst that each point of a layer has been in any pose so far. */
export class Worst {
  private readonly layer: Layer;
  private readonly depths: Float32Array;
  private readonly poses: Uint32Array;

  constructor(layer: Layer) {
    this.layer = layer;
    this.depths = new Float32Array(layer.count).fill(-Infinity);
    this.poses = new Uint32Array(layer.count);
  }

  /** An earlier pose keeps a point unless this one is worse by more than `tolerance`. */
  add(through: Float32Array, pose: number, tolerance: number): void {
    const { depths, poses } = this;
    for (let point = 0; point < depths.length; point++) {
      if (!(through[point] > depths[point] + tolerance)) continue;
      depths[point] = through[point];
      poses[point] = pose;
    }
  }

  regions(): Omit<Region, "layer" | "other">[] {
    const { layer, depths, poses } = this;
    return patchesOf(layer, (point) => depths[point] > -Infinity).map((points) => {
      const worst = points.reduce((best, point) => (depths[point] > depths[best] ? point : best));
      const area = areaOf(layer, points);
      return { points, depths: points.map((point) => depths[point]), area, depth: depths[worst], pose: poses[worst] };
    });
  }
}
