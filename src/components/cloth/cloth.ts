import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import type { Limits, SolverSettings } from "../../kernel/core.js";
import { determinant } from "../scene/affine.js";
import type { Avatar } from "../avatar/avatar.js";
import { tellUnits } from "../avatar/units.js";
import { type LiveCloth, liveCloths } from "../colliders/liveCloths.js";
import { PosedSurface } from "../mesh/posedSurface.js";
import { join, leave, type Stacked, STAGES } from "../mesh/stack.js";
import { type Client, DrapeScene } from "../scene/drapeScene.js";
import type { Share } from "./clothLimits.js";
import { type ClothBehaviorOptions, mergeOptions } from "./clothOptions.js";
import { type ClothOutput, VertexOutput } from "./clothOutput.js";
import { ClothProxy } from "./clothProxy.js";
import { settingsOf, Weather } from "./clothSettings.js";
import { Detail } from "./detail.js";
import { FarCloth } from "./farCloth.js";
import { type ClothPlan, Garment, isLikelyWearer } from "./garment.js";
import { Ladder } from "./ladder.js";
import { RestShape } from "./restShape.js";
import type { Simulation } from "./simulation.js";
import { type ClothContext, Stepper } from "./stepper.js";
import { SOLVE, Stopwatch, WRITE } from "./stopwatch.js";
import { Surroundings } from "./surroundings.js";

type Options = Required<ClothBehaviorOptions>;

/** A garment's automatic distances follow its wearer's scale in steps of this share. */
const RESIZE_STEP = 0.02;
/** Options that change the limits or the simulated mesh. */
const IN_PLAN = ["pins", "maxDistance", "backstop", "animDrive", "colliders", "proxy"];
/** Options that the solver need not be told of, so they are cheap to animate. */
const READ_EACH_FRAME = [
  "blend",
  "wind",
  "gravity",
  "inertia",
  "turnInertia",
  "maxSpeed",
  "maxTurnSpeed",
  "lod",
  "lodSize",
  "worker",
];

/** A running cloth in a scene, at whichever level of detail it is worth. `runFrame` has its stages. */
export class Cloth implements Client, LiveCloth, ClothContext {
  readonly order = 0;
  readonly drape: DrapeScene;
  readonly garment: Garment;
  readonly posed: PosedSurface;
  readonly rest: RestShape;
  readonly detail: Detail;
  /** Cloth that no one wears is always near. */
  readonly ladder: Ladder | undefined;
  readonly near: Stepper;
  readonly stopwatch = new Stopwatch();
  readonly weather = new Weather();
  shares: readonly Share[];
  options: Options;
  plan: ClothPlan;
  scale = 1;
  neededAt = -Infinity;
  isFollowed = false;
  private readonly output: ClothOutput;
  private readonly member: Stacked;
  private readonly regroup: () => void;
  /** Made when it is first wanted, and again after a change of options. */
  private far: FarCloth | undefined;
  private hangs: boolean;
  private isShown = false;
  private updatedAt = -1;
  /** The seconds since its last turn. */
  private waited = 0;
  private warned = false;

  /**
   * It takes over from the `replaced` cloths, or throws with nothing changed. `regroup` is called in place of a frame
   * once its wearer has changed so that the garment is other meshes.
   */
  constructor(
    meshes: AbstractMesh[],
    avatar: Avatar | undefined,
    shares: readonly Share[],
    replaced: Cloth[],
    regroup: () => void,
  ) {
    // Everything that can be refused comes before anything is allocated or changed.
    const { subject } = shares.at(-1)!;
    const options = (this.options = mergeOptions(shares.map((share) => share.options)));
    const drape = (this.drape = DrapeScene.of(meshes[0].getScene()));
    const garment = (this.garment = new Garment(meshes, avatar, subject));
    const surroundings = new Surroundings(garment, drape, options.colliders, this.weather.gravity, subject);
    this.shares = shares;
    this.regroup = regroup;
    this.plan = garment.plan(options, shares, 1);

    for (const cloth of replaced) cloth.dispose();
    // A fit that is put under any of its meshes takes the Behaviors off all of them first.
    join((this.member = { meshes, order: STAGES.last, pending: undefined, follows: [], pause() {}, resume() {} }));
    this.posed = new PosedSurface(garment.surface, drape);
    this.rest = new RestShape(this.posed);
    this.near = new Stepper(this, this.posed, surroundings);
    this.output = new VertexOutput(this.posed, garment.outfit?.seams);
    this.detail = new Detail(garment, drape);
    this.ladder = garment.outfit && new Ladder(garment, this.detail, drape);
    this.weather.follow(options, garment.wearerMesh.getScene());
    this.loadSimulation();
    this.hangs = this.simulation.limits.maxDistance.some(Boolean);
    this.reset();
    for (const mesh of meshes) liveCloths.set(mesh, this);
    drape.add(this);
    garment.warnOfUnits();
  }

  /** That of the full cloth. */
  get simulation(): Simulation {
    return this.near.simulation;
  }

  get isDormant(): boolean {
    return this.near.state === "dormant";
  }

