import {
  finishWork,
  prepareShrinkwrap,
  SHRINKWRAP_PARAMETERS,
  shrinkwrapInSteps,
  type ShrinkwrapOptions,
  type Shrinkwrapper,
  stageOfWork,
  type Vec3,
} from "../../kernel/core.js";
import { componentOf, toTuple } from "../scene/vectors.js";
import { jobInTask, type Task } from "../workers/task.js";
import type { FitJob } from "./fitting.js";
import { type Mover, ShapeFit } from "./shapeFit.js";
import type { ShrinkwrapBehaviorOptions } from "./shrinkwrapOptions.js";
import { poseTogether, WorldShape } from "./worldShape.js";
import { tallyOf, type WrapTally } from "./wrapTally.js";

/** A live fit has no tally of its own: its mover has. */
export type WrapFit = ShapeFit<LiveWrap> & { readonly tally?: WrapTally };

export function* wrap(job: FitJob<ShrinkwrapBehaviorOptions>): Task<WrapFit> {
  const { subject, options } = job;
  const own = new WorldShape(job.meshes, subject, job.order);
  const target = new WorldShape(job.others, `${subject}, target`);
  let wrapper: Shrinkwrapper | undefined;
  let live: WrapFit | undefined;
  try {
    poseTogether(own, target, options.live ? "current" : options.pose!, subject);
    target.faceTowards(own.points);
    yield 0.1;
    const args: Parameters<typeof shrinkwrapInSteps> = [own.mesh, target.mesh, settingsFor(own, options)];
    if (!options.live) {
      const once = { name: "shrinkwrapInSteps" as const, job: shrinkwrapInSteps, args, worker: options.worker };
      const { positions, outcomes } = yield* jobInTask(once, 0.1, 0.95);
      const tally = tallyOf(outcomes, own.surface.welded.pointOfVertex);
      return Object.assign(new ShapeFit<LiveWrap>(job, own, target, positions), { tally });
    }
    wrapper = yield* stageOfWork(prepareShrinkwrap(...args), 0.1, 0.3);
    const points = new Float32Array(own.points.length);
    yield* stageOfWork(wrapper.steps(points), 0.3, 0.95);
    return (live = new ShapeFit(job, own, target, points, new LiveWrap(own, target, wrapper, options)));
  } finally {
    if (!live) for (const held of [wrapper, own, target]) held?.dispose();
  }
}

/** The kernel's share of the options. */
export function kernelOptionsOf(options: ShrinkwrapBehaviorOptions): ShrinkwrapOptions {
  const picked = Object.keys(SHRINKWRAP_PARAMETERS).map((key) => [key, options[key as keyof ShrinkwrapOptions]]);
  // Lifting faces costs many times the wrap itself, which a frame cannot afford unasked.
  const snap = options.live && options.snap === "auto" ? "outsideSurface" : options.snap;
  return { ...Object.fromEntries(picked), snap, direction: options.direction && toTuple(options.direction) };
}

/** The same, with weights per welded point. Seam twins take their least. */
function settingsFor({ surface }: WorldShape, options: ShrinkwrapBehaviorOptions): ShrinkwrapOptions {
  const { weights } = options;
  if (typeof weights !== "object") return kernelOptionsOf(options);
  const ofPoint = new Float32Array(surface.pointCount).fill(1);
  surface.welded.pointOfVertex.forEach((point, vertex) => (ofPoint[point] = Math.min(ofPoint[point], weights[vertex])));
  return { ...kernelOptionsOf(options), weights: ofPoint };
}

class LiveWrap implements Mover {
  private readonly own: WorldShape;
  private readonly target: WorldShape;
  private wrapper: Shrinkwrapper;
  private options: ShrinkwrapBehaviorOptions;
  private direction: Vec3 | undefined;
  private mirrors: number;
  private reconfigured = false;
  private latestTally: WrapTally | undefined;

  constructor(own: WorldShape, target: WorldShape, wrapper: Shrinkwrapper, options: ShrinkwrapBehaviorOptions) {
    this.own = own;
    this.target = target;
    this.wrapper = wrapper;
    this.options = options;
    this.mirrors = this.readMirrors();
    this.configure(options);
  }

  /** Counted only when asked for, so that a frame makes no garbage. */
  get tally(): WrapTally {
    return (this.latestTally ??= tallyOf(this.wrapper.outcomes(), this.own.surface.welded.pointOfVertex));
  }

  configure(options: ShrinkwrapBehaviorOptions): void {
    const settings = settingsFor(this.own, options);
    this.wrapper.configure(settings);
    this.options = options;
    this.direction = settings.direction;
    this.reconfigured = true;
  }

  isStale(): boolean {
    return this.reconfigured || this.hasTurned;
  }

  move(out: Float32Array): void {
    const { own, target } = this;
    if (this.hasTurned) this.configure(this.options);
    if (this.mirrors !== this.readMirrors()) {
      // A mirrored mesh is inside out to the kernel until its faces are wound again.
      const rewound = finishWork(prepareShrinkwrap(own.mesh, target.mesh, settingsFor(own, this.options)));
      this.wrapper.dispose();
      this.wrapper = rewound;
      this.mirrors = this.readMirrors();
    }
    this.wrapper.setSource(own.points);
    this.wrapper.setTarget(target.points);
    this.wrapper.run(out);
    this.reconfigured = false;
    this.latestTally = undefined;
  }

  dispose(): void {
    this.wrapper.dispose();
  }

  /** Whether the direction has been edited in place. */
  private get hasTurned(): boolean {
    const { direction } = this;
    for (let k = 0; direction && k < 3; k++) if (componentOf(this.options.direction!, k) !== direction[k]) return true;
    return false;
  }

  private readMirrors(): number {
    return Number(this.own.mirrored) + 2 * Number(this.target.mirrored);
  }
}
