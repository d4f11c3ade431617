import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Scene } from "@babylonjs/core/scene.js";
import type { ScenePart } from "../scene/drapeScene.js";
import { ListWatcher } from "../scene/listWatcher.js";

/** A frame looks at this many meshes, or at this share of them if that is more. */
const LEAST_LOOKED_AT = 64;
const SHARE_LOOKED_AT = 1 / 8;

/** The meshes that a scene marks with `checkCollisions`. That has no observable, so they are looked at in turn. */
export class SolidMeshes implements ScenePart {
  private readonly list: AbstractMesh[] = [];
  /** For each of the scene's meshes as they were last listed: itself if it was marked. */
  private readonly marked: (AbstractMesh | false)[] = [];
  private readonly watcher = new ListWatcher();
  private next = 0;
  private seen: "none" | "some" | "all" = "none";

  /** `needsAll` is for cloth that is about to be placed, and so cannot wait a few frames for a new mark. */
  of({ meshes }: Scene, needsAll: boolean): readonly AbstractMesh[] {
    if (this.seen === "all" || (this.seen === "some" && !needsAll)) return this.list;
    const isStale = this.watcher.hasChanged(meshes) || needsAll || this.findsNewMark(meshes);
    if (isStale) this.relist(meshes);
    this.seen = isStale ? "all" : "some";
    return this.list;
  }

  endFrame(): void {
    this.seen = "none";
  }

  private findsNewMark(meshes: AbstractMesh[]): boolean {
    const count = Math.min(meshes.length, Math.max(LEAST_LOOKED_AT, SHARE_LOOKED_AT * meshes.length));
    for (let i = 0; i < count; i++) {
      const mesh = meshes[(this.next = (this.next + 1) % meshes.length)];
      if ((mesh.checkCollisions && mesh) !== this.marked[this.next]) return true;
    }
    return false;
  }

  private relist(meshes: AbstractMesh[]): void {
    const { list } = this;
    let count = 0;
    for (let i = 0; i < meshes.length; i++) {
      const mesh = meshes[i];
      if (!(this.marked[i] = mesh.checkCollisions && mesh)) continue;
      // Until it is first drawn, a mesh's bounds are not where it has been put.
      if (list[count] !== mesh) (list[count] = mesh).computeWorldMatrix(true);
      count++;
    }
    if (list.length > count) list.length = count;
  }
}
