// Babylon drops Behaviors when it copies a node, so each Behavior watches its meshes for clones. A clone is announced
// before it has its skeleton, its siblings or its place, so it gets its Behaviors once the code that made it has run:
// in a microtask, or before the next frame if that comes first.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { Node } from "@babylonjs/core/node.js";
import type { Scene } from "@babylonjs/core/scene.js";
import type { AnyDrapeBehavior } from "./drapeBehavior.js";
import { meshesAt } from "../mesh/findMeshes.js";
import { optionsOf } from "./copyBehaviors.js";
import { bequeath, type Cloning, dismissHeirs, heirs } from "./heirs.js";

const waiting = new WeakMap<Scene, Cloning[]>();

/**
 * Passes a Behavior on to clones of its meshes, until the function that this returns is called. `addedAt` is Babylon's
 * latest unique id when the Behavior was added, if a load has made it wait: clones made since then count too.
 */
export function passOnToClones(behavior: AnyDrapeBehavior, node: Node, addedAt: number | undefined): () => void {
  const meshes = meshesAt(node);
  const note = (original: AbstractMesh, copy: AbstractMesh): void => {
    const isInstantiated = copy.name === `Clone of ${original.name}`;
    const [options, { geometry }] = [optionsOf(behavior), copy];
    queueOf(copy.getScene()).push({ behavior, node, meshes, options, original, copy, geometry, isInstantiated });
  };
  for (const copy of addedAt === undefined ? [] : node.getScene().meshes) {
    const { source } = copy as Mesh;
    if (copy.uniqueId > addedAt! && source && meshes.includes(source)) note(source, copy);
  }
  const observers = meshes.map((mesh) => mesh.onClonedObservable.add((copy) => note(mesh, copy as AbstractMesh)));
  return () => observers.forEach((observer) => observer.remove());
}

/** Takes off a node's meshes what they inherited of a kind that their program now adds itself. */
export function giveWayTo(behavior: AnyDrapeBehavior, node: Node): void {
  for (const mesh of meshesAt(node)) {
    const own = heirs.get(mesh) ?? [];
    if (own.some((heir) => heir.behavior === behavior)) return;
    for (const heir of own) if (heir.behavior.name === behavior.name) heir.dismiss();
  }
}

/** Leaves meshes with nothing that they have inherited, or are about to. */
export function disinherit(meshes: readonly AbstractMesh[]): void {
  for (const mesh of meshes) {
    for (const cloning of waiting.get(mesh.getScene()) ?? []) if (cloning.copy === mesh) cloning.isCancelled = true;
  }
  dismissHeirs(meshes);
}

function queueOf(scene: Scene): Cloning[] {
  if (waiting.has(scene)) return waiting.get(scene)!;
  const queue: Cloning[] = [];
  const flush = (): void => {
    if (waiting.get(scene) !== queue) return;
    waiting.delete(scene);
    observer.remove();
    // A clone that its program has taken out of the scene is a spare, and a blocked one is a LOD level.
    const inScene = new Set(scene.meshes);
    bequeath(queue.filter(({ copy, isCancelled }) => !isCancelled && inScene.has(copy) && !copy.isBlocked));
  };
  const observer = scene.onBeforeAnimationsObservable.add(flush);
  queueMicrotask(flush);
  waiting.set(scene, queue);
  return queue;
}
