// The Clip list. A recording of cloth is a clip too: it plays with that cloth off, and any other clip with it on.
import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { type AnyDrapeBehavior, ClothBehavior, drapeBehaviorsOf } from "babylon-drape";
import type { Panel } from "../host/panel.js";

/** A recording's shapes are named after it, and numbered. */
const shapesOf = ({ name, targetedAnimations }: AnimationGroup): MorphTarget[] =>
  targetedAnimations
    .map(({ target }) => target)
    .filter(
      (target) =>
        target instanceof MorphTarget && / \d+$/.test(target.name) && target.name.replace(/ \d+$/, "") === name,
    );

/** Those that a clip is a recording of. */
function clothsOf(clip: AnimationGroup, scene: Scene): AnyDrapeBehavior[] {
  const shapes = shapesOf(clip);
  const has = (mesh: AbstractMesh, isSimulated: boolean): boolean => {
    const manager = mesh.morphTargetManager;
    // Cloth may draw with no morph targets, so a mesh under it is known by its size.
    if (!manager) return isSimulated && shapes.some((shape) => shape.vertexCount === mesh.getTotalVertices());
    return shapes.some((shape) => manager.getTargetByName(shape.name) === shape);
  };
  return drapeBehaviorsOf(scene).all.filter((cloth) => {
    const node = cloth.attachedNode as AbstractMesh;
    const meshes = node.geometry ? [node] : node.getChildMeshes();
    return cloth instanceof ClothBehavior && shapes.length > 0 && meshes.some((mesh) => has(mesh, cloth.enabled));
  });
}

function play(clip: AnimationGroup | undefined, scene: Scene): void {
  const clips = scene.animationGroups;
  const recorded = new Set(clips.flatMap((one) => clothsOf(one, scene)));
  for (const cloth of recorded) cloth.enabled = false;
  for (const other of clips) other.stop();
  for (const shape of clips.flatMap(shapesOf)) shape.influence = 0;
  for (const skeleton of scene.skeletons) skeleton.returnToRest(); // a clip need not key every bone
  const replaced = clip ? clothsOf(clip, scene) : [];
  for (const cloth of recorded) cloth.enabled = !replaced.includes(cloth);
  clip?.start(true);
}

/** Plays the recording that the file was left with, or else a walk. The list follows the scene's clips from then on. */
export function offerClips(panel: Panel, scene: Scene): void {
  const clips = (): AnimationGroup[] => scene.animationGroups;
  const usual = (): AnimationGroup | undefined => {
    const plain = clips().filter((clip) => shapesOf(clip).length === 0);
    return plain.find(({ name }) => /walk/i.test(name)) ?? plain[0];
  };
  let listed: AnimationGroup[] = [],
    isSwitching = false;
  const choose = (clip: AnimationGroup | undefined): void => {
    isSwitching = true;
    try {
      play(clip, scene);
    } finally {
      isSwitching = false;
    }
    refresh();
  };
  const setList = panel.list("Clip", (index) => choose(listed[index]));
  const watched = new WeakSet<object>();
  const refresh = (): void => {
    listed = [...clips()];
    setList(
      listed.map(({ name }) => name),
      listed.findIndex(({ isStarted }) => isStarted),
    );
    for (const clip of listed.filter((one) => !watched.has(one))) {
      watched.add(clip);
      clip.onAnimationGroupPlayObservable.add(refresh);
    }
  };
  scene.onNewAnimationGroupAddedObservable.add(refresh);
  scene.onAnimationGroupRemovedObservable.add(refresh);

  // Cloth that is switched on again must not hang from a recorded shape.
  for (const cloth of drapeBehaviorsOf(scene).all) {
    cloth.onChangedObservable.add((option) => {
      if (option !== "enabled" || !cloth.enabled || isSwitching) return;
      if (clips().some((clip) => clip.isStarted && clothsOf(clip, scene).includes(cloth))) choose(usual());
    });
  }
  choose(clips().find((clip) => clothsOf(clip, scene).some(({ enabled }) => !enabled)) ?? usual());
}
