// A figure's skin, bone by bone. All of it is in the bind pose.
import type { FigureData, FigureReading } from "../figure/figureData.js";
import type { Vec3 } from "../mesh/meshData.js";
import { addScaled, scaled, vec3At } from "../mesh/vec3.js";

export type SkinnedFigure = Pick<FigureData, "points" | "influences" | "bones"> &
  Pick<FigureReading, "isHumanoid" | "up" | "stature" | "kinds" | "gaps" | "zones">;

/** A bone that has less of a point than this does not carry it. */
const LEAST_WEIGHT = 0.1;

export interface Patch {
  points: number[];
  weights: number[];
}

/** What each bone moves. */
export function patchesOf({ bones, influences: { starts, joints, weights } }: SkinnedFigure): Patch[] {
  const patches = bones.names.map((): Patch => ({ points: [], weights: [] }));
  for (let point = 0; point + 1 < starts.length; point++) {
    for (let i = starts[point]; i < starts[point + 1]; i++) {
      if (weights[i] < LEAST_WEIGHT) continue;
      patches[joints[i]]?.points.push(point);
      patches[joints[i]]?.weights.push(weights[i]);
    }
  }
  return patches;
}

export function meanOver({ points, weights }: Patch, valueOf: (point: number) => number): number {
  let [sum, total] = [0, 0];
  points.forEach((point, i) => {
    sum += weights[i] * valueOf(point);
    total += weights[i];
  });
  return sum / total;
}

export function centreOf({ points, weights }: Patch, positions: Float32Array): Vec3 {
  const sum = points.reduce<Vec3>((so, point, i) => addScaled(so, vec3At(positions, point), weights[i]), [0, 0, 0]);
  return scaled(sum, 1 / weights.reduce((total, weight) => total + weight));
}

/** The humanoid bone that a bone is, or lies under; -1 if there is none. */
export function humanBoneOver({ parents, names }: SkinnedFigure["bones"], bone: number): number {
  while (bone >= 0 && !names[bone]) bone = parents[bone];
  return bone;
}

export function quantileOf(values: ArrayLike<number>, share: number): number {
  return Float64Array.from(values).sort()[Math.min(values.length - 1, Math.floor(share * values.length))];
}
