import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { ListWatcher } from "./listWatcher.js";

const scenes = new WeakMap<Scene, MeshArrivals>();

/** When each of a scene's meshes came into it. One scan serves every figure, and Babylon's own event comes a task late. */
export class MeshArrivals {
  /** Counts the changes to the scene's meshes. */
  version = 0;
  /** For each of them, the version that it came in. */
  arrivals: number[] = [];
  private readonly watcher = new ListWatcher();
  private known = new WeakMap<AbstractMesh, number>();

  /** Up to date. */
  static of(scene: Scene): MeshArrivals {
    const record = scenes.get(scene) ?? scenes.set(scene, new MeshArrivals()).get(scene)!;
    if (record.watcher.hasChanged(scene.meshes)) record.scan(scene.meshes);
    return record;
  }

  private scan(meshes: AbstractMesh[]): void {
    this.version++;
    this.arrivals = meshes.map((mesh) => this.known.get(mesh) ?? this.version);
    this.known = new WeakMap(meshes.map((mesh, i) => [mesh, this.arrivals[i]]));
  }
}
