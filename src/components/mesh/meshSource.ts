import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { checkPositions } from "../../kernel/core.js";
import { type Affine, compose, identity, invert } from "../scene/affine.js";
import { isCorrective, isDriven } from "./correctiveTargets.js";
import { worldOf } from "../scene/world.js";
import { type Carrier, carrierOf, restPoseOf } from "./bones.js";
import { isSkinnedOnCpu, undoCpuSkinning } from "./cpuSkinning.js";
import { type DecodedMesh, decodeMesh } from "./decodedMesh.js";
import { DRAWN } from "./meshBinding.js";
import { type Authored, authoredUnder, layersOf } from "./meshLayer.js";
import { readBuffer } from "./vertexBuffers.js";

/** One mesh's vertices as they were authored, and what moves them: morph targets, then bones, then its world matrix. */
export class MeshSource {
  readonly mesh: AbstractMesh;
  /** Set if the mesh is skinned. */
  readonly skeleton: Skeleton | undefined;
  /** Set if it is not skinned, but hangs from a bone. */
  readonly carrier: Carrier | undefined;
  /** By joint index. One more joint follows the bones: it stands still in the mesh's own space. */
  readonly bones: (Bone | undefined)[] = [];
  /** As it was read. */
  readonly decoded: DecodedMesh;
  readonly triangles: Uint32Array;
  /** In the mesh's own space, with the morph targets applied. */
  readonly positions: Float32Array;
  /** The same without them. */
  readonly base: Float32Array;
  private readonly under: number;
  private seenGeometry: Authored["geometry"];
  private seenMorphs: Authored["morphTargetManager"] = null;
  private readonly seenTargets: (ArrayLike<number> | null)[] = [];
  private readonly skinning: DecodedMesh["skinning"];
  readonly morphWeights: number[] = [];

  /** It reads what the mesh's layers under the order `under` have made of it. */
  constructor(mesh: AbstractMesh, subject: string, maxVertices: number, under = DRAWN) {
    this.mesh = mesh;
    this.under = under;
    undoCpuSkinning(mesh);
    this.seenGeometry = this.authored.geometry;
    const about = `${subject}, mesh "${mesh.name}"`;
    const { positions, triangles, skinning } = (this.decoded = decodeMesh(mesh, under, about, maxVertices));
    this.base = positions.slice();
    this.triangles = triangles;
    this.skinning = skinning;
    this.positions = this.base.slice();
    this.refreshMorphs();
    if (this.isMorphed)
      checkPositions(this.positions, this.vertexCount, `${about} with its morph targets`, "positions");

    this.skeleton = this.skinning.length > 0 ? mesh.skeleton! : undefined;
    this.carrier = this.skeleton ? undefined : carrierOf(mesh);
    this.bones = Array.from({ length: this.skeleton?.bones.length ?? 0 });
    for (const bone of this.skeleton?.bones ?? []) if (bone.getIndex() >= 0) this.bones[bone.getIndex()] = bone;
  }

  get authored(): Authored {
    return authoredUnder(this.mesh, this.under);
  }

  get isMorphed(): boolean {
    return this.morphWeights.some(Boolean);
  }

  get vertexCount(): number {
    return this.base.length / 3;
  }

  get jointCount(): number {
    return this.bones.length + 1;
  }

  attribute(kind: "normal" | "tangent"): ArrayLike<number> | undefined {
    undoCpuSkinning(this.mesh);
    const { geometry } = this.authored; // none once the mesh is disposed, which work in slices may meet
    return geometry ? readBuffer(geometry, kind, kind === "normal" ? 3 : 4) : undefined;
  }

  /** Calls `use` for each joint that moves a vertex. The weights add up to 1, whatever the file's do. */
  forEachInfluence(vertex: number, use: (joint: number, weight: number) => void): void {
    const { skinning } = this;
    let total = 0;
    for (let set = 0; set < skinning.length; set++) {
      const { weights } = skinning[set];
      for (let i = 4 * vertex; i < 4 * vertex + 4; i++) if (weights[i] > 0) total += weights[i];
    }
    if (total === 0) use(this.bones.length, 1);
    for (let set = 0; set < skinning.length; set++) {
      const { joints, weights } = skinning[set];
      for (let i = 4 * vertex; i < 4 * vertex + 4; i++) if (weights[i] > 0) use(joints[i], weights[i] / total);
    }
  }

