import type { BoundingInfo } from "@babylonjs/core/Culling/boundingInfo.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Geometry } from "@babylonjs/core/Meshes/geometry.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";
import { DrapeError, type VertexBuffers } from "../../kernel/core.js";
import { ownerOf } from "./findMeshes.js";

/** What gives a mesh its shape on the GPU. */
export interface Authored {
  readonly geometry: Geometry | null;
  readonly numBoneInfluencers: number;
  readonly morphTargetManager: MorphTargetManager | null;
}

const bindings = new WeakMap<AbstractMesh, MeshBinding>();

/** The mesh's own geometry, skinning and morphs, whether or not a Behavior is drawing it just now. */
export function authoredOf(mesh: AbstractMesh): Authored {
  const owner = ownerOf(mesh);
  return bindings.get(owner)?.authored ?? owner;
}

/** Gives a mesh other morph targets, which a Behavior that is drawing it takes up too. */
export function setAuthoredMorphs(mesh: Mesh, morphTargetManager: MorphTargetManager | null): void {
  Object.assign(bindings.get(mesh)?.authored ?? mesh, { morphTargetManager });
}

/**
 * Draws a mesh from buffers that are written each frame. The mesh gets a copy of its geometry for that. The original
 * may be shared, interleaved, quantized or not updatable; it is never touched, and comes back on release.
 */
export class MeshBinding {
  readonly mesh: Mesh;
  readonly authored: Authored & { readonly geometry: Geometry };
  readonly buffers: VertexBuffers;
  private readonly boundingInfo: BoundingInfo;
  private readonly copy: Geometry;
  private readonly min = new Vector3();
  private readonly max = new Vector3();

  static check(mesh: AbstractMesh, subject: string): void {
    if (mesh.isAnInstance || mesh.hasThinInstances) {
      throw new DrapeError("INVALID_MESH", `${subject}: "${mesh.name}" is instanced, and instances share their vertices. Use a clone.`);
    }
    if (bindings.has(mesh)) throw new DrapeError("INVALID_STATE", `${subject}: "${mesh.name}" is cloth already. Remove that Behavior first.`);
  }

  constructor(mesh: Mesh, firstVertex: number) {
    const { numBoneInfluencers, morphTargetManager } = (this.mesh = mesh);
    const geometry = mesh.geometry!;
    this.authored = { geometry, numBoneInfluencers, morphTargetManager };
    this.boundingInfo = mesh.getBoundingInfo();
    this.copy = geometry.copy(`${geometry.id}-drape-${mesh.uniqueId}`);
    const updatable = (kind: string, size: number): Float32Array | undefined => {
      const data = geometry.getVerticesData(kind);
      if (!data || geometry.getVertexBuffer(kind)!.getSize() !== size) return undefined;
      const buffer = Float32Array.from(data);
      this.copy.setVerticesData(kind, buffer, true, size);
      return buffer;
    };
    const positions = updatable("position", 3)!;
    this.buffers = { firstVertex, positions, normals: updatable("normal", 3), tangents: updatable("tangent", 4), bounds: new Float32Array(8) };
    this.useGeometry(this.copy);
    mesh.numBoneInfluencers = 0;
    mesh.morphTargetManager = null;
    bindings.set(mesh, this);
  }

  /** Uploads `buffers`, and fits the bounds to them for culling, shadows and picking. */
  upload(): void {
    const { mesh, min, max } = this;
    const { positions, normals, tangents, bounds } = this.buffers;
    this.copy.updateVerticesData("position", positions);
    if (normals) this.copy.updateVerticesData("normal", normals);
    if (tangents) this.copy.updateVerticesData("tangent", tangents);
    min.set(bounds[0], bounds[1], bounds[2]);
    max.set(bounds[4], bounds[5], bounds[6]);
    this.setBounds(mesh);
    for (let i = 0; i < mesh.instances.length; i++) this.setBounds(mesh.instances[i]);
  }

  release(): void {
    const { mesh, copy, authored: { geometry, numBoneInfluencers, morphTargetManager } } = this;
    bindings.delete(mesh);
    // A mesh that is being disposed has let go of its geometry already, and one given new geometry keeps that.
    if (mesh.geometry === copy && !geometry.isDisposed()) {
      this.useGeometry(geometry);
      mesh.setBoundingInfo(this.boundingInfo);
      mesh.computeWorldMatrix(true);
      for (const subMesh of mesh.subMeshes) subMesh.refreshBoundingInfo().updateBoundingInfo(mesh.getWorldMatrix());
    }
    if (!mesh.isDisposed()) Object.assign(mesh, { numBoneInfluencers, morphTargetManager });
    for (const unused of [copy, geometry]) if (unused.meshes.length === 0 && !unused.isDisposed()) unused.dispose();
  }

  private useGeometry(geometry: Geometry): void {
    geometry.applyToMesh(this.mesh);
    this.mesh.resetDrawCache(); // the vertex formats may differ
  }

  private setBounds(mesh: AbstractMesh): void {
    const world = mesh.getWorldMatrix();
    mesh.getBoundingInfo().reConstruct(this.min, this.max, world);
    for (let i = 0; i < mesh.subMeshes.length; i++) {
      if (!mesh.subMeshes[i].IsGlobal) mesh.subMeshes[i].getBoundingInfo().reConstruct(this.min, this.max, world);
    }
  }
}
