import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import {
  checkLevels,
  MAX_FIT_VERTICES,
  MultiresSculpt,
  type ParameterTable,
  REPROJECT_PARAMETERS,
  ReprojectionReport,
  type ReprojectOptions,
  reprojectVertices,
  stageOfWork,
} from "../../kernel/core.js";
import { isNode } from "../mesh/findMeshes.js";
import { authoredUnder } from "../mesh/meshLayer.js";
import { STAGES } from "../mesh/stack.js";
import { Surface } from "../mesh/surface.js";
import { jobInTask, type Task } from "../workers/task.js";
import { missesOnCage, readCage } from "./cage.js";
import { FitBehavior, otherMeshes } from "./fitBehavior.js";
import { FIT_RUN_PARAMETERS, type FitRunOptions } from "./fitOptions.js";
import type { FitJob, Fitted } from "./fitting.js";
import { outwardTriangles } from "./outward.js";
import { morphInfluencesOf, RefinedFit } from "./refinedFit.js";

/** {@link REPROJECT_BEHAVIOR_PARAMETERS} gives units, ranges and defaults. */
export interface ReprojectBehaviorOptions extends Omit<ReprojectOptions, "spread">, FitRunOptions {
  source?: TransformNode | MultiresSculpt;
}

const REPROJECT_BEHAVIOR_PARAMETERS: ParameterTable<ReprojectBehaviorOptions> = {
  source: {
    default: undefined,
    help: "The detailed mesh, or a sculpt in world space.",
    expects: "a mesh, the parent of a mesh's primitives, or a MultiresSculpt",
    accepts: (value) => isNode(value) || value instanceof MultiresSculpt,
  },
  levels: REPROJECT_PARAMETERS.levels,
  maxDistance: REPROJECT_PARAMETERS.maxDistance,
  ...FIT_RUN_PARAMETERS,
};

interface Reprojected extends Fitted {
  readonly report: ReprojectionReport;
  readonly misses: Uint8Array;
}

/**
 * Subdivides a cage and gives it another mesh's detail, keeping its UVs, materials, skinning and morphs. Skinned meshes
 * are taken in their bind pose. If under half of the vertices hit, the mesh stays as it is and `report` says why.
 * @example
 * cage.addBehavior(new ReprojectBehavior({ source: sculpt, levels: 3 }));
 */
export class ReprojectBehavior extends FitBehavior<ReprojectBehaviorOptions, Reprojected> {
  declare source: TransformNode | MultiresSculpt | undefined;
  declare levels: number | undefined;
  declare maxDistance: number | undefined;

  static {
    this.defineOptions(this.prototype, REPROJECT_BEHAVIOR_PARAMETERS);
  }

  constructor(options: ReprojectBehaviorOptions & { enabled?: boolean } = {}) {
    super("Reproject", REPROJECT_BEHAVIOR_PARAMETERS, options);
  }

  /** How the latest reprojection went. There is none before the first is ready, nor while the Behavior is off. */
  get report(): ReprojectionReport | undefined {
    return this.work?.result?.report;
  }

  /** 1 for each vertex whose ray found nothing, in the mesh as it is drawn, with primitives numbered one after another. */
  get misses(): Uint8Array | undefined {
    return this.work?.result?.misses;
  }

  protected stageOf(): number {
    return STAGES.reproject;
  }

  protected othersFor(
    meshes: AbstractMesh[],
    { source, levels }: ReprojectBehaviorOptions,
    order: number,
  ): AbstractMesh[] {
    const geometries = meshes.map((mesh) => authoredUnder(mesh, order).geometry!);
    const corners = geometries.reduce(
      (sum, geometry) => sum + (geometry.getTotalIndices() || geometry.getTotalVertices()),
      0,
    );
    // The fewest that there can be, if every pair of triangles turns out to be a quad.
    checkLevels(levels ?? 0, Math.floor((2 * corners) / 3), this.subject);
    return source instanceof MultiresSculpt ? [] : otherMeshes(source, meshes, "source", this.subject);
  }

  protected *compute({ subject, meshes, others, order, options }: FitJob<ReprojectBehaviorOptions>): Task<Reprojected> {
    const { source, maxDistance, worker } = options;
    const sculpt = source instanceof MultiresSculpt ? source : undefined;
    const levels = options.levels ?? sculpt?.topLevel;
    const surface = new Surface(meshes, subject, MAX_FIT_VERTICES, sculpt && [0, 0, 0], order);
    const influences = morphInfluencesOf(surface);
    yield 0.02;
    const detailed = sculpt ?? new Surface(others, `${subject}, source`, MAX_FIT_VERTICES, surface.anchor);
    yield 0.05;
    const { positions, indices, faceSizes } =
      detailed instanceof Surface
        ? { positions: detailed.welded.positions, indices: outwardTriangles(detailed), faceSizes: undefined }
        : detailed.evaluate(detailed.topLevel);
    const cage = yield* stageOfWork(readCage(surface, order), 0.05, 0.1);
    checkLevels(levels ?? 0, cage.mesh.indices.length, subject);
    const args: Parameters<typeof reprojectVertices> = [
      { positions, indices, faceSizes },
      cage.mesh,
      { levels, maxDistance },
    ];
    const result = yield* jobInTask({ name: "reprojectVertices", job: reprojectVertices, args, worker }, 0.1, 0.8);
    const report = new ReprojectionReport(result.misses.length, result.hit, result.maxDistance);
    if (report.warning) {
      const show = (): void => Logger.Warn(`${subject}: the mesh is unchanged. ${report}`);
      return { report, misses: missesOnCage(surface, cage, result.misses), show, dispose: () => undefined };
    }
    const fit = yield* stageOfWork(RefinedFit.of(surface, cage, result, influences, order), 0.8, 0.95);
    return { report, misses: fit.asDrawn(result.misses), show: () => fit.show(), dispose: () => fit.dispose() };
  }
}
