import type { Geometry } from "@babylonjs/core/Meshes/geometry.js";
import type { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";

const KINDS = [
  { buffer: "uv", supports: "supportsUVs", read: "getUVs", size: 2 },
  { buffer: "uv2", supports: "supportsUV2s", read: "getUV2s", size: 2 },
  { buffer: "color", supports: "supportsColors", read: "getColors", size: 4 },
] as const;

/** Morphs UVs and colours for a geometry that the GPU does not morph. */
export class PaintMorphs {
  private readonly unmorphed: Geometry;
  private readonly geometry: Geometry;
  /** By kind, for those that have ever been morphed. */
  private readonly buffers: { base: ArrayLike<number>; sum: Float32Array; drawn: Float32Array }[] = [];
  private readonly refine: Refine | undefined;

  /** `refine` is needed if `geometry` has more vertices than `unmorphed`. */
  constructor(unmorphed: Geometry, geometry: Geometry, refine: Refine | undefined) {
    this.unmorphed = unmorphed;
    this.geometry = geometry;
    this.refine = refine;
  }

  update(manager: MorphTargetManager | null): void {
    for (let k = 0; k < KINDS.length; k++) {
      const { buffer, supports, read, size } = KINDS[k];
      const count = manager?.[supports] ? manager.numTargets : 0;
      const width = count > 0 || this.buffers[k] ? this.unmorphed.getVertexBuffer(buffer)?.getSize() : undefined;
      if (!width) continue;
      const { base, sum, drawn } = (this.buffers[k] ??= this.takeOver(buffer, width));
      sum.set(base);
      for (let t = 0; t < count; t++) {
        const target = manager!.getTarget(t);
        const data = target[read]()!;
        const weight = target.influence;
        if (!weight || data.length * width !== sum.length * size) continue;
        for (let i = 0; i < sum.length; i++) {
          sum[i] += weight * (data[size * ((i / width) | 0) + (i % width)] - base[i]);
        }
      }
      this.geometry.updateVerticesData(buffer, this.refine?.(sum, width, drawn) ?? sum);
    }
  }

  private takeOver(buffer: string, width: number): PaintMorphs["buffers"][number] {
    const base = this.unmorphed.getVerticesData(buffer)!;
    const drawn = new Float32Array(width * this.geometry.getTotalVertices());
    this.geometry.setVerticesData(buffer, drawn, true, width);
    return { base, sum: new Float32Array(base.length), drawn };
  }
}

/** Blends `size` numbers for each of a mesh's own vertices into `out`, and returns that. */
export type Refine = (values: Float32Array, size: number, out: Float32Array) => Float32Array;
