import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import { DrapeError } from "../../kernel/core.js";
import type { BackgroundWork, Running } from "../behavior/drapeBehavior.js";
import { authoredUnder } from "../mesh/meshLayer.js";
import { pendingUnder, restack, STAGES } from "../mesh/stack.js";
import { abortedError, type SliceOptions } from "../scene/runInSlices.js";
import { runTask, type Task } from "../workers/task.js";

/** What one computation of a fit works on. */
export interface FitJob<Options> {
  readonly subject: string;
  readonly meshes: AbstractMesh[];
  /** Those of the target or the source. */
  readonly others: AbstractMesh[];
  readonly order: number;
  readonly options: Options;
}

/** A computed fit. */
export interface Fitted {
  /** Why it has stopped following its target. */
  readonly failure?: unknown;
  /** Puts it on the meshes. Nothing lies over `order` during this call, nor during a later `dispose`. */
  show(): void;
  dispose(): void;
}

/** A fit that is being computed, or is on the meshes, or both: the old result stays until the new one is ready. */
export class Fitting<Options extends SliceOptions, Result extends Fitted> implements BackgroundWork, Running {
  pending: Promise<void> | undefined;
  /** Of the computation under way. */
  progress: number | undefined;
  job: FitJob<Options>;
  result: Result | undefined;
  /** Whether `result` is that of `job`. */
  isCurrent = false;
  private readonly compute: (job: FitJob<Options>) => Task<Result>;
  private readonly hooks: FittingHooks;
  private nextJob: FitJob<Options> | undefined;
  private shownAt = 0;
  private error: unknown;
  private cancel: (() => void) | undefined;

  constructor(job: FitJob<Options>, compute: (job: FitJob<Options>) => Task<Result>, hooks: FittingHooks) {
    this.job = job;
    this.compute = compute;
    this.hooks = hooks;
    this.run(job);
  }

  get failure(): unknown {
    return this.error ?? (this.isCurrent ? this.result?.failure : undefined);
  }

  get follows(): readonly AbstractMesh[] {
    return this.job.others;
  }

  /** Drops any computation under way, and starts this one. */
  run(job: FitJob<Options>): void {
    this.cancel?.();
    if (job.order !== this.job.order) this.show(undefined);
    this.job = job;
    this.nextJob = undefined;
    this.progress = 0;
    this.error = undefined;
    this.isCurrent = false;
    const controller = new AbortController();
    const work = this.compute(job);
    const cancel = (this.cancel = () => {
      controller.abort();
      work.return(undefined as never);
    });
    this.pending = this.finish(job, work, controller.signal)
      .catch((error: unknown) => {
        if (controller.signal.aborted) return;
        this.error = error;
        if (!(error instanceof DrapeError && error.code === "ABORTED")) Logger.Error(String(error));
      })
      .then(() => {
        if (this.cancel !== cancel) return;
        this.pending = this.cancel = this.progress = undefined;
        if (this.nextJob) this.run(this.nextJob);
      });
  }

  /** Starts this computation once the one under way has ended. */
  runNext(job: FitJob<Options>): void {
    this.nextJob = job;
  }

  dispose(): void {
    this.nextJob = undefined;
    this.cancel?.();
    this.show(undefined);
  }

  private async finish(job: FitJob<Options>, work: Task<Result>, cancelled: AbortSignal): Promise<void> {
    const { subject, meshes, others, order } = job;
    const next = (): Promise<void> | undefined => pendingUnder(meshes, order) ?? pendingUnder(others, STAGES.last);
    for (let pending = next(); pending && !cancelled.aborted; pending = next()) await pending;
    const checkSignal = (): void => {
      const signal = this.hooks.signal();
      if (signal?.aborted) throw abortedError(subject, signal);
    };
    checkSignal();
    const inputs = meshes.map((mesh) => authoredUnder(mesh, order).geometry!);
    const counts = inputs.map((geometry) => geometry?.getTotalVertices());
    const onProgress = (done: number): void => {
      if (!cancelled.aborted) this.progress = done;
      // Deferred, so that no callback runs, or removes the Behavior, inside the call that adds it.
      queueMicrotask(() => cancelled.aborted || this.hooks.onProgress(done));
      checkSignal();
    };
    const result = await runTask(work, subject, { signal: cancelled, onProgress });
    try {
      if (cancelled.aborted) throw abortedError(subject, cancelled);
      checkSignal();
      const changed = meshes.find(
        (mesh, i) => authoredUnder(mesh, order).geometry !== inputs[i] || inputs[i].getTotalVertices() !== counts[i],
      );
      if (changed) throw meshChangedError(subject, changed);
    } catch (error) {
      result.dispose();
      throw error;
    }
    this.hooks.onShown();
    this.show(result);
    this.isCurrent = !this.nextJob;
    this.hooks.onProgress(1);
  }

  private show(result: Result | undefined): void {
    const {
      result: old,
      job: { meshes, order },
    } = this;
    if (!old && !result) return;
    restack(meshes, old ? this.shownAt : order, () => {
      old?.dispose();
      this.result = result;
      this.shownAt = order;
      result?.show();
    });
  }
}

/** The Behavior's own, since they may be replaced while a computation is under way. */
export interface FittingHooks {
  signal(): AbortSignal | undefined;
  onProgress(done: number): void;
  onShown(): void;
}

export function meshChangedError(subject: string, mesh: AbstractMesh, remedy = "Call refit()."): DrapeError {
  return mesh.isDisposed()
    ? new DrapeError("MESH_CHANGED", `${subject}: "${mesh.name}" has been disposed. Use another mesh.`)
    : new DrapeError("MESH_CHANGED", `${subject}: "${mesh.name}" has other vertices than when it was read. ${remedy}`);
}