  /** Its far cloth, while that alone is drawn. */
  get shownFar(): FarCloth | undefined {
    return this.isDormant && this.far?.isRunning ? this.far : undefined;
  }

  /** Where its points are drawn, relative to the pose's origin. */
  get points(): Float32Array {
    const { points } = this.output;
    if (!this.isDormant || !this.posed.update()) return points;
    points.set(this.posed.points);
    this.shownFar?.mixInto(points);
    return points;
  }

  update(dt: number): void {
    if (this.updatedAt === this.drape.frame) return;
    this.updatedAt = this.drape.frame;
    this.waited += dt;
    if (this.isDormant && !this.ladder!.isDue(dt, this.waited)) return;
    const change = this.garment.followWearer(this.shares);
    if (change === "other meshes") return this.regroup();
    if (change === "other outfit") this.change(this.shares, ["pins"]);
    let isPaused = false;
    for (let i = 0; i < this.shares.length; i++) isPaused ||= this.shares[i].paused;
    this.near.setPaused(isPaused);
    this.runFrame(this.waited, isPaused && this.isDormant ? 0 : this.waited);
    this.waited = 0;
  }

  /** Lets `seconds` pass, paused or not. */
  step(seconds: number): void {
    this.near.setPaused(false);
    this.drape.run(() => this.runFrame(0, seconds));
  }

  settle(seconds: number): void {
    this.drape.run(() => {
      if (!this.runFrame(0, 0)) return;
      this.simulation.settle(seconds);
      this.show();
    });
  }

  /** Shows the skinned shape at once. The next frame starts from its own pose, wherever the mesh is by then. */
  reset(): void {
    this.simulation.holds.releaseAll();
    this.startAfresh();
    if (this.placeOnPose() && !this.isDormant) this.output.showPose();
  }

  teleport(): void {
    this.near.teleport();
    this.far?.sway.teleport();
  }

  /** Takes its shares' options, of which `keys` may have changed, or throws with nothing changed. */
  change(shares: readonly Share[], keys: (keyof Options)[]): void {
    const { garment, simulation, near, plan: before } = this;
    const options = mergeOptions(shares.map((share) => share.options));
    const replans = keys.some((key) => IN_PLAN.includes(key));
    const plan = replans
      ? garment.plan(options, shares, Math.abs(this.scale), keys.includes("proxy") ? undefined : before)
      : before;
    if (keys.includes("colliders")) near.surroundings.setList(options.colliders);
    Object.assign(this, { shares, plan, options, isShown: false });
    this.followWeather();
    if (keys.every((key) => READ_EACH_FRAME.includes(key))) return;
    this.far?.dispose();
    this.far = undefined;
    if (plan.proxy !== before.proxy) {
      this.replaceSimulation();
    } else {
      if (replans) {
        simulation.setLimits(this.limitsFor(simulation.proxy));
        near.findColliders();
      }
      simulation.setSettings(this.settingsFor(simulation.proxy));
    }
    this.hangs = this.simulation.limits.maxDistance.some(Boolean);
  }

  /** Brings a dormant simulation to the shape that is drawn, for it to be read or held. */
  catchUp(): void {
    if (!this.isDormant) return;
    this.near.keptShape = this.points;
    this.placeOnPose();
    this.near.keptShape = undefined;
  }

  /** Stands the cloth on the mesh's present pose. False if that is not finite. */
  placeOnPose(): boolean {
    if (!this.posed.update()) return false;
    this.followRest();
    this.near.placeOnPose();
    return true;
  }

  warn(message: string): void {
    if (!this.warned) Logger.Warn(`${this.garment.subject}: ${message}`);
    this.warned = true;
  }

  dispose(): void {
    for (const mesh of this.garment.meshes) liveCloths.delete(mesh);
    leave(this.member);
    this.drape.remove(this);
    for (const part of [this.ladder, this.detail, this.far, this.output, this.near, this.posed]) part?.dispose();
  }

  /** One frame, in which the scene has moved on by `sceneTime`, and `seconds` may pass for the cloth. False if the full cloth skipped it. */
  private runFrame(sceneTime: number, seconds: number): boolean {
    const { drape, near, detail, posed, stopwatch } = this;
    this.updatedAt = drape.frame;
    stopwatch.start();
    if (drape.isByHand && this.shownFar) near.keptShape = this.points;
    drape.takesLastPose = this.isDormant && !drape.isByHand && this.far?.hasRecentPose === true;
    const isWorthIt = this.readPose() && this.isWorthSimulating();
    const nearness = this.ladder?.nearness ?? 1;
    if (isWorthIt) this.runFar(seconds, nearness);
    drape.takesLastPose = false;
    if (!isWorthIt || nearness === 0) return false;

    // Full cloth is drawn as it is skinned here, so it needs this frame's own pose.
    if (this.isDormant && !posed.updateJoints()) return false;
    posed.updatePoints();
    const starts = near.state === "start" || near.state === "restart";
    near.run(sceneTime, this.garment.outfit ? seconds : seconds * detail.presence, detail.quality, this.output.points);
    if (starts) this.garment.warnIfNothingHangs(this.plan);
    if (!this.simulation.backend.isAsleep || posed.moved || !this.isShown || detail.presence * nearness < 1)
      this.show();
    stopwatch.lap(WRITE);
    return true;
  }

