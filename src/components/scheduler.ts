import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import type { Observable, Observer } from "@babylonjs/core/Misc/observable.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { Budget } from "./budget.js";
import { ColliderPool } from "./colliders/colliderPool.js";
import { drapeSettingsOf } from "./sceneSettings.js";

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
  readonly budget = new Budget();
  /** Set during a frame that is run by hand. Its result is wanted at once and in full, on screen or not. */
  isByHand = false;
  /** Counts the frames run. */
  frame = 0;
  private readonly scene: Scene;
  /** Fires once everything has moved: before each frame is drawn, or after each fixed step. */
  private readonly afterMoves: Observable<Scene>;
  private readonly clients: Client[] = [];
  private readonly posedAt = new WeakMap<Skeleton, number>();
  private afterAnimations: Observer<Scene> | undefined;
  private runner: Observer<Scene> | undefined;
  private elapsed = 0;
  private lastTime = 0;
  private running = false;
  private readonly updateClients = (): void => {
    for (let i = 0; i < this.clients.length; i++) this.clients[i].update(this.elapsed);
  };

  private constructor(scene: Scene) {
    this.scene = scene;
    this.afterMoves = scene.getEngine().isDeterministicLockStep() ? scene.onAfterStepObservable : scene.onBeforeRenderObservable;
  }

  static of(scene: Scene): Scheduler {
    if (!schedulers.has(scene)) schedulers.set(scene, new Scheduler(scene));
    return schedulers.get(scene)!;
  }

  add(client: Client): void {
    this.clients.push(client);
    this.clients.sort((a, b) => a.order - b.order);
    if (this.runner) return;
    this.elapsed = 0;
    this.afterAnimations = this.scene.onAfterAnimationsObservable.add(() => this.countTime());
    this.runner = this.afterMoves.add(() => this.runFrame());
  }

  remove(client: Client): void {
    this.clients.splice(this.clients.indexOf(client), 1);
    if (this.clients.length > 0) return;
    this.afterAnimations?.remove();
    this.runner?.remove();
    this.afterAnimations = this.runner = undefined;
  }

  /** Until it draws, Babylon holds the bones of the frame before. */
  pose(skeleton: Skeleton): void {
    if (this.running && this.posedAt.get(skeleton) === this.frame) return;
    this.posedAt.set(skeleton, this.frame);
    skeleton.prepare(true);
  }

  /** Lets `seconds` pass for every Behavior in the scene, outside any frame. */
  step(seconds: number): void {
    this.elapsed = seconds;
    this.run(this.updateClients);
  }

  /** Runs a frame of `update`: of all the clients, or of one alone. */
  run(update: () => void, isByHand = true): void {
    this.frame++;
    this.isByHand = isByHand;
    this.running = true;
    try {
      update();
    } finally {
      this.running = this.isByHand = false;
      this.elapsed = 0;
      this.colliders.rest();
    }
  }

  private countTime(): void {
    const { scene, runner } = this;
    const engine = scene.getEngine();
    // In lockstep the application's steps are the clock, and Babylon animates once in each.
    const milliseconds = engine.isDeterministicLockStep() ? engine.getTimeStep() : (scene.deltaTime ?? this.ownDeltaTime());
    if (scene.animationsEnabled && milliseconds > 0) this.elapsed += milliseconds / 1000;
    // The application's own observers may move bones and colliders, so ours goes last.
    const { observers } = this.afterMoves;
    if (runner && observers[observers.length - 1] !== runner && observers.includes(runner)) {
      this.afterMoves.makeObserverBottomPriority(runner);
    }
  }

  /** Babylon keeps `scene.deltaTime` only once its animations are imported, and the first load is over. */
  private ownDeltaTime(): number {
    const { scene, lastTime } = this;
    if (scene.isLoading && lastTime === 0) return 0;
    this.lastTime = performance.now();
    return scene.useConstantAnimationDeltaTime ? 16 : lastTime && (this.lastTime - lastTime) * scene.animationTimeScale;
  }

  private runFrame(): void {
    const allowed = drapeSettingsOf(this.scene).budget;
    const started = allowed < Infinity ? performance.now() : 0;
    if (this.elapsed > LONGEST_FRAME) this.elapsed = LONGEST_FRAME;
    this.run(this.updateClients, false);
    if (allowed < Infinity) this.budget.note(performance.now() - started, allowed);
    else this.budget.clear();
  }
}
