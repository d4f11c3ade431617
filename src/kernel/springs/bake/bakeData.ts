// What a bake to bones reads and makes. Places are in the garment's bind space, in metres.
import type { Vec3 } from "../../mesh/meshData.js";
import type { Influences } from "../../mesh/skin.js";

/** A garment at rest. Its joints count the drivers: the bones that the animation moves. */
export interface RestCloth {
  points: Float32Array;
  triangles: Uint32Array;
  influences: Influences;
  driverCount: number;
  /** 0 for a point that is pinned. */
  maxDistance: Float32Array;
}

/** A place on the cloth, `share` of the way along an edge. */
export interface EdgePoint {
  from: number;
  to: number;
  share: number;
}

export interface BakedChain {
  /** Its head, and then each bone's tail. */
  knots: EdgePoint[];
  places: Vec3[];
  driver: number;
  /** The number of its first bone. New bones are counted after the drivers. */
  firstBone: number;
  neighbours: number[];
}

/** Pairs of a bone and its weight. */
export type Blend = [bone: number, weight: number][];

/** One tick of the simulated cloth. */
export interface RecordedTick {
  /** From bind space to the world. */
  drivers: Float64Array;
  /** In the world: where the cloth is at each new bone's tail. */
  tails: Float64Array;
  /** Set where the cloth was put on its pose, and did not move there. */
  isCut: boolean;
}

/** The whole cloth at one moment, with the wearer's own motion taken out. */
export interface RecordedShape {
  drivers: Float64Array;
  points: Float32Array;
}

export function blendOf({ starts, joints, weights }: Influences, point: number): Blend {
  return Array.from({ length: starts[point + 1] - starts[point] }, (_, i) => [
    joints[starts[point] + i],
    weights[starts[point] + i],
  ]);
}

/** The weighted sum of some blends, heaviest bone first. */
export function mixBlends(...parts: [blend: Blend, share: number][]): Blend {
  const sum: Blend = [];
  for (const [blend, share] of parts) {
    for (const [bone, weight] of share > 0 ? blend : []) {
      const known = sum.find(([other]) => other === bone);
      if (known) known[1] += share * weight;
      else if (weight > 0) sum.push([bone, share * weight]);
    }
  }
  return sum.sort((a, b) => b[1] - a[1]);
}

export const blendAt = (influences: Influences, { from, to, share }: EdgePoint): Blend =>
  mixBlends([blendOf(influences, from), 1 - share], [blendOf(influences, to), share]);
