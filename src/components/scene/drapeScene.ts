import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import type { Camera } from "@babylonjs/core/Cameras/camera.js";
import { Observable, type Observer } from "@babylonjs/core/Misc/observable.js";
import type { Node } from "@babylonjs/core/node.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { withDefaults } from "../../kernel/core.js";
import { Budget } from "./budget.js";
import { type DrapeSettings, SCENE_PARAMETERS } from "./sceneParameters.js";
import type { VectorLike } from "./vectors.js";

/** The most time that one frame simulates, in seconds. A longer one is a pause, and the cloth does not catch up. */
export const LONGEST_FRAME = 0.5;
/** A longer frame than this gets longer substeps, not more of them, or each slow frame would make the next one slower. */
const LONGEST_FULL_FRAME = 1 / 15;

/** Something that a folder above keeps once for each scene. */
export interface ScenePart {
  /** Called once every client has run. */
  endFrame(frame: number): void;
}

interface Switchable {
  enabled: boolean;
}

export interface Client {
  /** Lower runs first. */
  readonly order: number;
  update(dt: number): void;
}

const scenes = new WeakMap<Scene, DrapeScene>();

/** All that the package keeps for a scene: its settings, wind, Behaviors and clock. It runs its clients once a frame. */
export class DrapeScene {
  settings: Readonly<Required<DrapeSettings>> = Object.freeze(withDefaults(SCENE_PARAMETERS, {}));
  /** Those that the application gave. */
  chosen: DrapeSettings = {};
  wind: VectorLike = [0, 0, 0];
  readonly behaviors = {
    all: [] as Switchable[],
    onAddedObservable: new Observable<Switchable>(),
    onRemovedObservable: new Observable<Switchable>(),
  };
  readonly budget = new Budget();
  /** Set during a frame that is run by hand. Its result is wanted at once and in full, on screen or not. */
  isByHand = false;
  /** Set while a recording runs the frames by hand. Those that are drawn meanwhile leave everything as it is. */
  isHeld = false;
  /** Set while a client makes do with skeletons and meshes as they were last drawn. Posing them costs more than far cloth does. */
  takesLastPose = false;
  /** The share of its usual substeps that this frame can afford. */
  thrift = 1;
  /** Counts the frames run. */
  frame = 0;
  private readonly scene: Scene;
  /** Fires once everything has moved: before each frame is drawn, or after each fixed step. */
  private readonly afterMoves: Observable<Scene>;
  private readonly clients: Client[] = [];
  private readonly parts: ScenePart[] = [];
  private readonly posedAt = new WeakMap<Skeleton, number>();
  /** The units that each humanoid's size suggests, by a mesh's unique id, the latest last. */
  private readonly figures = new Map<number, number>();
  private observers: { remove(): void }[] = [];
  private runner: Observer<Scene> | undefined;
  private cameraRunner: Observer<Camera> | undefined;
  /** Set while a frame waits for its first camera. */
  private isDue = false;
  private hasNewFigure = false;
  private elapsed = 0;
  private lastTime = 0;
  private running = false;
  private readonly updateClients = (): void => {
    for (let i = 0; i < this.clients.length; i++) this.clients[i].update(this.elapsed);
  };

  private constructor(scene: Scene) {
    this.scene = scene;
    this.afterMoves = scene.getEngine().isDeterministicLockStep()
      ? scene.onAfterStepObservable
      : scene.onBeforeRenderObservable;
  }

  static of(scene: Scene): DrapeScene {
    if (!scenes.has(scene)) scenes.set(scene, new DrapeScene(scene));
    return scenes.get(scene)!;
  }

  /** The scene's one part of a kind. */
  part<Part extends ScenePart>(Kind: new () => Part): Part {
    for (let i = 0; i < this.parts.length; i++) if (this.parts[i] instanceof Kind) return this.parts[i] as Part;
    this.parts.push(new Kind());
    return this.part(Kind);
  }

  /** New units restart the Behaviors. */
  configure(changes: DrapeSettings): void {
    this.chosen = { ...this.chosen, ...changes };
    // Beside a figure in metres, one a hundred times as tall is a giant.
    const suggested = [...this.figures.values()];
    const { unitsPerMetre = suggested.includes(1) ? 1 : suggested.at(-1) } = this.chosen;
    const after = Object.freeze(withDefaults(SCENE_PARAMETERS, { ...this.chosen, unitsPerMetre }));
    const stale =
      after.unitsPerMetre === this.settings.unitsPerMetre ? [] : this.behaviors.all.filter(({ enabled }) => enabled);
    for (const behavior of [...stale].reverse()) behavior.enabled = false;
    this.settings = after;
    for (const behavior of stale) behavior.enabled = true;
  }

