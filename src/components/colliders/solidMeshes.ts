import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Scene } from "@babylonjs/core/scene.js";
import type { ScenePart } from "../scene/drapeScene.js";

/** The meshes that a scene marks with `checkCollisions`. That has no observable, so they are listed once a frame. */
export class SolidMeshes implements ScenePart {
  private readonly list: AbstractMesh[] = [];
  private isCurrent = false;

  of({ meshes }: Scene): readonly AbstractMesh[] {
    const { list } = this;
    if (this.isCurrent) return list;
    this.isCurrent = true;
    let count = 0;
    for (let i = 0; i < meshes.length; i++) {
      const mesh = meshes[i];
      if (!mesh.checkCollisions) continue;
      // Until it is first drawn, a mesh's bounds are not where it has been put.
      if (list[count] !== mesh) (list[count] = mesh).computeWorldMatrix(true);
      count++;
    }
    if (list.length > count) list.length = count;
    return list;
  }

  endFrame(): void {
    this.isCurrent = false;
  }
}
