import type { Geometry } from "@babylonjs/core/Meshes/geometry.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";
import type { VertexBuffers } from "../../kernel/core.js";
import { type Applied, deformOnce } from "./deformOnce.js";
import { type Authored, facesLayerFrom, layersOf, MeshLayer, type Part } from "./meshLayer.js";
import { override } from "./overrides.js";
import { PaintMorphs, type Refine } from "./paintMorphs.js";

/**
 * A layer whose vertices have the morph targets in them already. The mesh keeps the user's manager, which the lowest
 * such layer reads. To those over that one, the mesh has no targets, unless a clipping fix gives it some.
 */
export class MorphedLayer extends MeshLayer implements Applied {
  override readonly over: Authored;
  /** The lowest such layer on the mesh, which may be this one. */
  private readonly lowest: MorphedLayer;
  /** The user's manager, while the mesh has one for targets that lie over the layer. */
  private aside: { manager: MorphTargetManager | null } | undefined;
  private readonly undos: (() => void)[];
  private readonly paint: PaintMorphs;
  /** Set if it has more vertices than what lies under it. */
  protected refine: Refine | undefined;

  constructor(mesh: Mesh, order: number, geometry: Geometry, numBoneInfluencers: number, parts?: readonly Part[]) {
    const { morphTargetManager, _syncGeometryWithMorphTargetManager: sync } = mesh;
    // Babylon drops a manager whose targets have another count of vertices than the geometry.
    const keepManager =
      parts &&
      override(mesh, {
        _syncGeometryWithMorphTargetManager() {
          if (mesh.morphTargetManager?.vertexCount === mesh.getTotalVertices()) sync.call(mesh);
          else mesh._markSubMeshesAsAttributesDirty();
        },
      });
    super(mesh, order, { geometry, numBoneInfluencers, morphTargetManager }, parts);
    const lowest = (this.lowest = morphedLayerOf(mesh)!);
    const managerOver = (): MorphTargetManager | null => (lowest.aside ? mesh.morphTargetManager : null);
    const ownManager = (): MorphTargetManager | null => (this.aside ? this.aside.manager : mesh.morphTargetManager);
    Object.defineProperty(this.authored, "morphTargetManager", { get: lowest === this ? ownManager : managerOver });
    this.over = {
      get geometry() {
        return mesh.geometry;
      },
      get numBoneInfluencers() {
        return mesh.numBoneInfluencers;
      },
      get morphTargetManager() {
        return managerOver();
      },
    };
    // The serialiser writes the mesh's present geometry, so that gives the vertices from before any morphing.
    const { id, uniqueId } = geometry;
    geometry.serializeVerticeData = () => ({ ...lowest.authored.geometry.serializeVerticeData(), id, uniqueId });
    const refine = layersOf(mesh)
      .map((layer) => (layer as MorphedLayer).refine)
      .find(Boolean);
    this.paint = new PaintMorphs(lowest.authored.geometry, geometry, refine);
    this.undos = [keepManager ?? [], deformOnce(mesh, this), lowest === this ? this.hideFromCopies() : []].flat();
  }

  get isMorphed(): boolean {
    return !this.lowest.aside;
  }

  get isSkinned(): boolean {
    return false;
  }

  /** Gives the mesh targets that act on what this layer draws, or with null takes them away. */
  setMorphsOver(manager: MorphTargetManager | null): void {
    const { mesh } = this;
    const own = this.authored.morphTargetManager;
    this.aside = manager ? { manager: own } : undefined;
    mesh.morphTargetManager = manager ?? own;
  }

  override write(buffers: VertexBuffers): void {
    super.write(buffers);
    this.paint.update(this.lowest.authored.morphTargetManager);
  }

  override release(): void {
    if (this.aside && !this.mesh.isDisposed()) this.setMorphsOver(null);
    for (const undo of this.undos.splice(0).reverse()) undo();
    super.release();
  }

  /** A clone or a saved scene would morph the vertices again, so each gets what lies under the layer. */
  private hideFromCopies(): (() => void)[] {
    const { mesh, authored } = this;
    const { serialize } = mesh;
    const onCloned = mesh.onClonedObservable.add((clone) => {
      this.dressAsUnder(clone as Mesh, authored.morphTargetManager);
    });
    const restore = override(mesh, {
      serialize: (object) => {
        const saved = serialize.call(mesh, object);
        const parts = facesLayerFrom(mesh, this.order)?.subMeshes!.map(
          ({ materialIndex, verticesStart, verticesCount, indexStart, indexCount }) => ({
            materialIndex,
            verticesStart,
            verticesCount,
            indexStart,
            indexCount,
          }),
        );
        if (parts) saved.subMeshes = parts;
        if (mesh.skeleton) saved.numBoneInfluencers = authored.numBoneInfluencers;
        return saved;
      },
    });
    return [() => onCloned.remove(), restore];
  }
}

/** The lowest of a mesh's layers that applies its morph targets. */
export const morphedLayerOf = (mesh: Mesh): MorphedLayer | undefined =>
  layersOf(mesh).find((layer) => layer instanceof MorphedLayer);
