// The level of detail between full cloth and skinning. A few dozen particles sway, in turn with other figures'.
// Only their offsets are written, so the GPU still skins the garment in every frame.
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { dragOf, Skinner, Sway, type SwayInput, vec3At } from "../../kernel/core.js";
import { correctors } from "../mesh/correctiveTargets.js";
import { OffsetLayer } from "../mesh/offsetLayer.js";
import type { Cloth } from "./cloth.js";
import { type FarPlan, planFar } from "./farPlan.js";
import { Inertia } from "./inertia.js";

/** What far cloth takes from the cloth that it stands in for. */
type Whole = Pick<Cloth, "garment" | "posed" | "plan" | "simulation" | "options" | "weather" | "scale" | "ladder">;

export class FarCloth {
  readonly sway: Sway;
  readonly plan: FarPlan;
  isRunning = false;
  /** Set if the last step moved nothing. */
  isAsleep = false;
  /** Set once someone else has posed the wearer's skeleton since the last step, as drawing it does. */
  hasRecentPose = false;
  private readonly cloth: Whole;
  private readonly inertia: Inertia;
  private readonly input: SwayInput;
  private readonly onPosed: { remove(): void } | undefined;
  private readonly layers: OffsetLayer[] = [];
  /** Each mesh's vertices before skinning. */
  private readonly positions: Float32Array[];
  private blend = 0;
  private reshapes = -1;
  private skin: { skinner: Skinner; points: Float32Array } | undefined;

  /** For a worn garment of which something hangs. */
  constructor(cloth: Whole) {
    const { garment, posed, simulation, weather } = (this.cloth = cloth);
    const { outfit, surface, wearerMesh } = garment;
    const scale = Math.abs(cloth.scale);
    const { proxy, points, outward, slopes, sinks } = (this.plan = planFar(garment, cloth.plan, simulation, scale));
    const { limits } = cloth.plan;
    const { settings } = simulation.model;
    const hangings = Array.from(points, (point, i) => ({
      outward: vec3At(outward, i),
      slope: slopes[i],
      maxDistance: limits.maxDistance[point],
      gap: scale * outfit!.gaps[point],
      backstop: scale * sinks[point],
      animDrive: limits.animDrive![point],
      anchor: proxy.anchors[i],
      source: surface.sourceOfPoint[point],
    }));
    const [drag, { gustiness }] = [dragOf(settings), settings];
    this.sway = new Sway(posed.rigging, { points, hangings, edge: scale * proxy.edge, drag, gustiness });
    this.plan.users++;
    const { velocity, spin } = (this.inertia = new Inertia(wearerMesh));
    const { gravity, wind } = weather;
    this.input = { seconds: 0, origin: posed.origin, centre: new Float64Array(3), velocity, spin, gravity, wind };
    this.positions = surface.sources.map(({ positions }) => positions.slice());
    this.onPosed = wearerMesh.skeleton?.onBeforeComputeObservable.add(() => (this.hasRecentPose = true));
  }

  /** Call once the surface's joints have been read. `blend` is the share of the motion that shows. */
  step(seconds: number, blend: number): void {
    const { sway, inertia, input, cloth } = this;
    const { matrices, rigging, reshapes } = cloth.posed;
    if (!this.isRunning) sway.reset();
    if (reshapes !== this.reshapes) sway.reshape(rigging.rest);
    this.reshapes = reshapes;
    inertia.watch(input.centre, seconds);
    if (seconds > 0) inertia.measure(seconds, cloth.options);
    input.seconds = seconds;
    sway.step(matrices, input, blend);
    this.isAsleep = this.isRunning && !cloth.posed.moved && sway.isStill && blend === this.blend;
    if (!this.isAsleep) this.moveVertices();
    this.blend = blend;
    this.isRunning = true;
    this.hasRecentPose = false;
  }

  /** Takes the meshes over if need be. */
  show(): void {
    const { layers, positions } = this;
    const { sources } = this.cloth.garment.surface;
    for (let s = 0; s < sources.length; s++) {
      const mesh = sources[s].mesh as Mesh;
      if (!mesh.isDisposed() && !(this.isAsleep && layers[s]))
        (layers[s] ??= new OffsetLayer(mesh, positions[s])).upload();
    }
  }

  /** Moves the garment's points its share of the way to where `show` would draw them. */
  mixInto(points: Float32Array): void {
    const share = 1 - this.cloth.ladder!.nearness;
    const { rigging, matrices, surface } = this.cloth.posed;
    const { sourceOfPoint, firstVertices, welded } = surface;
    const { skinner, points: own } = (this.skin ??= { skinner: new Skinner(rigging), points: points.slice() });
    for (let point = 0; point < sourceOfPoint.length; point++) {
      const s = sourceOfPoint[point];
      const from = 3 * (welded.vertexOfPoint[point] - firstVertices[s]);
      for (let k = 0; k < 3; k++) own[3 * point + k] = this.positions[s][from + k];
    }
    skinner.setRest(own);
    skinner.pose(matrices, own);
    for (let i = 0; i < points.length; i++) points[i] += share * (own[i] - points[i]);
  }

  /** Gives the meshes back, until the next `show`. */
  release(): void {
    while (this.layers.length > 0) this.layers.pop()?.release();
  }

  /** The next step starts from the pose. */
  stop(): void {
    this.release();
    this.isRunning = false;
  }

  dispose(): void {
    this.release();
    this.onPosed?.remove();
    this.skin?.skinner.dispose();
    this.sway.dispose();
    if (--this.plan.users === 0) for (const blend of this.plan.blends) blend.release();
  }

  private moveVertices(): void {
    const { sources } = this.cloth.posed.surface;
    for (let s = 0; s < sources.length; s++) {
      const positions = this.positions[s];
      positions.set(sources[s].positions);
      correctors.get(sources[s].mesh)?.addTo(positions);
      this.plan.blends[s].displace(this.sway, positions);
    }
  }
}
