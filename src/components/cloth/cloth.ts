import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { describe, DrapeError, type SolverSettings } from "../../kernel/core.js";
import { determinant, transformPoint } from "../affine.js";
import { type LiveCloth, liveCloths } from "../colliders/liveCloths.js";
import { PosedSurface } from "../mesh/posedSurface.js";
import { SurfaceWriter } from "../mesh/surfaceWriter.js";
import { drapeSettingsOf } from "../sceneSettings.js";
import { type Client, Scheduler } from "../scheduler.js";
import type { VectorLike } from "../vectors.js";
import type { ClothBehaviorOptions, ExplicitPins } from "./clothOptions.js";
import { ClothProxy } from "./clothProxy.js";
import { settingsOf, Weather } from "./clothSettings.js";
import { Detail } from "./detail.js";
import { type Cut, Garment } from "./garment.js";
import { checkPoint, type Grab, type Hold, holderOf } from "./holds.js";
import { Inertia } from "./inertia.js";
import { resolvePins } from "./pins.js";
import { PoseWatcher } from "./poseWatcher.js";
import { Simulation } from "./simulation.js";
import { COLLIDERS, POSE, SOLVE, Stopwatch, WRITE } from "./stopwatch.js";
import type { Stride } from "./stride.js";
import { Surroundings } from "./surroundings.js";

type Options = Required<ClothBehaviorOptions>;

/** A garment's automatic distances follow its wearer's scale in steps of this share. */
const RESIZE_STEP = 0.02;
/** A garment that is left to its skinning looks whether it should wake once in this many frames. */
const DORMANT_FRAMES = 8;
/** Options that the solver need not be told of, so they are cheap to animate. */
const READ_EACH_FRAME = ["blend", "wind", "gravity", "inertia", "turnInertia", "maxSpeed", "maxTurnSpeed", "lod", "lodSize", "worker"];

/** A running cloth in a scene: each frame it poses the mesh, steps the solver and writes the result back. */
export class Cloth implements Client, LiveCloth {
  readonly order = 0;
  readonly posed: PosedSurface;
  readonly points: Float32Array;
  /** While set, no time passes for the cloth, and it is carried along by its pose. */
  paused = false;
  isDormant = false;
  neededAt = -Infinity;
  private readonly subject: string;
  private readonly scene: Scene;
  private readonly scheduler: Scheduler;
  readonly garment: Garment;
  private readonly surroundings: Surroundings;
  private readonly weather = new Weather();
  readonly stopwatch = new Stopwatch();
  private readonly watcher: PoseWatcher;
  private readonly inertia: Inertia;
  private readonly writer: SurfaceWriter;
  readonly detail: Detail;
  readonly stride: Stride;
  readonly rest: Float32Array;
  simulation!: Simulation;
  private options: Options;
  cut: Cut;
  private scale = 1;
  private pending: "start" | "teleport" | undefined = "start";
  /** The drawn shape that a new simulation starts from, in place of the pose. */
  private inherited: Float32Array | undefined;
  private isDrawn = false;
  private updatedAt = -1;
  private warned = false;

  constructor(node: TransformNode, options: Options, subject: string) {
    // Everything that can be refused comes before anything is allocated or changed.
    this.subject = subject;
    this.options = options;
    this.scene = node.getScene();
    this.scheduler = Scheduler.of(this.scene);
    const { surface, wearerMesh } = (this.garment = new Garment(node, subject));
    this.surroundings = new Surroundings(this.garment, this.scheduler, options.colliders, subject);
    this.cut = this.garment.cut(options, 1);

    this.points = new Float32Array(3 * surface.pointCount);
    this.rest = surface.welded.positions.slice();
    this.posed = new PosedSurface(surface, this.scheduler);
    this.watcher = new PoseWatcher(this.posed, wearerMesh);
    this.inertia = new Inertia(wearerMesh);
    this.writer = new SurfaceWriter(surface);
    this.writer.bind();
    this.detail = new Detail(this.garment, this.scheduler);
    const [{ origin, carriage }, { velocity, spin }, { gravity, wind }] = [this.posed, this.inertia, this.weather];
    this.stride = { seconds: 0, quality: 1, targets: this.points, origin, carriage, centre: this.watcher.from, velocity, spin, gravity, wind };
    this.weather.follow(options, this.scene);
    this.simulate();
    for (const { mesh } of surface.sources) liveCloths.set(mesh, this);
    this.scheduler.add(this);
    this.garment.warnOfUnits();
  }

