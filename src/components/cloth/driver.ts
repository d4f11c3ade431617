import type { ClothSolver } from "../../kernel/core.js";
import type { PoseWatcher } from "./poseWatcher.js";
import type { RemoteCloth } from "./remoteCloth.js";
import type { Stride } from "./stride.js";

/** Runs a solver's frames in the page or on a worker, and hands the cloth's shape from one to the other. */
export class Driver {
  private readonly solver: ClothSolver;
  private readonly stride: Stride;
  private readonly shape: Float32Array;
  private remote: RemoteCloth | undefined;
  private worker: "none" | "starting" | "ready" | "lost" | "unwanted" = "none";
  private onWorker = false;

  constructor(solver: ClothSolver, stride: Stride, pointCount: number) {
    this.solver = solver;
    this.stride = stride;
    this.shape = new Float32Array(3 * pointCount);
  }

  get isOnWorker(): boolean {
    return this.onWorker;
  }

  get isAsleep(): boolean {
    return (this.onWorker ? this.remote! : this.solver).isAsleep;
  }

  /** Call before a frame's targets change. `mayWait` is false for a frame whose result is wanted at once. */
  choose(wantsWorker: boolean, mayWait: boolean): void {
    const { stride, shape, solver } = this;
    if (wantsWorker && this.worker === "none") this.startWorker();
    // A body with mass must be pushed back in the frame that it pushes.
    const onWorker = wantsWorker && mayWait && this.worker === "ready" && !solver.ties.anyHasMass();
    if (onWorker !== this.onWorker) {
      this.read(shape);
      this.onWorker = onWorker;
      this.restart(shape);
      if (!onWorker) solver.setWeather(stride.gravity, stride.wind);
    }
    if (wantsWorker || !this.remote) return;
    this.remote.dispose();
    this.remote = undefined;
    this.worker = "none";
  }

  /** Puts the cloth at rest: in `shape`, or else on its targets. */
  restart(shape?: Float32Array): void {
    const { solver, stride: { targets, origin, carriage } } = this;
    if (this.onWorker) return this.remote!.restart(targets, carriage, shape);
    solver.reset(targets, origin);
    if (shape) solver.moveTo(shape, origin);
  }

  /** Takes the cloth along, as it is, through the watcher's latest motion. */
  teleport({ motion, from, to }: PoseWatcher): void {
    const { solver, stride, shape } = this;
    if (this.onWorker) {
      this.read(shape);
      return this.restart(shape);
    }
    solver.teleport(motion, from, to);
    solver.setTargets(stride.targets, stride.origin);
    solver.carry();
  }

  /** False if the motion overflowed, and the cloth was reset. */
  advance(): boolean {
    const { solver, stride } = this;
    if (this.onWorker) {
      this.remote!.advance(stride);
      return !this.remote!.hasOverflowed;
    }
    solver.setQuality(stride.quality);
    solver.setTargets(stride.targets, stride.origin);
    if (stride.seconds > 0) solver.carryAlong(stride.centre, stride.velocity, stride.spin, stride.seconds);
    return solver.advance(stride.seconds);
  }

  /** Writes the particles, relative to the stride's origin. */
  read(out: Float32Array): void {
    const { stride } = this;
    if (this.onWorker) this.remote!.read(stride.targets, stride.carriage, out);
    else this.solver.read(out, stride.origin);
  }

  /** As the solver's. */
  readContacts(out: Float32Array): void {
    if (this.onWorker) out.set(this.remote!.contacts);
    else this.solver.readContacts(out);
  }

  dispose(): void {
    this.remote?.dispose();
    this.worker = "unwanted";
  }

  private startWorker(): void {
    const lose = (): void => void (this.worker === "unwanted" || (this.worker = "lost"));
    this.worker = "starting";
    import("./remoteCloth.js")
      .then(({ RemoteCloth }) => (this.worker === "starting" ? RemoteCloth.host(this.solver, lose) : undefined))
      .then((remote) => {
        if (this.worker !== "starting") return remote?.dispose();
        this.remote = remote;
        this.worker = remote ? "ready" : "lost";
      }, lose);
  }
}
