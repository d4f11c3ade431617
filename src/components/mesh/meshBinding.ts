import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { Observer } from "@babylonjs/core/Misc/observable.js";
import type { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";
import { type VertexBuffers } from "../../kernel/core.js";
import { type Authored, authoredUnder, buffersOf, geometryWith, layerFrom, MeshLayer } from "./meshLayer.js";

export type { Authored };

/** The order of a {@link MeshBinding}: nothing lies over it. */
export const DRAWN = Infinity;

/** The mesh's geometry, skinning and morphs, with any fits, whether or not a Behavior is drawing it just now. */
export const authoredOf = (mesh: AbstractMesh): Authored => authoredUnder(mesh, DRAWN);

export const bindingOf = (mesh: AbstractMesh): MeshBinding | undefined => layerFrom(mesh, DRAWN) as MeshBinding | undefined;

/** Gives a mesh other morph targets, which a Behavior that is drawing it takes up too. */
export function setAuthoredMorphs(mesh: Mesh, morphTargetManager: MorphTargetManager | null): void {
  Object.assign(authoredOf(mesh), { morphTargetManager });
}

/** A mesh's top layer: it draws from buffers that are written each frame, already morphed and skinned. */
export class MeshBinding extends MeshLayer {
  readonly buffers: VertexBuffers;
  private readonly onCloned: Pick<Observer<unknown>, "remove">;

  constructor(mesh: Mesh, firstVertex: number) {
    const buffers = buffersOf(mesh.geometry!, firstVertex);
    const geometry = geometryWith(mesh, mesh.geometry!, buffers, true);
    super(mesh, DRAWN, { geometry, numBoneInfluencers: 0, morphTargetManager: null });
    this.buffers = buffers;
    mesh.applySkeleton = () => mesh; // skinning on the CPU takes no notice of numBoneInfluencers
    // A clone would draw this mesh's cloth, unskinned. It gets no morph targets here, because for a clone that has
    // some, instantiateModelsToScene reads the original's, which has none just now.
    this.onCloned = mesh.onClonedObservable.add((clone) => this.dressAsUnder(clone as Mesh, null));
  }

  override release(): void {
    this.onCloned.remove();
    delete (this.mesh as Partial<Mesh>).applySkeleton;
    super.release();
  }

  /** Uploads `buffers`, and fits the bounds to them. */
  upload(): void {
    this.write(this.buffers);
  }
}