  /** Takes new options, of which `key` has changed, or throws with nothing changed. */
  change(options: Options, key: keyof Options): void {
    const { garment, simulation } = this;
    const recut = key === "pins" || key === "maxDistance" || key === "backstop" || key === "colliders" || key === "proxy";
    const cut = recut ? garment.cut(options, Math.abs(this.scale), key === "proxy" ? undefined : this.cut) : this.cut;
    if (key === "colliders") this.surroundings.setList(options.colliders);
    const sameMesh = cut.proxy === this.cut.proxy;
    this.cut = cut;
    this.options = options;
    this.followWeather();
    this.isDrawn = false;
    if (!sameMesh) return this.simulate();
    if (recut) {
      simulation.setLimits(cut.limits, cut.explicit);
      simulation.colliders.set(this.surroundings.requests());
    }
    if (!READ_EACH_FRAME.includes(key)) simulation.solver.configure(this.settings(simulation.proxy));
  }

  update(dt: number): void {
    if (this.updatedAt !== this.scheduler.frame) this.advance(dt, this.paused ? 0 : dt);
  }

  /** Lets `seconds` pass, paused or not. */
  step(seconds: number): void {
    this.scheduler.run(() => this.advance(0, seconds));
  }

  settle(seconds: number): void {
    this.scheduler.run(() => {
      this.advance(0, 0);
      if (this.pending) return;
      this.simulation.solver.settle(seconds);
      this.draw();
    });
  }

  /** Follows a frame in which the scene moved on by `sceneTime`, and `dt` passes for the cloth. */
  private advance(sceneTime: number, dt: number): void {
    this.updatedAt = this.scheduler.frame;
    const { posed, watcher, stopwatch, stride, detail, options } = this;
    stopwatch.start();
    if (!this.takePose()) return;
    const { simulation } = this;
    const { driver } = simulation;
    stopwatch.lap(POSE);
    if (simulation.colliders.update(sceneTime)) {
      this.warn("a collider is not finite, or is out of range, so the cloth was reset. It is left out until that is mended.");
      this.pending = "start";
    }
    stopwatch.lap(COLLIDERS);
    this.inertia.watch();
    const seen = watcher.watch(sceneTime, this.garment.height);
    stride.seconds = this.garment.outfit ? dt : dt * detail.presence;
    stride.quality = detail.quality;
    stopwatch.lap(POSE);
    if (this.pending === "start" || seen === "snap") {
      simulation.restart(this.inherited);
      if (this.pending === "start" && !this.inherited && !this.isDormant) simulation.solver.settle(options.settleTime);
    } else if (this.pending === "teleport" || seen === "teleport") {
      driver.teleport(watcher);
    } else {
      if (stride.seconds > 0) this.inertia.measure(watcher.from, stride.seconds, options);
      if (!driver.advance()) this.warn("the motion overflowed, so the cloth was reset. Check that sizes are in metres.");
    }
    this.pending = this.inherited = undefined;
    this.isDormant = false;
    stopwatch.lap(SOLVE);
    if (!driver.isAsleep || posed.moved || !this.isDrawn || detail.presence < 1) this.draw();
    stopwatch.lap(WRITE);
  }

  /** Brings the pose up to date. False if there is nothing to simulate in this frame. */
  private takePose(): boolean {
    const { posed, detail, garment, options, scheduler } = this;
    const { driver, solver } = this.simulation;
    if (this.isDormant && !scheduler.isByHand && (scheduler.frame + garment.wearerMesh.uniqueId) % DORMANT_FRAMES !== 0) return false;
    driver.choose(options.worker, !scheduler.isByHand && this.pending !== "start" && (driver.isOnWorker || !detail.isUnseen));
    const isEnabled = garment.isEnabled();
    if (!isEnabled || !posed.update()) {
      if (isEnabled && !this.warned && !posed.isFinite) this.warn("a bone or a transform is not finite. The cloth restarts once it is.");
      this.pending = "start";
      return false;
    }
    this.followScene();
    this.simulation.aimAt(posed.points);
    detail.update(options, posed.carriage, this.neededAt >= scheduler.frame - 1 || solver.ties.anyHasMass());
    if (detail.level === 0 && garment.outfit) {
      this.writer.release();
      this.isDormant = true;
      this.pending = "start";
      return false;
    }
    // A sheet that the budget has stopped still follows its node.
    const waits = detail.isUnseen || (detail.level === 0 && !posed.moved);
    if (!waits || this.pending === "start") return true;
    this.pending = "teleport";
    return false;
  }

  /** Shows the skinned shape at once. The next frame starts from its own pose, wherever the mesh is by then. */
  reset(): void {
    const { posed, simulation } = this;
    simulation.releaseHolds();
    this.pending = "start";
    this.inherited = undefined;
    if (!this.placeOnPose()) return;
    this.points.set(posed.points);
    if (!this.isDormant) this.writer.write(this.points, posed.origin, posed.mirrored);
  }

  teleport(): void {
    this.pending ??= "teleport";
  }

  grab(point: VectorLike, radius: number): Grab {
    const { subject } = this;
    const { unitsPerMetre } = drapeSettingsOf(this.scene);
    let place = checkPoint(point, unitsPerMetre, subject);
    if (typeof radius !== "number" || !(radius >= 0)) {
      throw new DrapeError("INVALID_ARGUMENT", `${subject}: the grab's radius is ${describe(radius)}. Give 0 or more metres.`);
    }
    const { release } = this.simulation.holdNear(place, radius, (matrix) => {
      for (let i = 0; i < 15; i++) matrix[i] = i >= 12 ? place[i - 12] : Number(i % 5 === 0);
      return true;
    });
    return { release, moveTo: (next) => void (place = checkPoint(next, unitsPerMetre, subject)) };
  }

