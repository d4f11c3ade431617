import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { DrapeError } from "../../kernel/core.js";
import { type BackgroundWork, DrapeBehavior } from "../behavior/drapeBehavior.js";
import { meshesOf } from "../mesh/findMeshes.js";
import { checkNotInstanced } from "../mesh/meshLayer.js";
import { membersOn } from "../mesh/stack.js";
import type { Task } from "../workers/task.js";
import type { FitRunOptions } from "./fitOptions.js";
import { type FitJob, type Fitted, Fitting } from "./fitting.js";

/** What the fitting Behaviors share: they compute in slices, and again whenever an option changes. */
export abstract class FitBehavior<Options extends FitRunOptions, Result extends Fitted> extends DrapeBehavior<
  Options,
  Fitting<Options, Result>
> {
  declare worker: boolean;
  declare onProgress: ((done: number) => void) | undefined;
  declare signal: AbortSignal | undefined;
  /** A signal guards the work up to its first result. A timeout that fires later must not undo that. */
  private spentSignal: AbortSignal | undefined;

  /** The share done, from 0 to 1, while a result is being computed or waits its turn. */
  get progress(): number | undefined {
    return this.work?.progress;
  }

  /** Reads both meshes afresh and fits again. Await `whenReadyAsync()` for the result. */
  refit(): void {
    this.work?.run(this.jobFor(this.attachedNode!, this.options));
  }

  /** The same as `refit`. */
  rebind(): void {
    this.refit();
  }

  protected override get backgroundWork(): BackgroundWork | undefined {
    return this.work;
  }

  protected override get stackOrder(): number {
    return this.work?.job.order ?? this.orderAt(this.stageOf(this.options));
  }

  protected start(node: TransformNode): Fitting<Options, Result> {
    this.check(this.options); // a vector or a list may have been edited in place
    return new Fitting(this.jobFor(node, this.options), (job) => this.compute(job), {
      signal: () => (this.options.signal === this.spentSignal ? undefined : this.options.signal),
      onProgress: (done) => this.options.onProgress?.(done),
      onShown: () => (this.spentSignal = this.options.signal),
    });
  }

  protected change(fitting: Fitting<Options, Result>, options: Options, key: keyof Options): void {
    if (key === "onProgress" || key === "worker" || (key === "signal" && !fitting.failure)) return;
    const job = this.jobFor(this.attachedNode!, options);
    if (fitting.isCurrent && !fitting.failure && this.adjust?.(fitting.result!, options, key)) {
      fitting.job = job;
    } else if (key === "weights" && fitting.result && fitting.pending) {
      fitting.runNext(job); // a brush sets them in every frame, and starting over each time would never show a result
    } else {
      this.options = options; // the first slice runs at once, and asks for the signal
      fitting.run(job);
    }
  }

  /** Gives a result a changed option without computing it anew, if it can. */
  protected adjust?(result: Result, options: Options, key: keyof Options): boolean;

  /** One of `STAGES`. */
  protected abstract stageOf(options: Options): number;

  /** The meshes to fit to. Throws whatever can be known about `options` without computing. */
  protected abstract othersFor(meshes: AbstractMesh[], options: Options, order: number): AbstractMesh[];

  protected abstract compute(job: FitJob<Options>): Task<Result>;

  private jobFor(node: TransformNode, options: Options): FitJob<Options> {
    const { subject } = this;
    const meshes = meshesOf(node, subject);
    for (const mesh of meshes) checkNotInstanced(mesh, subject);
    const order = this.orderAt(this.stageOf(options));
    const others = this.othersFor(meshes, options, order);
    const reached = new Set(others);
    for (const mesh of reached)
      for (const { follows } of membersOn([mesh])) for (const next of follows) reached.add(next);
    if (meshes.some((mesh) => reached.has(mesh))) {
      throw new DrapeError(
        "INVALID_OPTION",
        `${subject}: "${others[0].name}" is itself fitted to this mesh. Remove that fit.`,
      );
    }
    return { subject, meshes, others, order, options };
  }
}

/** The meshes of the option `name`. Those being fitted are left out, so that a figure's root can be its own garment's target. */
export function otherMeshes(
  node: TransformNode | undefined,
  own: AbstractMesh[],
  name: string,
  subject: string,
): AbstractMesh[] {
  if (!node) throw new DrapeError("INVALID_OPTION", `${subject}: there is no ${name}. Give the mesh to fit to.`);
  const others = meshesOf(node, `${subject}, ${name}`).filter((mesh) => !own.includes(mesh));
  if (others.length > 0) return others;
  throw new DrapeError(
    "INVALID_OPTION",
    `${subject}: the ${name} "${node.name}" is the mesh itself. Give another mesh.`,
  );
}
