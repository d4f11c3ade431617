import type { BoundingInfo } from "@babylonjs/core/Culling/boundingInfo.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Geometry } from "@babylonjs/core/Meshes/geometry.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { SubMesh } from "@babylonjs/core/Meshes/subMesh.js";
import type { Observer } from "@babylonjs/core/Misc/observable.js";
import type { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";
import { DrapeError, type VertexBuffers } from "../../kernel/core.js";
import { undoCpuSkinning } from "./cpuSkinning.js";
import { fillModeOf, ownerOf, TRIANGLE_LIST } from "./faces.js";
import { override } from "./overrides.js";
import { copyGeometry, readBuffer } from "./vertexBuffers.js";

/** What gives a mesh its shape on the GPU. */
export interface Authored {
  readonly geometry: Geometry | null;
  readonly numBoneInfluencers: number;
  readonly morphTargetManager: MorphTargetManager | null;
}

/** A run of a geometry that one material draws. */
export type Part = Pick<SubMesh, "materialIndex" | "verticesStart" | "verticesCount" | "indexStart" | "indexCount">;

type Look = Authored & { readonly geometry: Geometry };

const layers = new WeakMap<AbstractMesh, MeshLayer[]>();
/** After a lost context, Babylon rebuilds an index buffer only if a mesh is using it. These lay under a layer at the time. */
const lostIndexBuffers = new WeakSet<Geometry>();

/** How many layers lie over each geometry, and what lets it be disposed again. */
const keepers = new WeakMap<Geometry, { count: number; restore(): void }>();

/** Babylon disposes a geometry with the last mesh that draws it, though a copy of that mesh may have it under a layer. */
function keep(geometry: Geometry, change: 1 | -1): void {
  const kept = keepers.get(geometry) ?? { count: 0, restore: override(geometry, { dispose() {} }) };
  keepers.set(geometry, kept);
  if ((kept.count += change) > 0) return;
  keepers.delete(geometry);
  kept.restore();
}

const NO_LAYERS: readonly MeshLayer[] = [];

/** From the lowest up. */
export const layersOf = (mesh: AbstractMesh): readonly MeshLayer[] => layers.get(ownerOf(mesh)) ?? NO_LAYERS;

/** The lowest of a mesh's layers whose order is at least `order`. */
export function layerFrom(mesh: AbstractMesh, order: number): MeshLayer | undefined {
  const stack = layersOf(mesh);
  for (let i = 0; i < stack.length; i++) if (stack[i].order >= order) return stack[i];
  return undefined;
}

/** The lowest such layer that has faces of its own. */
export const facesLayerFrom = (mesh: AbstractMesh, order: number): MeshLayer | undefined =>
  layersOf(mesh).find((layer) => layer.order >= order && layer.subMeshes);

/** What the layers under `order` have made of a mesh. */
export const authoredUnder = (mesh: AbstractMesh, order: number): Authored =>
  layerFrom(mesh, order)?.authored ?? layersOf(mesh).at(-1)?.over ?? ownerOf(mesh);

export const fillModeUnder = (mesh: AbstractMesh, order: number): number =>
  layerFrom(mesh, order)?.fillMode ?? fillModeOf(mesh);

/** Their indices count along a list of triangles, even where the mesh is a strip or a fan. */
export function partsUnder(mesh: AbstractMesh, order: number): readonly Part[] {
  const parts = facesLayerFrom(mesh, order)?.subMeshes ?? mesh.subMeshes;
  if (fillModeUnder(mesh, order) === TRIANGLE_LIST) return parts;
  return parts.map(({ materialIndex, verticesStart, verticesCount, indexStart, indexCount }) => ({
    materialIndex,
    verticesStart,
    verticesCount,
    indexStart: 3 * indexStart,
    indexCount: 3 * (indexCount - 2),
  }));
}

export const isInstanced = (mesh: AbstractMesh): boolean => mesh.isAnInstance || mesh.hasThinInstances;

export function checkNotInstanced(mesh: AbstractMesh, subject: string): void {
  if (!isInstanced(mesh)) return;
  throw new DrapeError(
    "INVALID_MESH",
    `${subject}: "${mesh.name}" is instanced, and instances share their vertices. Use a clone.`,
  );
}

/** A copy of a geometry that draws from the given buffers. */
export function geometryWith(mesh: Mesh, geometry: Geometry, buffers: VertexBuffers, updatable: boolean): Geometry {
  const copy = copyGeometry(geometry, `${geometry.id}-drape-${mesh.uniqueId}`);
  copy.setVerticesData("position", buffers.positions, updatable, 3);
  if (buffers.normals) copy.setVerticesData("normal", buffers.normals, updatable, 3);
  if (buffers.tangents) copy.setVerticesData("tangent", buffers.tangents, updatable, 4);
  return copy;
}

/** Copies of the buffers that change with a mesh's shape. */
export function buffersOf(geometry: Geometry, firstVertex: number): VertexBuffers {
  const copy = (kind: string, size: number): Float32Array | undefined => {
    const data = readBuffer(geometry, kind, size);
    return data && new Float32Array(data);
  };
  const [positions, normals, tangents] = [copy("position", 3)!, copy("normal", 3), copy("tangent", 4)];
  return { firstVertex, positions, normals, tangents, bounds: new Float32Array(8) };
}

/** Fits a mesh's bounds to its present pose and morphs. */
export function refreshBounds(mesh: AbstractMesh): void {
  mesh.refreshBoundingInfo({ applySkeleton: true, applyMorph: true, updatePositionsArray: false });
}

/** Changes geometry and morphs at one stroke: Babylon drops morph targets whose vertex count is not the geometry's. */
export function dress(mesh: Mesh, { geometry, numBoneInfluencers, morphTargetManager }: Look): void {
  undoCpuSkinning(mesh);
  mesh.geometry?.releaseForMesh(mesh);
  Object.assign(mesh, { numBoneInfluencers, morphTargetManager });
  geometry.applyToMesh(mesh);
  if (lostIndexBuffers.delete(geometry) && geometry.getIndexBuffer())
    geometry.setIndices(geometry.getIndices()!, null, false, true);
  mesh.resetDrawCache(); // the vertex formats may differ
}

/** A LOD level answers with the bounds of the mesh that it stands for. */
function ownBoundsOf(mesh: Mesh): BoundingInfo {
  const master = mesh._masterMesh;
  mesh._masterMesh = null;
  const bounds = mesh.getBoundingInfo();
  mesh._masterMesh = master;
  return bounds;
}

function divide(mesh: Mesh, parts: readonly Part[]): void {
  mesh.releaseSubMeshes();
  for (const part of parts) {
    new SubMesh(part.materialIndex, part.verticesStart, part.verticesCount, part.indexStart, part.indexCount, mesh);
  }
  mesh.synchronizeInstances();
}

/**
 * Draws a mesh with other geometry, which the layer then owns. What was there may be shared, interleaved, quantized or
 * not updatable; it is never touched, and comes back on release. Layers go on in rising order and come off in reverse.
 */
export class MeshLayer {
  readonly mesh: Mesh;
  readonly order: number;
  /** What lies under the layer. */
  readonly authored: Look;
  /** What it makes of the mesh, if that is not as the mesh says. */
  readonly over: Authored | undefined;
  /** Those that lie under it, if it has faces of its own. */
  readonly subMeshes: SubMesh[] | undefined;
  /** That of what lies under it. */
  readonly fillMode: number;
  /** Counts the uploads. */
  version = 0;
  readonly geometry: Geometry;
  private readonly drawingUnder: Pick<Mesh, "isUnIndexed" | "overrideRenderingFillMode">;
  private readonly boundsUnder: BoundingInfo;
  private readonly bounds: BoundingInfo;
  private readonly onContextRestored: Pick<Observer<unknown>, "remove">;
  private readonly min = new Vector3();
  private readonly max = new Vector3();

  /** Give `parts` if the faces are not those of the mesh. */
  constructor(mesh: Mesh, order: number, look: Look, parts?: readonly Part[]) {
    const { numBoneInfluencers, morphTargetManager } = (this.mesh = mesh);
    this.order = order;
    this.authored = { geometry: mesh.geometry!, numBoneInfluencers, morphTargetManager };
    this.geometry = look.geometry;
    keep(this.authored.geometry, 1);
    this.boundsUnder = ownBoundsOf(mesh);
    this.fillMode = fillModeOf(mesh);
    this.drawingUnder = { isUnIndexed: mesh.isUnIndexed, overrideRenderingFillMode: mesh.overrideRenderingFillMode };
    if (parts) {
      this.subMeshes = mesh.subMeshes;
      mesh.subMeshes = [];
      mesh.isUnIndexed = false;
      if (this.fillMode !== TRIANGLE_LIST) mesh.overrideRenderingFillMode = TRIANGLE_LIST;
    }
    dress(mesh, look);
    if (parts) divide(mesh, parts);
    this.bounds = ownBoundsOf(mesh);
    this.onContextRestored = mesh
      .getEngine()
      .onContextRestoredObservable.add(() => lostIndexBuffers.add(this.authored.geometry));
    layers.set(mesh, [...(layers.get(mesh) ?? []), this]);
  }

  /** Brings the geometry up to date, for a layer that no Behavior writes in each frame. */
  refresh?(): void;

  /** Whether the geometry has as many vertices as `buffers` still. */
  fits({ positions }: VertexBuffers): boolean {
    return 3 * this.geometry.getTotalVertices() === positions.length;
  }

  /** For a layer whose geometry is updatable. */
  write({ positions, normals, tangents, bounds }: VertexBuffers): void {
    this.geometry.updateVerticesData("position", positions);
    if (normals) this.geometry.updateVerticesData("normal", normals);
    if (tangents) this.geometry.updateVerticesData("tangent", tangents);
    this.mesh._internalAbstractMeshDataInfo._positions = null; // what picking has kept of an earlier shape
    this.setBounds(bounds);
    this.version++;
  }

  /** For culling, shadows and picking. `bounds` is laid out as in {@link VertexBuffers}. */
  setBounds(bounds: Float32Array): void {
    const { mesh, min, max } = this;
    min.set(bounds[0], bounds[1], bounds[2]);
    max.set(bounds[4], bounds[5], bounds[6]);
    if (mesh.geometry !== this.geometry) return this.bounds.reConstruct(min, max, mesh.getWorldMatrix());
    this.bound(mesh);
    for (let i = 0; i < mesh.instances.length; i++) this.bound(mesh.instances[i]);
  }

  /** Gives a copy of the mesh what lies under the layer, but for the morph targets. */
  dressAsUnder(copy: Mesh, morphTargetManager: MorphTargetManager | null): void {
    dress(copy, { ...this.authored, morphTargetManager });
    const faces = facesLayerFrom(this.mesh, this.order);
    if (faces) divide(Object.assign(copy, faces.drawingUnder), faces.subMeshes!);
    refreshBounds(copy);
  }

  release(): void {
    const { mesh, authored, geometry, subMeshes } = this;
    // A layer that left the mesh its manager leaves it whichever it has now.
    const { morphTargetManager } = this.over ? mesh : authored;
    this.onContextRestored.remove();
    keep(authored.geometry, -1);
    layers.set(
      mesh,
      layers.get(mesh)!.filter((layer) => layer !== this),
    );
    // A mesh that is being disposed has let go of its geometry already, and one given new geometry keeps that.
    if (mesh.geometry === geometry && !authored.geometry.isDisposed()) {
      if (subMeshes) {
        mesh.releaseSubMeshes();
        mesh.subMeshes = subMeshes;
        Object.assign(mesh, this.drawingUnder);
      }
      dress(mesh, { ...authored, morphTargetManager });
      mesh.setBoundingInfo(this.boundsUnder);
      mesh.computeWorldMatrix(true);
      for (const subMesh of mesh.subMeshes) subMesh.refreshBoundingInfo().updateBoundingInfo(mesh.getWorldMatrix());
    } else if (!mesh.isDisposed()) {
      Object.assign(mesh, { numBoneInfluencers: authored.numBoneInfluencers, morphTargetManager });
    }
    for (const unused of [geometry, authored.geometry])
      if (unused.meshes.length === 0 && !unused.isDisposed()) unused.dispose();
  }

  private bound(mesh: AbstractMesh): void {
    const world = mesh.getWorldMatrix();
    mesh.getBoundingInfo().reConstruct(this.min, this.max, world);
    for (let i = 0; i < mesh.subMeshes.length; i++) {
      if (!mesh.subMeshes[i].IsGlobal) mesh.subMeshes[i].getBoundingInfo().reConstruct(this.min, this.max, world);
    }
  }
}
