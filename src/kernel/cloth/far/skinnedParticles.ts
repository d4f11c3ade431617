import type { Rigging } from "../../mesh/skin.js";

const { max, sqrt } = Math;

/** Skinning is undone less and less where it has crushed a place to under about this share of its volume. */
const LEAST_VOLUME = 0.1;

/** A few points of a rigging, skinned apart from the rest, and the way back through their skinning. */
export class SkinnedParticles {
  readonly points: Float32Array;
  /** The unit directions away from the body. */
  readonly outward: Float32Array;
  private readonly rigging: Rigging;
  private readonly chosen: Uint32Array;
  private readonly restOutward: Float32Array;
  /** The images of x, y and z under each point's blend of its joints. */
  private readonly blends: Float32Array;

  /** `outward` is in the space of the rigging's rest shape. */
  constructor(rigging: Rigging, chosen: Uint32Array, outward: Float32Array) {
    this.rigging = rigging;
    this.chosen = chosen;
    this.restOutward = outward;
    this.points = outward.slice();
    this.outward = outward.slice();
    this.blends = new Float32Array(9 * chosen.length);
  }

  /** `matrices` are as a `Skinner` takes them. */
  pose(matrices: Float32Array): void {
    const { chosen, points, outward, restOutward, blends } = this;
    const { rest, influences } = this.rigging;
    const { starts, joints, weights } = influences;
    for (let i = 0, to = 0; i < chosen.length; i++, to += 3) {
      const point = chosen[i];
      let squared = 0;
      for (let k = 0; k < 3; k++) {
        let x = 0;
        let y = 0;
        let z = 0;
        let shift = 0;
        for (let at = starts[point], end = starts[point + 1]; at < end; at++) {
          const from = 16 * joints[at] + k;
          const weight = weights[at];
          x += weight * matrices[from];
          y += weight * matrices[from + 4];
          z += weight * matrices[from + 8];
          shift += weight * matrices[from + 12];
        }
        blends[9 * i + k] = x;
        blends[9 * i + 3 + k] = y;
        blends[9 * i + 6 + k] = z;
        points[to + k] = rest[3 * point] * x + rest[3 * point + 1] * y + rest[3 * point + 2] * z + shift;
        squared += (outward[to + k] = restOutward[to] * x + restOutward[to + 1] * y + restOutward[to + 2] * z) ** 2;
      }
      const scale = 1 / sqrt(squared || 1);
      for (let k = to; k < to + 3; k++) outward[k] *= scale;
    }
  }

  /** Writes the offsets that the skinning would turn into `offsets`, by Cramer's rule. */
  unskin(offsets: Float32Array, out: Float32Array): void {
    const { chosen, blends: m } = this;
    for (let i = 0; i < chosen.length; i++) {
      let x = 0;
      let y = 0;
      let z = 0;
      let volume = 0;
      let size = 0;
      for (let k = 0; k < 3; k++) {
        const p = 9 * i + (k === 2 ? 0 : k + 1);
        const q = 9 * i + (k === 0 ? 2 : k - 1);
        const first = m[p + 3] * m[q + 6] - m[q + 3] * m[p + 6];
        x += offsets[3 * i + k] * first;
        y += offsets[3 * i + k] * (m[p + 6] * m[q] - m[q + 6] * m[p]);
        z += offsets[3 * i + k] * (m[p] * m[q + 3] - m[q] * m[p + 3]);
        volume += m[9 * i + k] * first;
        size += (m[p] * m[p] + m[p + 3] * m[p + 3] + m[p + 6] * m[p + 6]) / 3;
      }
      const scale = volume / max(volume * volume, LEAST_VOLUME * LEAST_VOLUME * size * size * size) || 0;
      out[3 * i] = scale * x;
      out[3 * i + 1] = scale * y;
      out[3 * i + 2] = scale * z;
    }
  }
}
