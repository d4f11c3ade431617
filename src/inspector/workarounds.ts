// Faults of @babylonjs/inspector 9.29 that anyone who tunes a glTF figure would meet.
// Its rows for a mesh's occlusion throw in a page that imports Babylon by deep paths, unless this is among them.
import "@babylonjs/core/Engines/AbstractEngine/abstractEngine.query.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { IDisposable, Scene } from "@babylonjs/core/scene.js";
import { type InspectorToken, type ISelectionService, StartInspectable } from "@babylonjs/inspector";

/**
 * The Inspector closes a moment after its scene, but frees the services under it at once. That throws, and the scene's
 * other dispose observers never run. So those services are started here, as `ShowInspector` would, and freed last.
 */
export function closingCleanly(scene: Scene, open: () => InspectorToken): InspectorToken {
  const { onDisposeObservable } = scene;
  const before = new Set(onDisposeObservable.observers);
  const services = StartInspectable(scene, { autoEnable: false });
  for (const observer of onDisposeObservable.observers.filter((one) => !before.has(one))) observer.remove();
  const token = open();
  token.onDisposed.addOnce(() => services.dispose());
  return token;
}

/**
 * Its Rotation row throws when the selection goes between a node with Euler angles, such as a skinned glTF mesh, and one with
 * a quaternion. Selecting nothing in between makes the row anew.
 */
export function reselectAcrossRotations(selection: ISelectionService): IDisposable {
  const quaternionOf = (entity: unknown): unknown => (entity as TransformNode | null)?.rotationQuaternion;
  let previous = selection.selectedEntity;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const observer = selection.onSelectedEntityChanged.add(() => {
    const next = selection.selectedEntity;
    const rotations = [previous, next].map(quaternionOf);
    const wouldThrow = rotations.includes(null) && rotations.some(Boolean);
    previous = next;
    if (!wouldThrow) return;
    selection.selectedEntity = null;
    timer = setTimeout(() => (selection.selectedEntity ??= next), 50);
  });
  return { dispose: () => (observer.remove(), clearTimeout(timer)) };
}