  pinTo(pins: ExplicitPins, node: TransformNode | Bone): Hold {
    const { surface } = this.garment;
    const vertices = Array.from(resolvePins(pins, surface, this.subject));
    const points = vertices.map((vertex) => surface.welded.pointOfVertex[vertex]);
    const holder = holderOf(node, this.scheduler, this.subject);
    if (this.pending === "start") this.placeOnPose();
    return Object.assign(this.simulation.holdPoints(points, holder), { vertices, node });
  }

  /** Where its points are drawn, relative to the pose's origin. */
  drawnPoints(): Float32Array {
    if (this.isDormant && this.posed.update()) this.points.set(this.posed.points);
    return this.points;
  }

  dispose(): void {
    for (const { mesh } of this.garment.surface.sources) liveCloths.delete(mesh);
    this.scheduler.remove(this);
    this.detail.dispose();
    this.writer.dispose();
    this.simulation.dispose();
    this.posed.dispose();
  }

  /** Starts a simulation of the current cut, in place of any other. */
  private simulate(): void {
    const {
      cut,
      garment: { surface, triangles, outfit },
    } = this;
    const { positions } = surface.welded;
    const previous: Simulation | undefined = this.simulation;
    const proxy = cut.proxy && new ClothProxy(cut.proxy, { positions, indices: triangles }, outfit);
    const limits = proxy?.takeLimits(cut.limits, cut.explicit, Math.abs(this.scale)) ?? cut.limits;
    const simulation = (this.simulation = new Simulation(positions, triangles, proxy, this.settings(proxy), this.scheduler, limits, this.stride));
    simulation.scale = this.scale;
    simulation.colliders.set(this.surroundings.requests());
    if (previous) simulation.setRest(this.rest);
    previous?.dispose();
    if (!previous || (this.pending === "start" && !this.inherited)) return this.reset();
    const shape = this.points.slice();
    this.pending = "start";
    this.inherited = shape;
    if (this.placeOnPose()) simulation.restart(shape);
  }

  private settings(proxy: ClothProxy | undefined): SolverSettings {
    const scale = Math.abs(this.scale);
    const size = this.garment.size(this.cut, scale);
    return { ...settingsOf(this.options, this.weather, size, (proxy?.inset ?? 0) * scale), isProxy: Boolean(proxy && size) };
  }

  /** Stands the cloth on the mesh's present pose. False if that is not finite. */
  private placeOnPose(): boolean {
    const { posed } = this;
    if (!posed.update()) return false;
    if (this.watcher.hasRescaled() || posed.reshaped) this.measureRest();
    this.simulation.aimAt(posed.points);
    this.simulation.restart();
    return true;
  }

  private draw(): void {
    const { points, origin, mirrored } = this.posed;
    this.simulation.read(this.points, points, this.options.blend * (this.garment.outfit ? this.detail.presence : 1));
    this.writer.write(this.points, origin, mirrored);
    this.isDrawn = this.detail.presence === 1;
  }

  /** The rest shape is the bind shape, morphed and scaled as the mesh is now. */
  private measureRest(): void {
    const {
      rest,
      garment: { surface },
      posed: { carriage, origin },
    } = this;
    surface.readPoints(rest, surface.bindMatrices);
    for (let i = 0; i < rest.length; i += 3) transformPoint(carriage, rest, i, rest, i, origin);
    const scale = Math.cbrt(determinant(carriage));
    const resized = Math.abs(scale / this.scale - 1) > RESIZE_STEP;
    if (resized) this.simulation.scale = this.scale = scale;
    this.simulation.setRest(rest);
    if (resized && this.garment.outfit) this.change(this.options, "maxDistance");
  }

  /** Keeps up with what changes without telling us: the shape, the wearer's meshes, colliders, and vectors edited in place. */
  private followScene(): void {
    if (this.watcher.hasRescaled() || this.posed.reshaped) this.measureRest();
    if (this.garment.followWearer()) this.change(this.options, "pins");
    if (this.surroundings.hasChanged()) this.simulation.colliders.set(this.surroundings.requests());
    this.followWeather();
  }

  private followWeather(): void {
    const weather = this.weather.follow(this.options, this.scene);
    if (weather === "changed") this.simulation.solver.setWeather(this.weather.gravity, this.weather.wind);
    if (weather !== "invalid") return;
    this.warn("the wind or gravity is not finite, or is out of range, so the cloth was reset.");
    this.pending = "start";
  }

  private warn(message: string): void {
    if (!this.warned) Logger.Warn(`${this.subject}: ${message}`);
    this.warned = true;
  }
}
