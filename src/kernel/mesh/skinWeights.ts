// Skin weights are blended one joint at a time, as a dense value per vertex, and then packed again.
import { pickRows, type Skin } from "./attributes.js";

export function jointsInUse({ joints, weights }: Skin): number[] {
  const used = new Set<number>();
  weights.forEach((weight, i) => weight > 0 && used.add(joints[i]));
  return [...used].sort((a, b) => a - b);
}

export function weightsOfJoint({ joints, weights }: Skin, vertexCount: number, joint: number): Float32Array {
  const influences = weights.length / vertexCount;
  const dense = new Float32Array(vertexCount);
  for (let i = 0; i < weights.length; i++) if (joints[i] === joint) dense[Math.floor(i / influences)] += weights[i];
  return dense;
}

/** Blending joins the joints of neighbours, so even a rigid skin needs room for as many as a GPU takes. */
const MIN_INFLUENCES = 4;

/** Keeps each point's heaviest joints, heaviest first. */
export class SkinPacker {
  private readonly influences: number;
  private readonly joints: Uint16Array;
  private readonly weights: Float32Array;

  constructor(pointCount: number, influences: number) {
    this.influences = Math.max(MIN_INFLUENCES, influences);
    this.joints = new Uint16Array(this.influences * pointCount);
    this.weights = new Float32Array(this.influences * pointCount);
  }

  add(joint: number, dense: ArrayLike<number>): void {
    const { joints, weights, influences } = this;
    for (let point = 0; point < dense.length; point++) {
      const first = influences * point;
      let at = first + influences - 1;
      if (dense[point] <= weights[at]) continue;
      for (; at > first && weights[at - 1] < dense[point]; at--) {
        weights[at] = weights[at - 1];
        joints[at] = joints[at - 1];
      }
      weights[at] = dense[point];
      joints[at] = joint;
    }
  }

  /** Each vertex's weights add up to 1, unless it has none. */
  finish(pointOfVertex: Uint32Array): Skin {
    const { joints, weights, influences } = this;
    for (let first = 0; first < weights.length; first += influences) {
      let total = 0;
      for (let at = first; at < first + influences; at++) total += weights[at];
      for (let at = first; at < first + influences; at++) weights[at] /= total || 1;
    }
    const byVertex = (values: ArrayLike<number>): Float32Array => pickRows(values, influences, pointOfVertex);
    return { joints: new Uint16Array(byVertex(joints)), weights: byVertex(weights) };
  }
}
