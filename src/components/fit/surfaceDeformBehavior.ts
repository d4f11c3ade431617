import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import {
  bindSurface,
  BoundSurface,
  type MeshData,
  type ParameterTable,
  SURFACE_DEFORM_PARAMETERS,
  type SurfaceDeformOptions,
} from "../../kernel/core.js";
import { STAGES } from "../mesh/stack.js";
import { jobInTask, type Task } from "../workers/task.js";
import { FitBehavior, otherMeshes } from "./fitBehavior.js";
import { FIT_RUN_PARAMETERS, type FitPose, type FitRunOptions, nodeParameter, POSE_PARAMETER } from "./fitOptions.js";
import type { FitJob } from "./fitting.js";
import { ShapeFit } from "./shapeFit.js";
import { poseTogether, type Stance, WorldShape } from "./worldShape.js";

/** {@link SURFACE_DEFORM_BEHAVIOR_PARAMETERS} gives ranges and defaults. */
export interface SurfaceDeformBehaviorOptions extends SurfaceDeformOptions, FitRunOptions {
  target?: TransformNode;
  pose?: FitPose;
}

const SURFACE_DEFORM_BEHAVIOR_PARAMETERS: ParameterTable<SurfaceDeformBehaviorOptions> = {
  target: nodeParameter("The mesh to follow, as it is drawn: moved, skinned, morphed or simulated."),
  ...SURFACE_DEFORM_PARAMETERS,
  pose: POSE_PARAMETER,
  ...FIT_RUN_PARAMETERS,
};

/** How the two meshes stood when they were first bound. The target may have moved far by the time of a later binding. */
interface Meeting {
  /** What it holds for. */
  key: unknown[];
  stance: Stance;
  origin: Float64Array;
  target: MeshData;
}

/**
 * Makes a mesh follow another's surface, keeping the place that it had on it when the Behavior was added.
 * @example
 * coatProxy.addBehavior(new ClothBehavior());
 * coat.addBehavior(new SurfaceDeformBehavior({ target: coatProxy }));
 */
export class SurfaceDeformBehavior extends FitBehavior<SurfaceDeformBehaviorOptions, ShapeFit> {
  declare target: TransformNode | undefined;
  declare falloff: number;
  declare pose: FitPose;
  private meeting: Meeting | undefined;

  static {
    this.defineOptions(this.prototype, SURFACE_DEFORM_BEHAVIOR_PARAMETERS);
  }

  constructor(options: SurfaceDeformBehaviorOptions & { enabled?: boolean } = {}) {
    super("SurfaceDeform", SURFACE_DEFORM_BEHAVIOR_PARAMETERS, options);
  }

  /** Binds again, from the mesh's own shape to the target as it is now. */
  override refit(): void {
    this.meeting = undefined;
    super.refit();
  }

  override detach(): void {
    super.detach();
    this.meeting = undefined;
  }

  protected stageOf(): number {
    return STAGES.surfaceDeform;
  }

  protected othersFor(meshes: AbstractMesh[], { target }: SurfaceDeformBehaviorOptions): AbstractMesh[] {
    return otherMeshes(target, meshes, "target", this.subject);
  }

  protected *compute(job: FitJob<SurfaceDeformBehaviorOptions>): Task<ShapeFit> {
    const own = new WorldShape(job.meshes, job.subject, job.order);
    const target = new WorldShape(job.others, `${job.subject}, target`);
    let fit: ShapeFit | undefined;
    try {
      const meeting = this.meet(own, target, job);
      const morphedThen = own.surface.sources.map(({ positions }) => positions.slice());
      yield 0.1;
      const { falloff, worker } = job.options;
      const bound = new BoundSurface(
        yield* jobInTask(
          { name: "bindSurface", job: bindSurface, args: [own.mesh, meeting.target, { falloff }], worker },
          0.1,
          0.95,
        ),
      );
      const move = (out: Float32Array): void => void bound.evaluate(target.points, out);
      const mover = { morphedThen, move, dispose: () => bound.dispose() };
      return (fit = new ShapeFit(job, own, target, own.points.slice(), mover));
    } finally {
      if (!fit) for (const shape of [own, target]) shape.dispose();
    }
  }

  private meet(
    own: WorldShape,
    target: WorldShape,
    { options, subject }: FitJob<SurfaceDeformBehaviorOptions>,
  ): Meeting {
    const key = [options.target, options.pose, own.surface.jointCount, target.surface.pointCount];
    if (this.meeting?.key.every((value, i) => value === key[i])) {
      own.stand(this.meeting.stance, this.meeting.origin);
      return this.meeting;
    }
    poseTogether(own, target, options.pose!, subject);
    const stance = own.stance.map((matrix) => matrix.slice());
    return (this.meeting = {
      key,
      stance,
      origin: own.origin.slice(),
      target: { ...target.mesh, positions: target.points.slice() },
    });
  }
}
