import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { TriangleAnchors } from "../../kernel/core.js";
import { undoCpuSkinning } from "./cpuSkinning.js";
import { drawsTriangles } from "./faces.js";
import { LatestResult } from "./latestResult.js";
import { MeshBinding } from "./meshBinding.js";
import type { MeshSource } from "./meshSource.js";
import { morphedLayerOf } from "./morphedLayer.js";
import { override } from "./overrides.js";
import { join, leave, type Stacked, STAGES } from "./stack.js";

/** A far garment is let go and taken up again as its wearer comes and goes. */
const anchorings = /* @__PURE__ */ new LatestResult<TriangleAnchors>();

const followers = new WeakMap<AbstractMesh, Follower>();

/** What to undo if a mesh turns out to be a LOD level: a clone has inherited Behaviors that a level does not need. */
export const whenMadeLevel = new WeakMap<AbstractMesh, () => void>();

/** Gives a LOD level back, for it to be cloth itself. */
export const stopFollowing = (level: AbstractMesh): void => followers.get(level)?.pause();

/** Makes a mesh's LOD levels follow its drawn vertices. Babylon draws a level in the mesh's own space. */
export class LodLevels {
  private readonly binding: MeshBinding;
  private readonly source: MeshSource;
  private readonly own: Follower[] = [];
  private readonly restore: () => void;

  constructor(binding: MeshBinding, source: MeshSource) {
    this.binding = binding;
    this.source = source;
    const { mesh } = binding;
    const { addLODLevel, removeLODLevel } = mesh;
    // Cloth that sleeps is not written.
    const thenUpdate = (result: Mesh): Mesh => (this.update(), result);
    this.restore = override(mesh, {
      addLODLevel: (distance, level) => {
        if (level) whenMadeLevel.get(level)?.();
        return thenUpdate(addLODLevel.call(mesh, distance, level));
      },
      removeLODLevel: (level) => thenUpdate(removeLODLevel.call(mesh, level)),
    });
  }

  /** Call when the mesh's buffers have changed. */
  update(): void {
    const {
      own,
      binding: { mesh, buffers },
    } = this;
    for (let i = own.length - 1; i >= 0; i--) {
      const { level } = own[i];
      if (level._masterMesh !== mesh || level.isDisposed() || level.geometry !== own[i].binding.geometry)
        own[i].pause();
      if (followers.get(level) !== own[i]) own.splice(i, 1);
    }
    const levels = mesh.getLODLevels();
    for (let i = 0; i < levels.length; i++) {
      const level = levels[i].mesh;
      if (level && !followers.has(level) && canFollow(level)) own.push(new Follower(level, this.source));
    }
    for (let i = 0; i < own.length; i++) {
      const { anchors, binding } = own[i];
      anchors.place(buffers.positions, binding.buffers);
      binding.buffers.bounds.set(buffers.bounds);
      binding.upload();
    }
  }

  dispose(): void {
    this.restore();
    for (const follower of this.own.splice(0)) follower.pause();
  }
}

/** A level with cloth or a live fit of its own is left to that. */
const canFollow = (level: Mesh): boolean =>
  level.getTotalVertices() > 0 && drawsTriangles(level) && !morphedLayerOf(level);

/** One level. A fit that is put on it pauses this, and the next update makes another. */
class Follower implements Stacked {
  readonly level: Mesh;
  readonly meshes: readonly Mesh[];
  readonly order = STAGES.last;
  readonly pending = undefined;
  readonly follows = [];
  readonly binding: MeshBinding;
  readonly anchors: TriangleAnchors;

  constructor(level: Mesh, { base, triangles, decoded }: MeshSource) {
    this.level = level;
    this.meshes = [level];
    undoCpuSkinning(level);
    const geometry = level.geometry!;
    const buffer = geometry.getVertexBuffer("position")!;
    this.binding = new MeshBinding(level, 0);
    this.anchors = anchorings.of(
      geometry,
      buffer.isUpdatable() ? undefined : [decoded, buffer],
      () => new TriangleAnchors(base, triangles, this.binding.buffers),
    );
    followers.set(level, this);
    join(this);
  }

  pause(): void {
    if (followers.get(this.level) !== this) return;
    followers.delete(this.level);
    leave(this);
    this.binding.release();
  }

  resume(): void {}
}
