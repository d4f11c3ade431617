import type { AssetContainer } from "@babylonjs/core/assetContainer.js";
import "@babylonjs/core/Culling/ray.js";
import { PointerEventTypes } from "@babylonjs/core/Events/pointerEvents.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Node } from "@babylonjs/core/node.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { ClothBehavior, ColliderBehavior, drapeBehaviorsOf } from "babylon-drape";
import type { Panel } from "../host/panel.js";
import type { Stage } from "../host/sample.js";
import type { Studio } from "../host/studio.js";
import { isInspecting } from "../host/toolbar.js";
import { loadFiles } from "./load.js";
import { pickPosed, posedPoints } from "./posed.js";

/** Looks at the model from its front, with the floor under it. The model keeps its size: cloth works in metres. */
function frame(studio: Studio, meshes: AbstractMesh[]): void {
  const low = new Vector3().setAll(Infinity), high = new Vector3().setAll(-Infinity);
  for (const point of meshes.flatMap(posedPoints)) {
    low.minimizeInPlace(point);
    high.maximizeInPlace(point);
  }
  const centre = Vector3.Center(low, high), size = 1.2 * Math.max(...high.subtract(low).asArray()) || 1;
  studio.frame(centre, size);
  studio.camera.alpha = 1.15;
  studio.floor.position.set(centre.x, Math.min(low.y, 0), centre.z);
  studio.floor.scaling.setAll(size / 2);
}

function offerClips(panel: Panel, containers: AssetContainer[]): void {
  const clips = containers.flatMap(({ animationGroups }) => animationGroups),
    skeletons = containers.flatMap((one) => one.skeletons);
  if (clips.length === 0) return;
  const play = (index: number): void => {
    for (const clip of clips) clip.stop();
    for (const skeleton of skeletons) skeleton.returnToRest(); // a clip need not key every bone
    clips[index].start(true);
  };
  const first = Math.max(clips.findIndex((clip) => /walk/i.test(clip.name)), 0);
  panel.list("Clip", clips.map((clip) => clip.name), first, play);
  play(first);
}

/** Babylon splits a glTF mesh with several materials into name_primitive0, 1, … under one node. They are one garment. */
export const garmentOf = (mesh: AbstractMesh): TransformNode =>
  (/_primitive\d+$/.test(mesh.name) && (mesh.parent as TransformNode)) || mesh;

async function toggle(panel: Panel, node: Node, Kind: typeof ClothBehavior | typeof ColliderBehavior, what: string): Promise<void> {
  const existing = node.behaviors.find((behavior) => behavior instanceof Kind);
  if (existing) {
    node.removeBehavior(existing);
    return panel.say(`“${node.name}” is no longer ${what}.`);
  }
  const behavior = new Kind();
  try {
    node.addBehavior(behavior, true);
    await behavior.whenReadyAsync();
    panel.say(`“${node.name}” is ${what}.`);
  } catch (error) {
    node.removeBehavior(behavior);
    panel.complain(`“${node.name}” cannot be ${what}.`, error);
  }
}

/** Puts the stage's files on it, where a click turns a mesh into cloth and back. `warn` hears of Behaviors that were refused. */
export async function showFiles(
  { scene, studio, panel, files, signal }: Stage, warn: (error: Error) => void,
): Promise<AssetContainer[]> {
  const containers = await loadFiles(files, scene, warn);
  if (signal.aborted) for (const container of containers) container.dispose();
  signal.throwIfAborted();
  for (const container of containers) container.addAllToScene();
  const meshes = containers.flatMap((container) => container.meshes).filter((mesh) => mesh.getTotalVertices() > 0);
  for (const mesh of meshes) mesh.alwaysSelectAsActiveMesh = true; // a clip may carry a skinned mesh out of its bounds
  studio.add(...meshes);
  frame(studio, meshes);
  addFloorCollider(studio, scene);
  offerClips(panel, containers);

  // Babylon sends no tap after a drag, so orbiting the camera changes no mesh.
  scene.onPointerObservable.add(({ event }) => {
    if (event.button !== 0 || isInspecting()) return;
    const shown = meshes.filter((mesh) => !mesh.isDisposed() && mesh.isEnabled() && mesh.isVisible);
    const picked = pickPosed(scene.createPickingRay(scene.pointerX, scene.pointerY, null, studio.camera), shown);
    if (!picked) return;
    if (event.shiftKey) void toggle(panel, garmentOf(picked), ColliderBehavior, "a collider");
    else void toggle(panel, garmentOf(picked), ClothBehavior, "cloth");
  }, PointerEventTypes.POINTERTAP | PointerEventTypes.POINTERDOUBLETAP); // a quick second click comes only as the latter
  return containers;
}

/** Cloth meets colliders in the order in which they were added. The floor goes first, as it did before a file was downloaded. */
function addFloorCollider({ floor }: Studio, scene: Scene): void {
  const others = drapeBehaviorsOf(scene).all.filter((behavior) => behavior instanceof ColliderBehavior && behavior.enabled);
  floor.addBehavior(new ColliderBehavior({ shape: "plane" }), true);
  for (const enabled of [false, true]) for (const other of others) other.enabled = enabled;
}
