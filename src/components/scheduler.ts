import "@babylonjs/core/Animations/animatable.js"; // gives a scene its deltaTime
import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import type { Observer } from "@babylonjs/core/Misc/observable.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { ColliderPool } from "./colliders/colliderPool.js";

/** The most time that one frame simulates, in seconds. After a longer pause the cloth does not try to catch up. */
const LONGEST_FRAME = 1 / 15;

export interface Client {
  /** Lower runs first. */
  readonly order: number;
  update(dt: number): void;
}

const schedulers = new WeakMap<Scene, Scheduler>();

/** Runs a scene's Behaviors once a frame, after its animations and its own code, and poses what they share once. */
export class Scheduler {
  readonly colliders = new ColliderPool();
  /** Counts the frames run. */
  frame = 0;
  private readonly scene: Scene;
  private readonly clients: Client[] = [];
  private readonly posedAt = new WeakMap<Skeleton, number>();
  private afterAnimations: Observer<Scene> | undefined;
  private beforeRender: Observer<Scene> | undefined;
  private elapsed = 0;
  private running = false;

  private constructor(scene: Scene) {
    this.scene = scene;
  }

  static of(scene: Scene): Scheduler {
    if (!schedulers.has(scene)) schedulers.set(scene, new Scheduler(scene));
    return schedulers.get(scene)!;
  }

  add(client: Client): void {
    this.clients.push(client);
    this.clients.sort((a, b) => a.order - b.order);
    if (this.beforeRender) return;
    this.elapsed = 0;
    this.afterAnimations = this.scene.onAfterAnimationsObservable.add(() => this.countTime());
    this.beforeRender = this.scene.onBeforeRenderObservable.add(() => this.run());
  }

  remove(client: Client): void {
    this.clients.splice(this.clients.indexOf(client), 1);
    if (this.clients.length > 0) return;
    this.afterAnimations?.remove();
    this.beforeRender?.remove();
    this.afterAnimations = this.beforeRender = undefined;
  }

  /** Until it draws, Babylon holds the bones of the frame before. */
  pose(skeleton: Skeleton): void {
    if (this.running && this.posedAt.get(skeleton) === this.frame) return;
    this.posedAt.set(skeleton, this.frame);
    skeleton.prepare(true);
  }

  private countTime(): void {
    const { scene, beforeRender } = this;
    if (scene.animationsEnabled && scene.deltaTime > 0) this.elapsed += scene.deltaTime / 1000;
    // The application's own observers may move bones and colliders, so ours goes last.
    const { observers } = scene.onBeforeRenderObservable;
    if (beforeRender && observers[observers.length - 1] !== beforeRender && observers.includes(beforeRender)) {
      scene.onBeforeRenderObservable.makeObserverBottomPriority(beforeRender);
    }
  }

  private run(): void {
    const dt = Math.min(this.elapsed, LONGEST_FRAME);
    this.elapsed = 0;
    this.frame++;
    this.running = true;
    for (let i = 0; i < this.clients.length; i++) this.clients[i].update(dt);
    this.running = false;
    this.colliders.rest();
  }
}
