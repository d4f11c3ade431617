import { checkMesh, type MeshData } from "../mesh/meshData.js";
import { MAX_FIT_VERTICES } from "../mesh/limits.js";
import { resolveShrinkwrapOptions, type ShrinkwrapOptions } from "./shrinkwrapOptions.js";
import { readsFaces, Shrinkwrapper } from "./shrinkwrapper.js";
import { weldInSteps } from "./weldInSteps.js";
import { finish, stage, type Work } from "../work.js";

export interface ShrinkwrapResult {
  positions: Float32Array;
  /** How many vertices found a place on the target. Those of weight 0 do not look for one. */
  hits: number;
}

/**
 * Moves a mesh onto another, both in the same space. A cuff may jump to a nearer surface, such as the hip: fit in an A-pose.
 * @example
 * const { positions } = shrinkwrap(shirt, body, { offset: 0.003, smoothing: 10, clearFaces: true });
 */
export function shrinkwrap(source: MeshData, target: MeshData, options?: ShrinkwrapOptions): ShrinkwrapResult {
  const { positions, hits } = finish(shrinkwrapInSteps(source, target, options));
  return { positions, hits };
}

export function* shrinkwrapInSteps(
  source: MeshData,
  target: MeshData,
  options?: ShrinkwrapOptions,
): Work<ShrinkwrapResult & { outcomes: Uint8Array }> {
  const wrapper = yield* stage(prepareShrinkwrap(source, target, options, true), 0, 0.3);
  try {
    yield 0.3;
    const positions = new Float32Array(source.positions.length);
    const hits = yield* stage(wrapper.steps(positions), 0.3, 1);
    return { positions, hits, outcomes: wrapper.outcomes() };
  } finally {
    wrapper.dispose();
  }
}

/** The caller disposes of the result. With `isFinal`, it must not be given other options. */
export function* prepareShrinkwrap(
  source: MeshData,
  target: MeshData,
  options: ShrinkwrapOptions = {},
  isFinal = false,
): Work<Shrinkwrapper> {
  checkMesh(source, "shrinkwrap source", MAX_FIT_VERTICES);
  checkMesh(target, "shrinkwrap target", MAX_FIT_VERTICES);
  const settings = resolveShrinkwrapOptions(options, source.positions.length / 3);
  const weldedSource = yield* stage(weldInSteps(source, !isFinal || readsFaces(settings)), 0, 0.3);
  const weldedTarget = yield* stage(weldInSteps(target), 0.3, 0.7);
  return new Shrinkwrapper(source.positions, weldedSource, weldedTarget, settings);
}
