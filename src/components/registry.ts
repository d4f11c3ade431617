import { Observable } from "@babylonjs/core/Misc/observable.js";
import type { Scene } from "@babylonjs/core/scene.js";
import type { DrapeBehavior, Running } from "./drapeBehavior.js";

/** A Behavior of any kind. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- the options are both read and written
export type AnyDrapeBehavior = DrapeBehavior<any, Running>;

export interface DrapeBehaviors {
  /** In the order in which they were attached. */
  readonly all: readonly AnyDrapeBehavior[];
  readonly onAddedObservable: Observable<AnyDrapeBehavior>;
  readonly onRemovedObservable: Observable<AnyDrapeBehavior>;
}

const registries = new WeakMap<Scene, DrapeBehaviors>();

/** The Behaviors of this package that are attached in a scene. */
export function drapeBehaviorsOf(scene: Scene): DrapeBehaviors {
  if (!registries.has(scene)) {
    registries.set(scene, { all: [], onAddedObservable: new Observable(), onRemovedObservable: new Observable() });
  }
  return registries.get(scene)!;
}

export function register(scene: Scene, behavior: AnyDrapeBehavior): void {
  const { all, onAddedObservable } = drapeBehaviorsOf(scene);
  (all as AnyDrapeBehavior[]).push(behavior);
  onAddedObservable.notifyObservers(behavior);
}

export function unregister(scene: Scene, behavior: AnyDrapeBehavior): void {
  const { all, onRemovedObservable } = drapeBehaviorsOf(scene);
  (all as AnyDrapeBehavior[]).splice(all.indexOf(behavior), 1);
  onRemovedObservable.notifyObservers(behavior);
}
