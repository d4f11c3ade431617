import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";
import { type VertexBuffers } from "../../kernel/core.js";
import { type Authored, authoredUnder, buffersOf, geometryWith, layerFrom } from "./meshLayer.js";
import { MorphedLayer, morphedLayerOf } from "./morphedLayer.js";
import { override } from "./overrides.js";

export type { Authored };

/** The order of the layers that cloth draws with: nothing lies over it. */
export const DRAWN = Infinity;

/** The mesh's geometry, skinning and morphs, with any fits, whether or not a Behavior is drawing it just now. */
export const authoredOf = (mesh: AbstractMesh): Authored => authoredUnder(mesh, DRAWN);

export function bindingOf(mesh: AbstractMesh): MeshBinding | undefined {
  const layer = layerFrom(mesh, DRAWN);
  return layer instanceof MeshBinding ? layer : undefined;
}

/** The geometry that the GPU is given, and the skinning and morphs that it has still to apply. */
export function drawnOf(mesh: Mesh): Authored {
  const { geometry, numBoneInfluencers } = mesh;
  const morphTargetManager = layerFrom(mesh, DRAWN) ? null : authoredOf(mesh).morphTargetManager;
  return { geometry, numBoneInfluencers, morphTargetManager };
}

/** Gives a mesh other morph targets over its fits, which a Behavior that is drawing it takes up too. */
export function setAuthoredMorphs(mesh: Mesh, morphTargetManager: MorphTargetManager | null): void {
  const layer = morphedLayerOf(mesh);
  if (layer && layer.order < DRAWN) layer.setMorphsOver(morphTargetManager);
  else mesh.morphTargetManager = morphTargetManager;
}

/** A mesh's top layer: it draws from buffers that are written each frame, already morphed and skinned. */
export class MeshBinding extends MorphedLayer {
  readonly buffers: VertexBuffers;
  private readonly restoreSkinning: () => void;

  constructor(mesh: Mesh, firstVertex: number) {
    const buffers = buffersOf(mesh.geometry!, firstVertex);
    super(mesh, DRAWN, geometryWith(mesh, mesh.geometry!, buffers, true), 0);
    this.buffers = buffers;
    // Skinning on the CPU takes no notice of numBoneInfluencers.
    this.restoreSkinning = override(mesh, { applySkeleton: () => mesh });
  }

  override get isMorphed(): boolean {
    return true;
  }

  override get isSkinned(): boolean {
    return true;
  }

  override release(): void {
    this.restoreSkinning();
    super.release();
  }

  /** Uploads `buffers`, and fits the bounds to them. */
  upload(): void {
    this.write(this.buffers);
  }
}
