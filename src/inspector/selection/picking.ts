import "@babylonjs/core/Culling/ray.js";
import type { Ray } from "@babylonjs/core/Culling/ray.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { DrawnSurface } from "../../components/overlays/drawnSurface.js";
import { MeshBVH } from "../../kernel/core.js";

export const rayThrough = (scene: Scene, x: number, y: number): Ray =>
  scene.createPickingRay(x, y, null, scene.cameraToUseForPointers ?? scene.activeCamera);

/** The nearest mesh that a ray meets, as it is drawn. `scene.pick` would test a skinned mesh in its rest pose. */
export function pickDrawn(scene: Scene, ray: Ray): AbstractMesh | undefined {
  const isShown = (mesh: AbstractMesh): boolean => mesh.isPickable && mesh.isVisible && mesh.isEnabled();
  const isSkinned = (mesh: AbstractMesh): boolean => mesh.skeleton !== null && mesh.numBoneInfluencers > 0;
  const still = scene.pickWithRay(ray, (mesh) => isShown(mesh) && !isSkinned(mesh));
  let [picked, nearest] = still?.pickedMesh
    ? [still.pickedMesh as AbstractMesh | undefined, still.distance]
    : [undefined, Infinity];
  for (const mesh of scene.meshes.filter((one) => isShown(one) && isSkinned(one))) {
    const drawn = DrawnSurface.tryOf([mesh]);
    if (drawn?.update()) {
      const tree = new MeshBVH({ positions: drawn.positions, indices: drawn.surface.triangles });
      const [distance] = tree.raycasts(
        Float32Array.from(ray.origin.asArray()),
        Float32Array.from(ray.direction.asArray()),
      ).distances;
      tree.dispose();
      if (distance < nearest) [picked, nearest] = [mesh, distance];
    }
    drawn?.dispose();
  }
  return picked;
}
