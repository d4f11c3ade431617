import type { Ray } from "@babylonjs/core/Culling/ray.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";

/** The mesh's vertices in world space, where they are drawn. */
export function posedPoints(mesh: AbstractMesh): Vector3[] {
  // Cloth holds vertices that are posed already, and turns GPU skinning off. Skinning those again would move them twice.
  const skinned = !!mesh.skeleton && mesh.numBoneInfluencers > 0;
  if (skinned) mesh.skeleton?.prepare(true);
  const positions = mesh.getPositionData(skinned, true) ?? [],
    world = mesh.computeWorldMatrix(true);
  return Array.from({ length: positions.length / 3 }, (_, i) =>
    Vector3.TransformCoordinates(Vector3.FromArray(positions, 3 * i), world),
  );
}

/** The nearest mesh that the ray hits as it is drawn. `scene.pick` would test a skinned mesh in its rest pose. */
export function pickPosed(ray: Ray, meshes: readonly AbstractMesh[]): AbstractMesh | undefined {
  let picked: AbstractMesh | undefined,
    nearest = Infinity;
  for (const mesh of meshes) {
    const points = posedPoints(mesh),
      indices = mesh.getIndices();
    const corners = indices?.length ? Array.from(indices, (index) => points[index]) : points;
    for (let i = 0; i + 2 < corners.length; i += 3) {
      const distance = ray.intersectsTriangle(corners[i], corners[i + 1], corners[i + 2])?.distance ?? Infinity;
      if (distance > 0 && distance < nearest) [picked, nearest] = [mesh, distance];
    }
  }
  return picked;
}