  /** The most joints that move one vertex. */
  get maxInfluences(): number {
    return Math.max(1, 4 * this.skinning.length);
  }

  /** Takes the mesh's own space to the world, in metres, with its wearer standing in the bind pose. */
  bindMatrix(): Affine {
    const { mesh, skeleton, carrier } = this;
    (skeleton ?? carrier?.skeleton)?.prepare(true);
    const world = worldOf(mesh);
    if (skeleton) return compose(restPoseOf(skeleton, mesh), world);
    if (!carrier) return world;
    // Undo the bone's present pose, as seen through a mesh that it skins.
    const skinnedWorld = worldOf(carrier.skinned);
    const posed = compose(
      carrier.skeleton.getTransformMatrices(carrier.skinned),
      skinnedWorld,
      identity(),
      16 * carrier.bone.getIndex(),
    );
    return compose(compose(world, invert(posed)), compose(restPoseOf(carrier.skeleton, carrier.skinned), skinnedWorld));
  }

  /** Brings `positions` up to date with the morph targets' influences. True if they changed. */
  refreshMorphs(): boolean {
    const { base, positions, morphWeights } = this;
    const manager = this.authored.morphTargetManager;
    const count = manager?.numTargets ?? 0;
    let changed = count < morphWeights.length || manager !== this.seenMorphs;
    this.seenMorphs = manager;
    for (let i = 0; i < count; i++) {
      const target = manager!.getTarget(i);
      // A clipping fix lies over every fit, so a fit must not take it for the mesh's shape.
      const weight =
        Number.isFinite(target.influence) && !(this.under === DRAWN ? isDriven : isCorrective)(target)
          ? target.influence
          : 0;
      changed ||= weight !== (morphWeights[i] ?? 0) || (weight !== 0 && target.getPositions() !== this.seenTargets[i]);
      this.seenTargets[i] = target.getPositions();
      morphWeights[i] = weight;
    }
    morphWeights.length = count;
    if (changed) this.applyMorphs(base, positions);
    return changed;
  }

  /** Follows writes to an updatable mesh, and fits that come and go. True if there were any. */
  refreshVertices(): boolean {
    const layers = layersOf(this.mesh);
    for (let i = 0; i < layers.length; i++) if (layers[i].order < this.under) layers[i].refresh?.();
    const geometry = this.authored.geometry;
    const mayDiffer = geometry !== this.seenGeometry || geometry?.isVertexBufferUpdatable("position");
    const mesh = this.mesh as Mesh;
    const isOverwritten = isSkinnedOnCpu(mesh) && geometry === mesh.geometry;
    const data = !mayDiffer
      ? null
      : isOverwritten
        ? mesh.setPositionsForCPUSkinning()
        : geometry?.getVerticesData("position");
    this.seenGeometry = geometry;
    const { base } = this;
    if (data?.length !== base.length) return false;
    let changed = false;
    for (let i = 0; i < base.length; i++) {
      const value = Math.fround(data[i]);
      if (value === base[i] || !Number.isFinite(value)) continue;
      base[i] = value;
      changed = true;
    }
    if (changed) this.applyMorphs(base, this.positions);
    return changed;
  }

  private applyMorphs(base: Float32Array, positions: Float32Array): void {
    const manager = this.authored.morphTargetManager;
    positions.set(base);
    for (let i = 0; i < this.morphWeights.length; i++) {
      const weight = this.morphWeights[i];
      const target = weight === 0 ? null : manager!.getTarget(i).getPositions();
      if (target?.length === base.length)
        for (let k = 0; k < base.length; k++) positions[k] += weight * (target[k] - base[k]);
    }
  }
}
