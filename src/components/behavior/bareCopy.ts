// Babylon copies a mesh as its Behaviors have left it. This gives the copy what lies under them instead.
import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import type { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";
import { isCorrective } from "../mesh/correctiveTargets.js";
import { authoredUnder, dress, layerFrom } from "../mesh/meshLayer.js";
import { managerLike, targetsOf } from "../mesh/morphManagers.js";
import type { Counterparts } from "./counterparts.js";

/** `clips` are those of a copy that has morph targets of its own, as one from `instantiateModelsToScene` has. */
export function makeBare(
  original: Mesh,
  copy: Mesh,
  counterparts: Counterparts,
  clips: readonly AnimationGroup[] | undefined,
): void {
  const manager = authoredUnder(original, -Infinity).morphTargetManager;
  const targets = ownTargetsOf(original);
  const lowest = layerFrom(original, -Infinity);
  const before = copy.morphTargetManager;
  const replaced = targetsOf(before);
  if (lowest || targets.length < targetsOf(manager).length) {
    const morphTargetManager = hasShapesOf(before, targets) ? before : managerFor(copy, manager, targets, clips);
    if (lowest) lowest.dressAsUnder(copy, morphTargetManager);
    else dress(copy, { geometry: copy.geometry!, numBoneInfluencers: copy.numBoneInfluencers, morphTargetManager });
    if (clips && before !== morphTargetManager) before?.dispose();
  }
  const own = targetsOf(copy.morphTargetManager);
  pairMorphs(original, copy, counterparts);
  // Babylon has pointed a clip at the targets that it copied, or left it on the original's if it saw none.
  for (const animation of clips?.flatMap(({ targetedAnimations }) => targetedAnimations) ?? []) {
    animation.target =
      own[Math.max(targets.indexOf(animation.target), replaced.indexOf(animation.target))] ?? animation.target;
  }
}

export function pairMorphs(original: Mesh, copy: Mesh, counterparts: Counterparts): void {
  const own = targetsOf(copy.morphTargetManager);
  ownTargetsOf(original).forEach((target, i) => own[i] && counterparts.add(target, own[i]));
}

/** Those under any fit, less those of a clipping fix. */
function ownTargetsOf(mesh: Mesh): MorphTarget[] {
  return targetsOf(authoredUnder(mesh, -Infinity).morphTargetManager).filter((target) => !isCorrective(target));
}

/** A target's clone shares its arrays. */
function hasShapesOf(manager: MorphTargetManager | null, targets: MorphTarget[]): boolean {
  const own = targetsOf(manager);
  return own.length === targets.length && own.every((target, i) => target.getPositions() === targets[i].getPositions());
}

function managerFor(
  copy: Mesh,
  original: MorphTargetManager | null,
  targets: MorphTarget[],
  clips: readonly AnimationGroup[] | undefined,
): MorphTargetManager | null {
  if (targets.length === 0) return null;
  if (!clips && targets.length === original!.numTargets) return original; // as with any clone
  return managerLike(original!, copy, clips ? targets.map((target) => target.clone()) : targets);
}
