import type { AssetContainer } from "@babylonjs/core/assetContainer.js";
import "@babylonjs/core/Culling/ray.js";
import { PointerEventTypes } from "@babylonjs/core/Events/pointerEvents.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Node } from "@babylonjs/core/node.js";
import { ClothBehavior, ColliderBehavior } from "babylon-drape";
import type { Panel } from "../host/panel.js";
import type { Stage } from "../host/sample.js";
import type { Studio } from "../host/studio.js";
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
  studio.floor.addBehavior(new ColliderBehavior({ shape: "plane" }));
}

function offerClips(panel: Panel, { animationGroups: clips, skeletons }: AssetContainer): void {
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
const garmentOf = (mesh: AbstractMesh): Node => (/_primitive\d+$/.test(mesh.name) && mesh.parent) || mesh;

async function toggleCloth(panel: Panel, garment: Node): Promise<void> {
  const existing = garment.behaviors.find((behavior) => behavior instanceof ClothBehavior);
  if (existing) {
    garment.removeBehavior(existing);
    return panel.say(`“${garment.name}” is no longer cloth.`);
  }
  const cloth = new ClothBehavior();
  try {
    garment.addBehavior(cloth, true);
    await cloth.whenReadyAsync();
    panel.say(`“${garment.name}” is cloth. Click it again to turn it back.`);
  } catch (error) {
    garment.removeBehavior(cloth);
    panel.complain(`“${garment.name}” cannot be cloth.`, error);
  }
}

/** Puts a loaded model on the stage, where a click turns a mesh into cloth and back. */
export function showModel({ scene, studio, panel }: Stage, container: AssetContainer): void {
  container.addAllToScene();
  const meshes = container.meshes.filter((mesh) => mesh.getTotalVertices() > 0);
  for (const mesh of meshes) mesh.alwaysSelectAsActiveMesh = true; // a clip may carry a skinned mesh out of its bounds
  studio.add(...meshes);
  frame(studio, meshes);
  offerClips(panel, container);

  // Babylon sends no tap after a drag, so orbiting the camera changes no mesh.
  scene.onPointerObservable.add(({ event }) => {
    const picked = pickPosed(scene.createPickingRay(scene.pointerX, scene.pointerY, null, studio.camera), meshes);
    if (picked && event.button === 0) void toggleCloth(panel, garmentOf(picked));
  }, PointerEventTypes.POINTERTAP | PointerEventTypes.POINTERDOUBLETAP); // a quick second click comes only as the latter
}
