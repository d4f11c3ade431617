import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import {
  checkClearance,
  checkIndices,
  checkOptions,
  DrapeError,
  finishWork,
  guessOrder,
  searchClipping,
  withDefaults,
} from "../../kernel/core.js";
import { tellUnits } from "../avatar/units.js";
import { pendingUnder, STAGES } from "../mesh/stack.js";
import { abortedError, runInSlices, type SliceOptions } from "../scene/runInSlices.js";
import { runOnWorkerOrHere } from "../workers/jobs.js";
import { checkFixable, installFix, slotOf } from "./clippingFixBehavior.js";
import { excludedBy, type Figure, readFigure } from "./figure.js";
import { fingerprintOf } from "./fingerprint.js";
import { checkLimits, checkNotDisposed, type ClippingLayer, type Listed, listNodes } from "./layers.js";
import { keysOf, type LastSearch, recall, remember } from "./lastSearch.js";
import { emptyFix, type MeshFix } from "./meshFix.js";
import { argumentsOf, CLIPPING_PARAMETERS, type ClippingOptions } from "./options.js";
import { type ClippingReport, makeReport } from "./report.js";
import { fixesOf, regionsOf } from "./results.js";

/**
 * Finds where inner layers poke through outer ones, in the rest pose, in motion and in any blend of morph targets,
 * and fixes it with mended skin weights, and with morph targets that follow the pose and switch with the garments. Nothing changes until the search has succeeded.
 * @param layers Innermost first.
 * @example
 * const report = await fixClippingAsync([body, shirt, coat], { animationGroups });
 */
export async function fixClippingAsync(
  layers: readonly ClippingLayer[],
  options: ClippingOptions = {},
): Promise<ClippingReport> {
  const subject = "fixClippingAsync";
  const { listed, figure, lastSearch, fixes, report } = await searchAsync(layers, options, true, subject);
  if (options.signal?.aborted) throw abortedError(subject, options.signal);
  for (const [mesh, fingerprint] of figure.fingerprints) {
    checkNotDisposed(mesh, subject);
    if (fingerprintOf(mesh) === fingerprint) continue;
    throw new DrapeError(
      "MESH_CHANGED",
      `${subject}: "${mesh.name}" changed during the search, so nothing was fixed. Run it again.`,
    );
  }
  // What a mesh does for garments that are not listed is not this search's to replace.
  const stays = ({ worn }: { worn: AbstractMesh[] }): boolean =>
    worn.some((mesh) => !figure.fingerprints.has(mesh)) && !worn.some((mesh) => mesh.isDisposed());
  const search = argumentsOf(layers, options);
  for (const { node, meshes } of new Map(listed.map((one) => [one.node, one])).values()) {
    for (const mesh of meshes) {
      const known = slotOf(mesh)?.fix;
      const old = known && known.fingerprints.get(mesh) === figure.fingerprints.get(mesh) ? known : emptyFix();
      const { corrections, hidings, weights } = fixes.get(mesh)!;
      // Two inflations would add up.
      const isInflated = corrections.some(({ outward, driver }) => outward && !driver);
      const kept = old.corrections.filter((one) =>
        one.driver ? figure.settled.has(mesh) : stays(one) && !(one.outward && isInflated),
      );
      const fix: MeshFix = {
        corrections: [...kept, ...corrections],
        hidings: [...old.hidings.filter(stays), ...hidings],
        weights: weights ?? (figure.keptWeights.has(mesh) ? old.weights : undefined),
        fingerprints: new Map([...old.fingerprints, ...figure.fingerprints]),
        search,
        report,
      };
      installFix(mesh, node, fix, excludedBy(options.exclude ?? [], mesh));
    }
  }
  remember(figure, lastSearch);
  return report;
}

/**
 * Reports the clipping of the meshes as they are, with any fix that they have, and changes nothing.
 * @example
 * const { regions } = await findClippingAsync([body, shirt], { animationGroups });
 * if (regions.some(({ depth }) => depth > 0.005)) process.exitCode = 1;
 */
export async function findClippingAsync(
  layers: readonly ClippingLayer[],
  options: ClippingOptions = {},
): Promise<ClippingReport> {
  return (await searchAsync(layers, options, false, "findClippingAsync")).report;
}

