import {
  type ClothBackend,
  type ClothModel,
  type ColliderBody,
  type FrameInput,
  type Limits,
  LocalBackend,
  type ModelPart,
  type SolverSettings,
} from "../../kernel/core.js";
import type { Affine } from "../scene/affine.js";
import type { ClothProxy } from "./clothProxy.js";
import { Holds } from "./holds.js";

/** The parts of a frame's input that belong to the cloth, and outlive a change of proxy. */
export type Motion = Omit<FrameInput, "seconds" | "quality" | "targets">;

/** A model on a backend. It is given the drawn mesh's points, whether it simulates those or a proxy. */
export class Simulation {
  readonly model: ClothModel;
  readonly input: FrameInput;
  readonly proxy: ClothProxy | undefined;
  readonly holds = new Holds(() => this.setLimits(this.limits));
  backend: ClothBackend;
  /** Per particle, without the holds. */
  limits: Limits;
  private bodies: readonly ColliderBody[] = [];
  /** A worker's backend stays while the page takes a frame or two, since it is slow to start. */
  private remote: ClothBackend | "none" | "starting" | "lost" = "none";
  private readonly referenceSpace: Affine;
  private readonly particles: Float32Array;
  private contacts: Float32Array | undefined;

  /** It owns `proxy`. `referenceSpace` takes bind space to the world, for the cloth as a whole. */
  constructor(model: ClothModel, proxy: ClothProxy | undefined, motion: Motion, referenceSpace: Affine) {
    this.model = model;
    this.limits = model.limits;
    this.proxy = proxy;
    this.referenceSpace = referenceSpace;
    this.input = { ...motion, seconds: 0, quality: 1, targets: new Float32Array(model.rest.length) };
    this.particles = new Float32Array(model.rest.length);
    this.backend = new LocalBackend(model);
  }

  get isOnWorker(): boolean {
    return this.backend === this.remote;
  }

  /** A body with mass must be pushed back in the frame that it pushes. */
  get meetsMass(): boolean {
    for (let i = 0; i < this.bodies.length; i++) if (this.bodies[i].mass < Infinity) return true;
    return false;
  }

  setSettings(settings: SolverSettings): void {
    this.model.settings = settings;
    this.update("settings");
  }

  setLimits(limits: Limits): void {
    this.limits = limits;
    this.model.limits = { ...limits, maxDistance: this.holds.pin(limits.maxDistance) };
    this.update("limits");
  }

  /** `scale` is the mesh's size relative to its bind space; negative if it is mirrored. */
  setRest(points: Float32Array, scale: number): void {
    this.model.rest.set(this.proxy?.takeRest(points, scale) ?? points);
    this.model.isMirrored = scale < 0;
    this.update("rest");
  }

  setColliders(bodies: readonly ColliderBody[]): void {
    this.backend.setColliders((this.bodies = bodies));
  }

  /** Sets the input's targets for a pose of the drawn mesh. */
  aimAt(pose: Float32Array, scale: number): void {
    const { targets, origin } = this.input;
    targets.set(this.proxy?.gather(pose, scale) ?? pose);
    this.holds.steer(targets, origin);
  }

  /** Puts the cloth at rest: in a shape of the drawn mesh, or else on its targets. */
  restart(shape: Float32Array | undefined, scale: number): void {
    this.backend.restart(this.input, shape && (this.proxy?.gather(shape, scale) ?? shape));
  }

  settle(seconds: number): void {
    if (this.backend instanceof LocalBackend) this.backend.settle(this.input, seconds);
  }

  /** Call before a frame's targets change. `mayWait` is false for a frame whose result is wanted at once. */
  chooseBackend(wantsWorker: boolean, mayWait: boolean): void {
    if (wantsWorker && this.remote === "none") this.startWorker();
    const { remote } = this;
    if (typeof remote !== "object") return;
    const isWanted = wantsWorker && mayWait && !this.meetsMass;
    if (isWanted !== this.isOnWorker) this.handOver(isWanted ? remote : new LocalBackend(this.model));
    if (!wantsWorker) this.endWorker("none");
  }

  /** The result is overwritten by the next call. */
  readParticles(out = this.particles): Float32Array {
    this.backend.read(this.input, out);
    return out;
  }

  /** As the backend's. The result is overwritten by the next call. */
  readContacts(): Float32Array {
    this.backend.readContacts((this.contacts ??= new Float32Array((4 * this.particles.length) / 3)));
    return this.contacts;
  }

  dispose(): void {
    this.holds.clear();
    if (!this.isOnWorker) this.backend.dispose();
    this.endWorker("lost");
    this.proxy?.dispose();
  }

  private update(part: ModelPart): void {
    this.backend.update(this.model, part);
    if (typeof this.remote === "object" && !this.isOnWorker) this.remote.update(this.model, part);
  }

  private handOver(next: ClothBackend): void {
    const shape = this.readParticles();
    if (!this.isOnWorker) this.backend.dispose();
    this.backend = next;
    next.setColliders(this.bodies);
    next.restart(this.input, shape);
  }

  private startWorker(): void {
    const lose = (): void => {
      if (this.isOnWorker && this.remote !== "lost") this.handOver(new LocalBackend(this.model));
      this.endWorker("lost");
    };
    this.remote = "starting";
    import("./workerBackend.js")
      .then(({ WorkerBackend }) =>
        this.remote === "starting" ? WorkerBackend.host(this.model, this.referenceSpace, lose) : undefined,
      )
      .then((remote) => (this.remote === "starting" ? void (this.remote = remote ?? "lost") : remote?.dispose()), lose);
  }

  private endWorker(how: "none" | "lost"): void {
    if (typeof this.remote === "object") this.remote.dispose();
    this.remote = how;
  }
}
