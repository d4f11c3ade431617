import type { ClothModel } from "../../kernel/core.js";
import type { PosedSurface } from "../mesh/posedSurface.js";
import type { DrapeScene } from "../scene/drapeScene.js";
import { ClothColliders } from "./clothColliders.js";
import type { ClothBehaviorOptions } from "./clothOptions.js";
import type { ClothProxy } from "./clothProxy.js";
import type { Weather } from "./clothSettings.js";
import type { Garment } from "./garment.js";
import { Inertia } from "./inertia.js";
import { PoseWatcher } from "./poseWatcher.js";
import { Simulation } from "./simulation.js";
import { COLLIDERS, POSE, SOLVE, type Stopwatch } from "./stopwatch.js";
import type { Surroundings } from "./surroundings.js";

/**
 * What the next frame does.
 * - "start": stands the cloth on its pose, and lets it settle.
 * - "restart": the same with no settling, as after a cut between clips, or in the shape that it had under another proxy.
 * - "teleport": takes it along, as it is, to its new pose.
 * - "running", "paused": steps it, with time passing or not.
 * - "dormant": nothing, since far cloth or the skinning is shown.
 */
export type ClothState = "start" | "restart" | "teleport" | "running" | "paused" | "dormant";

/** What it needs of its cloth. */
export interface ClothContext {
  readonly drape: DrapeScene;
  readonly garment: Garment;
  readonly weather: Weather;
  readonly stopwatch: Stopwatch;
  readonly options: Required<ClothBehaviorOptions>;
  /** The mesh's size relative to its bind space; negative if it is mirrored. */
  readonly scale: number;
  warn(message: string): void;
}

/** Takes the full cloth through a frame. `run` has the stages. */
export class Stepper {
  state: ClothState = "start";
  simulation!: Simulation;
  /** The drawn shape that a restart keeps. */
  keptShape: Float32Array | undefined;
  readonly colliders: ClothColliders;
  readonly surroundings: Surroundings;
  private readonly cloth: ClothContext;
  private readonly pose: PosedSurface;
  private readonly watcher: PoseWatcher;
  private readonly inertia: Inertia;

  /** Call `load` next. */
  constructor(cloth: ClothContext, pose: PosedSurface, surroundings: Surroundings) {
    const { wearerMesh } = cloth.garment;
    this.cloth = cloth;
    this.pose = pose;
    this.surroundings = surroundings;
    this.watcher = new PoseWatcher(pose, wearerMesh);
    this.inertia = new Inertia(wearerMesh);
    this.colliders = new ClothColliders(cloth.drape, (bodies) => this.simulation.setColliders(bodies));
  }

  get isStepping(): boolean {
    return this.state === "running" || this.state === "paused";
  }

  /** Replaces what is simulated. */
  load(model: ClothModel, proxy?: ClothProxy): void {
    const { origin, referenceSpace } = this.pose;
    const { velocity, spin } = this.inertia;
    const { gravity, wind } = this.cloth.weather;
    const motion = { origin, centre: this.watcher.from, velocity, spin, gravity, wind };
    this.simulation?.dispose();
    this.simulation = new Simulation(model, proxy, motion, referenceSpace);
    this.findColliders();
  }

  findColliders(): void {
    this.colliders.set(this.surroundings.requests());
  }

  setPaused(isPaused: boolean): void {
    if (this.isStepping) this.state = isPaused ? "paused" : "running";
  }

  teleport(): void {
    if (this.isStepping) this.state = "teleport";
  }

  startAfresh(): void {
    this.keptShape = undefined;
    if (this.state !== "dormant") this.state = "start";
  }

  /** Stands the cloth on the pose as it is now. */
  placeOnPose(): void {
    this.simulation.aimAt(this.pose.points, this.cloth.scale);
    this.simulation.restart(this.keptShape, this.cloth.scale);
  }

  /** The scene has moved on by `sceneTime`, and `seconds` may pass for the cloth. `drawn` are the last frame's points. */
  run(sceneTime: number, seconds: number, quality: number, drawn?: Float32Array): void {
    const { stopwatch, scale } = this.cloth;
    if (this.state === "dormant") this.state = "restart";
    if (this.surroundings.hasChanged(this.pose, this.isStepping ? drawn : undefined)) this.findColliders();
    this.simulation.aimAt(this.pose.points, scale);
    stopwatch.lap(POSE);
    this.poseColliders(sceneTime);
    stopwatch.lap(COLLIDERS);
    this.watchForJumps(sceneTime, seconds);
    stopwatch.lap(POSE);
    this.simulate(seconds, quality);
    stopwatch.lap(SOLVE);
  }

  dispose(): void {
    this.colliders.dispose();
    this.simulation.dispose();
  }

  private poseColliders(sceneTime: number): void {
    if (!this.colliders.update(sceneTime)) return;
    this.cloth.warn(
      "a collider is not finite, or is out of range, so the cloth was reset. It is left out until that is mended.",
    );
    this.startAfresh();
  }

  private watchForJumps(sceneTime: number, seconds: number): void {
    this.inertia.watch(this.watcher.to, seconds);
    const seen = this.watcher.watch(sceneTime, this.cloth.garment.height, this.inertia.judder);
    if (seen !== "smooth" || !this.isStepping) this.inertia.forget();
    if (seen === "snap" && this.state !== "start") this.state = "restart";
    else if (seen === "teleport") this.teleport();
  }

  private simulate(seconds: number, quality: number): void {
    const { simulation, state, cloth } = this;
    const { backend, input } = simulation;
    input.seconds = state === "paused" ? 0 : seconds;
    input.quality = quality * cloth.drape.thrift;
    if (state === "start" || state === "restart") {
      simulation.restart(this.keptShape, cloth.scale);
      if (state === "start") simulation.settle(cloth.options.settleTime);
    } else if (state === "teleport") {
      backend.teleport(input, this.watcher);
    } else {
      if (input.seconds > 0) this.inertia.measure(input.seconds, cloth.options);
      if (!backend.step(input))
        cloth.warn("the motion overflowed, so the cloth was reset. Check that sizes are in metres.");
    }
    this.keptShape = undefined;
    if (!this.isStepping) this.state = "running";
  }
}
