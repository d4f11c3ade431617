// These import no class of Babylon's, so a page with cloth and no morph targets does not load them.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import type { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";

export const targetsOf = (manager: MorphTargetManager | null): MorphTarget[] =>
  Array.from({ length: manager?.numTargets ?? 0 }, (_, i) => manager!.getTarget(i));

/** A manager with another's settings, and the given targets. */
export function managerLike(
  original: MorphTargetManager,
  mesh: AbstractMesh,
  targets: MorphTarget[],
): MorphTargetManager {
  const manager = new (original.constructor as typeof MorphTargetManager)(mesh.getScene());
  manager.areUpdatesFrozen = true;
  for (const setting of SETTINGS) Object.assign(manager, { [setting]: original[setting] });
  for (const target of targets) manager.addTarget(target);
  manager.areUpdatesFrozen = false;
  return manager;
}

const SETTINGS = [
  "numMaxInfluencers",
  "optimizeInfluencers",
  "useTextureToStoreTargets",
  "enablePositionMorphing",
  "enableNormalMorphing",
  "enableTangentMorphing",
  "enableUVMorphing",
  "enableUV2Morphing",
  "enableColorMorphing",
  "metadata",
] as const;