export const ORDER_PARAMETERS = { maxDepth: CLIPPING_PARAMETERS.maxDepth };

/** The same meshes, innermost first, by which lies under which at rest. Those that do not meet keep their order. */
export function guessLayerOrder<T extends TransformNode>(
  meshes: readonly T[],
  options: Pick<ClippingOptions, "maxDepth"> = {},
): T[] {
  const subject = "guessLayerOrder";
  checkOptions(ORDER_PARAMETERS, options, subject);
  const listed = listNodes(meshes, 0, subject).map((one, rank) => ({ ...one, rank }));
  if (listed.length === 0) return [];
  const settings = withDefaults<ClippingOptions>(CLIPPING_PARAMETERS, { ...options, poses: 0 });
  const { layers } = finishWork(readFigure(listed, settings, false, subject));
  return guessOrder(layers, settings).map((index) => listed[index].node as T);
}

interface Searched {
  listed: Listed[];
  figure: Figure;
  lastSearch: LastSearch;
  fixes: Map<AbstractMesh, MeshFix>;
  report: ClippingReport;
}

async function searchAsync(
  layers: readonly ClippingLayer[],
  given: ClippingOptions,
  fixing: boolean,
  subject: string,
): Promise<Searched> {
  const start = performance.now();
  checkOptions(CLIPPING_PARAMETERS, given, subject);
  const options = withDefaults(CLIPPING_PARAMETERS, given);
  const listed = listNodes(layers, 2, subject);
  // A fit that is under way is about to give its mesh another shape, and perhaps other vertices.
  const meshes = listed.flatMap((one) => one.meshes);
  for (let pending; (pending = pendingUnder(meshes, STAGES.last));) await pending;
  checkAgainstMeshes(listed, options, fixing, subject);
  tellUnits(meshes);
  checkLimits(listed, subject);

  const stretch = (from: number, to: number): SliceOptions => ({
    signal: options.signal,
    onProgress: (done) => options.onProgress?.(done < 1 ? Math.min(to, from + done * (to - from)) : to),
  });
  const figure = await runInSlices(
    readFigure(listed, options, !fixing, subject, given.poses === undefined),
    subject,
    stretch(0, 0.03),
  );
  const { clearance, maxDepth, move, hideCovered } = options;
  const settings = { clearance, maxDepth, move, hideCovered };
  const earlier = recall(figure);
  const job = { layers: figure.layers, settings, fixing, keys: keysOf(figure, settings), earlier: earlier.steps };
  const result = options.worker
    ? await runOnWorkerOrHere("searchClipping", searchClipping, [job], subject, stretch(0.03, 0.99))
    : await runInSlices(searchClipping(job), subject, stretch(0.03, 0.99));
  const { fixes, corrections } = await runInSlices(
    fixesOf(result, figure, earlier.corrections),
    subject,
    stretch(0.99, 1),
  );
  const { steps, computed, reused } = result;
  const regions = regionsOf(result.found, figure);
  const remaining = fixing ? regionsOf(result.left, figure) : regions;
  const report = makeReport({
    regions,
    remaining,
    poses: figure.labels.length,
    computed,
    reused,
    milliseconds: performance.now() - start,
  });
  return { listed, figure, lastSearch: { steps, corrections }, fixes, report };
}

function checkAgainstMeshes(
  listed: Listed[],
  options: Required<ClippingOptions>,
  fixing: boolean,
  subject: string,
): void {
  const { exclude, move } = options;
  checkClearance(options, subject);
  for (const { mesh, vertices } of exclude) {
    if (!listed.some(({ meshes }) => meshes.includes(mesh))) {
      throw new DrapeError(
        "INVALID_OPTION",
        `${subject}: exclude names "${mesh.name}", which is in no layer. List it, or leave it out of exclude.`,
      );
    }
    checkIndices(vertices, mesh.getTotalVertices(), `${subject}, mesh "${mesh.name}"`, "excluded vertices");
  }
  const stillRank = move !== "outer" ? listed[listed.length - 1].rank : options.hideCovered ? -1 : 0;
  for (const { meshes, rank } of fixing ? listed : []) {
    for (const mesh of meshes)
      if (rank !== stillRank || excludedBy(exclude, mesh).length > 0) checkFixable(mesh, subject);
  }
}
