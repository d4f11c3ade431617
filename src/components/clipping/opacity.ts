import type { Material } from "@babylonjs/core/Materials/material.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";

function someMaterial({ material }: AbstractMesh, test: (material: Material) => boolean): boolean {
  const parts = (material as { subMaterials?: (Material | null)[] } | null)?.subMaterials;
  return parts ? parts.some((part) => part !== null && test(part)) : material !== null && test(material);
}

const isSheer = (material: Material): boolean =>
  material.alpha < 1 ||
  material.wireframe ||
  Boolean((material as { subSurface?: { isRefractionEnabled: boolean } }).subSurface?.isRefractionEnabled);

/** Whether what lies under a garment shows all over it. One that is faded right out counts as taken off instead. */
export const isSeeThrough = (mesh: AbstractMesh): boolean =>
  (mesh.visibility > 0 && mesh.visibility < 1) || someMaterial(mesh, isSheer);

/** Whether nothing can show through a garment anywhere. A texture's alpha may cut lace or a ragged hem in it. */
export const isOpaque = (mesh: AbstractMesh): boolean =>
  !isSeeThrough(mesh) &&
  !someMaterial(mesh, (material) => material.needAlphaBlendingForMesh(mesh) || material.needAlphaTestingForMesh(mesh));
