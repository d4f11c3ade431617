import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import {
  checkOnePerVertex,
  describe,
  DrapeError,
  resolveShrinkwrapOptions,
  SHRINKWRAP_PARAMETERS,
  type ShrinkwrapOptions,
} from "../../kernel/core.js";
import { layerFrom } from "../mesh/meshLayer.js";
import { checkMorphable } from "../mesh/morphCopy.js";
import { pendingUnder, restack, STAGES } from "../mesh/stack.js";
import { countVertices } from "../mesh/surface.js";
import type { VectorLike } from "../scene/vectors.js";
import type { Task } from "../workers/task.js";
import { FitBehavior, otherMeshes } from "./fitBehavior.js";
import type { FitPose } from "./fitOptions.js";
import type { FitJob } from "./fitting.js";
import { addFitAsMorphTarget } from "./keepAsMorphTarget.js";
import { SHRINKWRAP_BEHAVIOR_PARAMETERS, type ShrinkwrapBehaviorOptions } from "./shrinkwrapOptions.js";
import { kernelOptionsOf, wrap, type WrapFit } from "./wrap.js";
import type { WrapTally } from "./wrapTally.js";

/**
 * Moves a mesh onto another, once or live. Its skinning and morphs go on working. Each option is also a property, and
 * changing one wraps again.
 * @example
 * belt.addBehavior(new ShrinkwrapBehavior({ target: body, offset: 0.004 }));
 * shirt.addBehavior(new ShrinkwrapBehavior({ target: body, offset: 0.003, smoothing: 10, clearFaces: true }));
 */
export class ShrinkwrapBehavior extends FitBehavior<ShrinkwrapBehaviorOptions, WrapFit> {
  declare target: TransformNode | undefined;
  declare method: Required<ShrinkwrapOptions>["method"];
  declare snap: Required<ShrinkwrapOptions>["snap"];
  declare offset: number;
  declare maxDistance: number | undefined;
  declare weights: number | ArrayLike<number>;
  declare direction: VectorLike | undefined;
  declare positive: boolean;
  declare negative: boolean;
  declare matchNormals: boolean;
  declare smoothing: number;
  declare clearFaces: boolean;
  declare live: boolean;
  declare pose: FitPose;

  static {
    this.defineOptions(this.prototype, SHRINKWRAP_BEHAVIOR_PARAMETERS);
  }

  constructor(options: ShrinkwrapBehaviorOptions & { enabled?: boolean } = {}) {
    super("Shrinkwrap", SHRINKWRAP_BEHAVIOR_PARAMETERS, options);
  }

  /** How many of the mesh's vertices found a place on the target. Like `misses`, it is there while a result is shown. */
  get hits(): number | undefined {
    return this.tally?.hits;
  }

  /** 1 for each vertex that looked for a place and found none, with primitives numbered one after another. */
  get misses(): Uint8Array | undefined {
    return this.tally?.misses;
  }

  /**
   * Makes a one-time result a morph target of the mesh's own, at full influence, and disables the Behavior. The target
   * stays when the Behavior is removed. Returns one for each primitive.
   */
  keepAsMorphTarget(name = "Shrinkwrap"): MorphTarget[] {
    const { work, subject } = this;
    const refuse = (why: string): DrapeError =>
      new DrapeError("INVALID_STATE", `${subject}: there is no result to keep. ${why}`);
    if (typeof name !== "string")
      throw new DrapeError("INVALID_ARGUMENT", `${subject}: the name is ${describe(name)}. Give a string.`);
    if (this.live) throw refuse("Set live to false, and await whenReadyAsync().");
    if (!work?.isCurrent) throw refuse("Add it to a mesh, enable it, and await whenReadyAsync().");
    const { meshes, order } = work.job;
    if (meshes.some((mesh) => layerFrom(mesh, -Infinity)!.order < order)) {
      throw refuse(
        "It is built on another fit, and the mesh's own vertices cannot morph to it. Keep or remove that fit first.",
      );
    }
    for (const mesh of meshes) checkMorphable(mesh, subject);
    const { parts } = work.result!.reshaper;
    let targets: MorphTarget[] = [];
    restack(meshes, order, () => {
      this.enabled = false;
      targets = parts.map((part) => addFitAsMorphTarget(part, name));
    });
    return targets;
  }

  protected stageOf({ live }: ShrinkwrapBehaviorOptions): number {
    return live ? STAGES.wrapLive : STAGES.wrapOnce;
  }

  protected othersFor(meshes: AbstractMesh[], options: ShrinkwrapBehaviorOptions, order: number): AbstractMesh[] {
    resolveShrinkwrapOptions({ ...kernelOptionsOf(options), weights: 1 }, 0, this.subject);
    // A reprojection that is under way will change the count.
    if (!pendingUnder(meshes, STAGES.wrapOnce)) {
      checkOnePerVertex(options.weights, countVertices(meshes, order), this.subject, "weights");
    }
    return otherMeshes(options.target, meshes, "target", this.subject);
  }

  protected *compute(job: FitJob<ShrinkwrapBehaviorOptions>): Task<WrapFit> {
    checkOnePerVertex(job.options.weights, countVertices(job.meshes, job.order), job.subject, "weights");
    return yield* wrap(job);
  }

  protected override adjust(fit: WrapFit, options: ShrinkwrapBehaviorOptions, key: string): boolean {
    if (!fit.mover || !Object.hasOwn(SHRINKWRAP_PARAMETERS, key)) return false;
    fit.mover.configure(options);
    fit.update();
    return true;
  }

  private get tally(): WrapTally | undefined {
    const fit = this.work?.result;
    return fit?.mover?.tally ?? fit?.tally;
  }
}
