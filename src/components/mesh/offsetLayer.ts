import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { VertexBuffers } from "../../kernel/core.js";
import { DRAWN } from "./meshBinding.js";
import { geometryWith } from "./meshLayer.js";
import { MorphedLayer } from "./morphedLayer.js";

/** A mesh's top layer that draws from positions which are morphed already, and leaves the skinning to the GPU. */
export class OffsetLayer extends MorphedLayer {
  private readonly buffers: VertexBuffers;

  /** `positions` are borrowed. The mesh keeps the bounds that it had. */
  constructor(mesh: Mesh, positions: Float32Array) {
    const { minimum: min, maximum: max } = mesh.getBoundingInfo();
    const bounds = Float32Array.of(min.x, min.y, min.z, 0, max.x, max.y, max.z, 0);
    const buffers = { firstVertex: 0, positions, bounds };
    super(mesh, DRAWN, geometryWith(mesh, mesh.geometry!, buffers, true), mesh.numBoneInfluencers);
    this.buffers = buffers;
  }

  /** They never change, and setting them costs as much as the upload. */
  override setBounds(bounds: Float32Array): void {
    if (this.version === 0) super.setBounds(bounds);
  }

  upload(): void {
    this.write(this.buffers);
  }
}
