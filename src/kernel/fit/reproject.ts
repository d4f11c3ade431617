import { type AttributedMesh, checkAttributedMesh } from "../mesh/attributes.js";
import { boundsOf, pickPoints } from "../mesh/measure.js";
import { checkMesh, type MeshData } from "../mesh/meshData.js";
import { checkOptions, flagParameter, numberParameter, type ParameterTable } from "../parameters.js";
import { Surface } from "../spatial/surface.js";
import { basisOf } from "./detail.js";
import { checkLevels, mostLevels } from "./level.js";
import { MAX_FIT_VERTICES, MAX_LENGTH, MAX_LEVELS } from "../mesh/limits.js";
import { levelsOf, MultiresSculpt, recordPoints } from "./multiresSculpt.js";
import { ReprojectionReport } from "./reprojectionReport.js";
import { resample, type Resampled } from "./resample.js";
import { weldInSteps } from "./weldInSteps.js";
import { finish, stage, type Work } from "../work.js";

export interface ReprojectOptions {
  levels?: number;
  maxDistance?: number;
  spread?: boolean;
}

export interface ReprojectResult {
  sculpt: MultiresSculpt;
  report: ReprojectionReport;
}

export const REPROJECT_PARAMETERS: ParameterTable<ReprojectOptions> = {
  levels: numberParameter({
    default: undefined,
    min: 0,
    max: MAX_LEVELS,
    whole: true,
    help: "How often to subdivide the cage. Left out, as often as the old sculpt, or until it is about as dense as the old mesh.",
  }),
  maxDistance: numberParameter({
    default: undefined,
    unit: "m",
    min: 0,
    max: MAX_LENGTH,
    help: "How far a vertex looks along its normal, both ways. Left out, a tenth of the cage's diagonal.",
  }),
  spread: flagParameter({
    default: false,
    help: "Give each level its share of the detail, instead of putting it all in the top one.",
  }),
};

const REACH_PER_DIAGONAL = 0.1;

/**
 * Resamples a sculpt, or any mesh, onto a new cage in the same space.
 * @example
 * const { sculpt, report } = reproject(scan, cage, { levels: 3 });
 * if (report.warning) console.warn(`${report}`);
 * const detailed = sculpt.evaluate();
 */
export function reproject(
  old: MultiresSculpt | MeshData,
  newCage: AttributedMesh,
  options?: ReprojectOptions,
): ReprojectResult {
  return finish(reprojectInSteps(old, newCage, options));
}

export function* reprojectInSteps(
  old: MultiresSculpt | MeshData,
  newCage: AttributedMesh,
  options: ReprojectOptions = {},
): Work<ReprojectResult> {
  const { sculpt, found, reach } = yield* stage(findPlaces(old, newCage, options), 0, 0.9);
  const [levels, top] = [levelsOf(sculpt), sculpt.topLevel];
  for (let level = 1; options.spread && level < top; level++) {
    // A point keeps its index at every finer level, so each level can take its own points from the top one.
    const { pointOfVertex } = levels[level];
    const { positions } = sculpt.rest(level);
    pointOfVertex.forEach((point, vertex) => {
      if (found.triangles[point] >= 0) positions.set(found.points.subarray(3 * point, 3 * point + 3), 3 * vertex);
    });
    sculpt.record(level, positions);
    yield 0.9 + (0.1 * level) / top;
  }
  const { pointOfVertex } = levels[top];
  const { rest, faces, normals } = found.mesh;
  if (options.spread) sculpt.record(top, pickPoints(found.points, pointOfVertex));
  else recordPoints(sculpt, top, basisOf(rest, faces, normals), found.points);
  return {
    sculpt,
    report: new ReprojectionReport(pointOfVertex.length, tally(found.triangles, pointOfVertex).hit, reach),
  };
}

/** A reprojection's top level alone, as plain data that a worker can post. */
export interface ReprojectedVertices {
  levels: number;
  positions: Float32Array;
  /** 1 for each vertex that found nothing, and how many did find the old surface. */
  misses: Uint8Array;
  hit: number;
  maxDistance: number;
}

export function* reprojectVertices(
  old: MeshData,
  newCage: MeshData,
  options: ReprojectOptions,
): Work<ReprojectedVertices> {
  const { sculpt, found, reach } = yield* findPlaces(old, newCage, options);
  const levels = sculpt.topLevel;
  const { pointOfVertex } = levelsOf(sculpt)[levels];
  return {
    levels,
    maxDistance: reach,
    positions: pickPoints(found.points, pointOfVertex),
    ...tally(found.triangles, pointOfVertex),
  };
}

function tally(triangles: Int32Array, pointOfVertex: Uint32Array): Pick<ReprojectedVertices, "misses" | "hit"> {
  const misses = new Uint8Array(pointOfVertex.length);
  let hit = 0;
  for (let vertex = 0; vertex < misses.length; vertex++) {
    if (triangles[pointOfVertex[vertex]] >= 0) hit++;
    else misses[vertex] = 1;
  }
  return { misses, hit };
}

/** Subdivides the cage into a sculpt with no detail, and finds where the points of its top level belong. */
function* findPlaces(
  old: MultiresSculpt | MeshData,
  newCage: AttributedMesh,
  options: ReprojectOptions,
): Work<{ sculpt: MultiresSculpt; found: Resampled; reach: number }> {
  checkOptions(REPROJECT_PARAMETERS, options, "reproject");
  if (!(old instanceof MultiresSculpt)) checkMesh(old, "reproject source", MAX_FIT_VERTICES);
  checkAttributedMesh(newCage, "reproject cage", MAX_FIT_VERTICES);
  const top = options.levels ?? defaultLevels(old, newCage);
  checkLevels(top, newCage.indices.length, "reproject");
  const reach = options.maxDistance ?? REACH_PER_DIAGONAL * boundsOf(newCage.positions).diagonal;

  const sculpt = new MultiresSculpt(newCage);
  for (let level = 1; level <= top; level++) {
    yield (0.1 * level) / top;
    sculpt.addLevel();
  }
  yield 0.1;
  const welded = yield* stage(weldInSteps(old instanceof MultiresSculpt ? old.evaluate(old.topLevel) : old), 0.1, 0.2);
  const surface = new Surface(welded, "reproject source", false);
  try {
    yield 0.3;
    return {
      sculpt,
      reach,
      found: yield* stage(resample(surface, levelsOf(sculpt), newCage.positions, reach), 0.3, 1),
    };
  } finally {
    surface.dispose();
  }
}

function defaultLevels(old: MultiresSculpt | MeshData, cage: MeshData): number {
  if (old instanceof MultiresSculpt) return old.topLevel;
  // Each level has four times the vertices of the one before.
  const matching = Math.round(Math.log2(old.positions.length / cage.positions.length) / 2);
  return Math.min(Math.max(1, matching), mostLevels(cage.indices.length));
}