  /** Takes the units that a figure's size suggests, unless some were chosen. During a frame, that waits for its end. */
  noteFigure({ uniqueId }: Node, unitsPerMetre: number): void {
    for (const id of this.figures.keys())
      if (id === uniqueId || !this.scene.getMeshByUniqueId(id)) this.figures.delete(id);
    this.figures.set(uniqueId, unitsPerMetre);
    if (this.running) this.hasNewFigure = true;
    else this.configure({});
  }

  add(client: Client): void {
    const { scene } = this;
    this.clients.push(client);
    this.clients.sort((a, b) => a.order - b.order);
    if (this.runner) return;
    this.elapsed = 0;
    this.runner = this.afterMoves.add(() => this.runOrWaitForCamera());
    this.cameraRunner = scene.onBeforeCameraRenderObservable.add(() => this.runIfDue());
    this.observers = [
      this.runner,
      this.cameraRunner,
      scene.onAfterAnimationsObservable.add(() => this.countTime()),
      scene.onAfterRenderObservable.add(() => this.runIfDue()),
      scene.onDisposeObservable.add(() => this.dispose()),
    ];
  }

  remove(client: Client): void {
    this.clients.splice(this.clients.indexOf(client), 1);
    if (this.clients.length === 0) this.dispose();
  }

  /** Until it draws, Babylon holds the bones of the frame before. */
  pose(skeleton: Skeleton): void {
    if (this.takesLastPose || (this.running && this.posedAt.get(skeleton) === this.frame)) return;
    this.posedAt.set(skeleton, this.frame);
    skeleton.prepare(true);
  }

  /** For a skeleton whose bones have been moved since it was posed. */
  unpose(skeleton: Skeleton): void {
    this.posedAt.set(skeleton, -1);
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
      this.running = this.isByHand = this.takesLastPose = false;
      this.elapsed = 0;
      this.thrift = 1;
      for (let i = 0; i < this.parts.length; i++) this.parts[i].endFrame(this.frame);
    }
    if (!this.hasNewFigure) return;
    this.hasNewFigure = false;
    this.configure({});
  }

  /** Lets go of the scene, until there is a client again. Each Behavior goes with its node. */
  private dispose(): void {
    for (const observer of this.observers.splice(0)) observer.remove();
    this.runner = this.cameraRunner = undefined;
    this.isDue = false;
  }

  private countTime(): void {
    const { scene } = this;
    const engine = scene.getEngine();
    // In lockstep the application's steps are the clock, and Babylon animates once in each.
    const milliseconds = engine.isDeterministicLockStep()
      ? engine.getTimeStep()
      : (scene.deltaTime ?? this.ownDeltaTime());
    if (scene.animationsEnabled && milliseconds > 0) this.elapsed += milliseconds / 1000;
    // The application's own observers may move bones and colliders, so ours goes last.
    goLast(this.afterMoves, this.runner);
    goLast(scene.onBeforeCameraRenderObservable, this.cameraRunner);
  }

  /** Babylon keeps `scene.deltaTime` only once its animations are imported, and the first load is over. */
  private ownDeltaTime(): number {
    const { scene, lastTime } = this;
    if (scene.isLoading && lastTime === 0) return 0;
    this.lastTime = performance.now();
    return scene.useConstantAnimationDeltaTime ? 16 : lastTime && (this.lastTime - lastTime) * scene.animationTimeScale;
  }

  /** An application that observes its cameras may move things there too. Otherwise render targets get this frame's cloth. */
  private runOrWaitForCamera(): void {
    const { scene } = this;
    const hasCameras = scene.activeCamera && !scene.frameGraph && this.afterMoves === scene.onBeforeRenderObservable;
    if (hasCameras && scene.onBeforeCameraRenderObservable.observers.length > 1) this.isDue = true;
    else this.runFrame();
  }

  private runIfDue(): void {
    if (!this.isDue) return;
    this.isDue = false;
    this.runFrame();
  }

  private runFrame(): void {
    if (this.isHeld) return;
    const allowed = this.settings.budget;
    const started = allowed < Infinity ? performance.now() : 0;
    if (this.elapsed > LONGEST_FRAME) this.elapsed = LONGEST_FULL_FRAME;
    if (this.elapsed > LONGEST_FULL_FRAME) this.thrift = LONGEST_FULL_FRAME / this.elapsed;
    this.run(this.updateClients, false);
    if (allowed < Infinity) this.budget.note(performance.now() - started, allowed);
    else this.budget.clear();
  }
}

function goLast<T>(observable: Observable<T>, observer: Observer<T> | undefined): void {
  const { observers } = observable;
  if (observer && observers[observers.length - 1] !== observer && observers.includes(observer)) {
    observable.makeObserverBottomPriority(observer);
  }
}
