import "@babylonjs/core/Culling/ray.js";
import { PointerEventTypes } from "@babylonjs/core/Events/pointerEvents.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Node } from "@babylonjs/core/node.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { ClothBehavior, ColliderBehavior, drapeBehaviorsOf, humanoidOf } from "babylon-drape";
import type { Panel } from "../host/panel.js";
import type { Stage } from "../host/sample.js";
import type { Studio } from "../host/studio.js";
import { isInspecting } from "../host/toolbar.js";
import { offerClips } from "./clipList.js";
import type { Model } from "./load.js";
import { pickPosed, posedPoints } from "./posed.js";

/** How far a figure is turned from +Z, which glTF calls its front. VRM 0.x faces -Z. */
function headingOf(meshes: AbstractMesh[]): number {
  for (const mesh of meshes) {
    const { leftUpperLeg: left, rightUpperLeg: right } = (mesh.skeleton && humanoidOf(mesh.skeleton)) ?? {};
    if (!left || !right) continue;
    const across = right.getAbsolutePosition(mesh).subtract(left.getAbsolutePosition(mesh));
    return Math.atan2(across.z, across.x);
  }
  return 0;
}

/** Looks at the model from its front, with the floor under it. The model keeps its size: cloth works in metres. */
function frame(studio: Studio, meshes: AbstractMesh[]): void {
  const low = new Vector3().setAll(Infinity),
    high = new Vector3().setAll(-Infinity);
  for (const point of meshes.flatMap(posedPoints)) {
    low.minimizeInPlace(point);
    high.maximizeInPlace(point);
  }
  const centre = Vector3.Center(low, high),
    size = 1.2 * Math.max(...high.subtract(low).asArray()) || 1;
  studio.frame(centre, size);
  studio.camera.alpha = 1.15 + headingOf(meshes);
  studio.floor.position.set(centre.x, Math.min(low.y, 0), centre.z);
  studio.floor.scaling.setAll(size / 2);
}

/** Babylon splits a glTF mesh with several materials into name_primitive0, 1, … under one node. They are one garment. */
export const garmentOf = (mesh: AbstractMesh): TransformNode =>
  (/_primitive\d+$/.test(mesh.name) && (mesh.parent as TransformNode)) || mesh;

async function toggle(
  panel: Panel,
  node: Node,
  Kind: typeof ClothBehavior | typeof ColliderBehavior,
  what: string,
): Promise<void> {
  // A garment's Behaviors may be on its primitives.
  const parts = [node, ...node.getChildMeshes(true).filter((mesh) => garmentOf(mesh) === node)];
  const existing = drapeBehaviorsOf(node.getScene()).all.filter(
    (behavior) => behavior instanceof Kind && parts.includes(behavior.attachedNode!),
  );
  if (existing.length > 0) {
    // It is switched and not removed, so that a stray click loses no tuning.
    const enabled = !existing.some((behavior) => behavior.enabled);
    try {
      for (const behavior of existing) behavior.enabled = enabled;
    } catch (error) {
      return panel.complain(`“${node.name}” cannot be ${what}.`, error);
    }
    return panel.say(`“${node.name}” is ${enabled ? "" : "no longer "}${what}.`);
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

/** Puts a model on the stage, where a click turns a mesh into cloth and back. */
export function showModel({ scene, studio, panel }: Stage, { meshes }: Model): void {
  for (const mesh of meshes) mesh.alwaysSelectAsActiveMesh = true; // a clip may carry a skinned mesh out of its bounds
  studio.add(...meshes);
  frame(studio, meshes);
  addFloorCollider(studio, scene);
  offerClips(panel, scene);

  // Babylon sends no tap after a drag, so orbiting the camera changes no mesh.
  scene.onPointerObservable.add(({ event }) => {
    if (event.button !== 0 || isInspecting()) return;
    const shown = meshes.filter((mesh) => !mesh.isDisposed() && mesh.isEnabled() && mesh.isVisible);
    const picked = pickPosed(scene.createPickingRay(scene.pointerX, scene.pointerY, null, studio.camera), shown);
    if (!picked) return;
    if (event.shiftKey) void toggle(panel, garmentOf(picked), ColliderBehavior, "a collider");
    else void toggle(panel, garmentOf(picked), ClothBehavior, "cloth");
  }, PointerEventTypes.POINTERTAP | PointerEventTypes.POINTERDOUBLETAP); // a quick second click comes only as the latter
}

/** Cloth meets colliders in the order in which they were added. The floor goes first, as it did before a file was downloaded. */
function addFloorCollider({ floor }: Studio, scene: Scene): void {
  const others = drapeBehaviorsOf(scene).all.filter(
    (behavior) => behavior instanceof ColliderBehavior && behavior.enabled,
  );
  floor.addBehavior(new ColliderBehavior({ shape: "plane" }), true);
  for (const enabled of [false, true]) for (const other of others) other.enabled = enabled;
}
