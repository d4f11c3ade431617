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
  /** Where that happens: a pose, and the ends of morph targets that are on in it, the one that counts most first. */
  pose: number;
  ends: number[];
}

/** Tells where a point was looked at. */
type View = (point: number) => Pick<Region, "pose" | "ends">;

/** The worst that each point of a layer has been in any pose so far. */
export class Worst {
  private readonly layer: Layer;
  private readonly depths: Float32Array;
  private readonly views: View[];

  constructor(layer: Layer) {
    this.layer = layer;
    this.depths = new Float32Array(layer.count).fill(-Infinity);
    this.views = Array<View>(layer.count);
  }

  /** An earlier pose keeps a point unless this one is worse by more than `tolerance`. */
  add(through: Float32Array, view: View, tolerance: number): void {
    const { depths, views } = this;
    for (let point = 0; point < depths.length; point++) {
      if (!(through[point] > depths[point] + tolerance)) continue;
      depths[point] = through[point];
      views[point] = view;
    }
  }

  regions(): Omit<Region, "layer" | "other">[] {
    const { layer, depths, views } = this;
    return patchesOf(layer, (point) => depths[point] > -Infinity).map((points) => {
      const worst = points.reduce((best, point) => (depths[point] > depths[best] ? point : best));
      const [area, depth] = [areaOf(layer, points), depths[worst]];
      return { points, depths: points.map((point) => depths[point]), area, depth, ...views[worst](worst) };
    });
  }
}