  /** Reads the joints, and all else that changes without telling us. False if the mesh is switched off, or cannot be posed. */
  private readPose(): boolean {
    const { posed, garment, options, drape, simulation } = this;
    const settles = this.near.state === "start" && options.settleTime > 0;
    simulation.chooseBackend(
      options.worker,
      !drape.isByHand && !settles && (simulation.isOnWorker || !this.detail.isUnseen),
    );
    const isEnabled = garment.isEnabled();
    if (!isEnabled || !posed.updateJoints()) {
      if (isEnabled && !this.warned && !posed.isFinite)
        this.warn("a bone or a transform is not finite. The cloth restarts once it is.");
      this.ladder?.giveUpPlace();
      this.startAfresh();
      return false;
    }
    this.followRest();
    this.followWeather();
    return true;
  }

  private isWorthSimulating(): boolean {
    const { detail, posed, near, simulation } = this;
    const isNeeded = this.neededAt >= this.drape.frame - 1 || simulation.meetsMass;
    detail.update(this.options, posed.referenceSpace, isNeeded);
    const isHeld = simulation.meetsMass || simulation.holds.held.length > 0 || near.state === "paused";
    this.ladder?.update(isHeld || this.isFollowed || !this.hangs);
    this.isFollowed = false;
    if (detail.level === 0 && this.garment.outfit) {
      this.output.release();
      this.far?.stop();
      near.state = "dormant";
      return false;
    }
    // A sheet that the budget has stopped still follows its node.
    const waits = detail.isUnseen || (detail.level === 0 && !posed.moved);
    if (!waits || near.state === "start" || near.state === "restart") return true;
    this.teleport();
    return false;
  }

  private runFar(seconds: number, nearness: number): void {
    if (nearness === 1) return this.far?.stop();
    const far = (this.far ??= new FarCloth(this));
    far.step(this.near.state === "paused" ? 0 : seconds, this.options.blend * this.detail.presence);
    this.stopwatch.lap(SOLVE);
    if (nearness > 0) return far.release();
    this.output.release();
    this.near.state = "dormant";
    far.show();
    this.stopwatch.lap(WRITE);
  }

  private show(): void {
    const { presence } = this.detail;
    const nearness = this.ladder?.nearness ?? 1;
    const blend = this.options.blend * (this.garment.outfit ? presence : 1);
    this.output.show(this.simulation, blend, this.scale, nearness < 1 ? this.far : undefined);
    this.isShown = presence * nearness === 1;
  }

  private startAfresh(): void {
    this.near.startAfresh();
    this.far?.stop();
  }

  private loadSimulation(): void {
    const { surface, triangles, outfit } = this.garment;
    const drawn = { positions: surface.welded.positions, indices: triangles };
    const proxy = this.plan.proxy && new ClothProxy(this.plan.proxy, drawn, outfit);
    const { positions, indices } = proxy?.mesh ?? drawn;
    const [settings, limits] = [this.settingsFor(proxy), this.limitsFor(proxy)];
    this.near.load({ rest: positions.slice(), triangles: indices, isMirrored: false, settings, limits }, proxy);
  }

  /** A change of proxy keeps the drawn shape, but not its speed. */
  private replaceSimulation(): void {
    const { near } = this;
    this.loadSimulation();
    this.simulation.setRest(this.rest.points, this.scale);
    if (near.state === "start" || this.isDormant) return this.reset();
    near.keptShape ??= this.output.points.slice();
    near.state = "restart";
    this.placeOnPose();
  }

  private limitsFor(proxy: ClothProxy | undefined): Limits {
    const { limits, explicit } = this.plan;
    return proxy?.takeLimits(limits, explicit, Math.abs(this.scale)) ?? limits;
  }

  private settingsFor(proxy: ClothProxy | undefined): SolverSettings {
    const scale = Math.abs(this.scale);
    return settingsOf(this.options, this.weather, this.garment.size(this.plan, scale), proxy && proxy.inset * scale);
  }

  private followRest(): void {
    if (!this.rest.follow()) return;
    const { outfit } = this.garment;
    const scale = Math.cbrt(determinant(this.posed.referenceSpace));
    const resized = Math.abs(scale / this.scale - 1) > RESIZE_STEP;
    if (resized) this.scale = scale;
    this.simulation.setRest(this.rest.points, this.scale);
    if (!resized || !outfit) return;
    this.change(this.shares, ["maxDistance"]);
    if (!isLikelyWearer(Math.abs(scale) * outfit.height)) tellUnits(this.garment.meshes);
  }

  private followWeather(): void {
    if (this.weather.follow(this.options, this.garment.wearerMesh.getScene())) return;
    this.warn("the wind or gravity is not finite, or is out of range, so the cloth was reset.");
    this.startAfresh();
  }
}
