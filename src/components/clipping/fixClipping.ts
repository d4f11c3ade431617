import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import {
  checkIndices, checkOptions, CLIPPING_SETTINGS, ClippingSearch, DrapeError, finishWork, guessOrder, type Region, stageOfWork,
  withDefaults, type Work,
} from "../../kernel/core.js";
import { abortedError, runInSlices } from "../runInSlices.js";
import { checkFixable, installFix, slotOf } from "./clippingFixBehavior.js";
import { excludedBy, type Figure, readFigure } from "./figure.js";
import { fingerprintOf } from "./fingerprint.js";
import { checkNotDisposed, type ClippingLayer, type Listed, listNodes } from "./layers.js";
import { SearchMemory } from "./memory.js";
import { emptyFix, type MeshFix } from "./meshFix.js";
import { argumentsOf, CLIPPING_PARAMETERS, type ClippingOptions } from "./options.js";
import { type ClippingReport, makeReport } from "./report.js";
import { fixesOf, regionsOf } from "./results.js";

/**
 * Finds where inner layers poke through outer ones, in the rest pose, in motion and along the morph sliders, and fixes it
 * with morph targets that switch with the garments. Nothing changes until the search has succeeded.
 * @param layers Innermost first.
 * @example
 * const report = await fixClippingAsync([body, shirt, coat], { animationGroups });
 */
export async function fixClippingAsync(layers: readonly ClippingLayer[], options: ClippingOptions = {}): Promise<ClippingReport> {
  const subject = "fixClippingAsync";
  const { listed, figure, memory, fixes, report } = await searchAsync(layers, options, true, subject);
  if (options.signal?.aborted) throw abortedError(subject, options.signal);
  for (const [mesh, fingerprint] of figure.fingerprints) {
    checkNotDisposed(mesh, subject);
    if (fingerprintOf(mesh) === fingerprint) continue;
    throw new DrapeError("MESH_CHANGED", `${subject}: "${mesh.name}" changed during the search, so nothing was fixed. Run it again.`);
  }
  // What a mesh does for garments that are not listed is not this search's to replace.
  const stays = ({ worn }: { worn: AbstractMesh[] }): boolean =>
    worn.some((mesh) => !figure.fingerprints.has(mesh)) && !worn.some((mesh) => mesh.isDisposed());
  const search = argumentsOf(layers, options);
  for (const { node, meshes } of listed) {
    for (const mesh of meshes) {
      const known = slotOf(mesh)?.fix;
      const old = known && known.fingerprints.get(mesh) === figure.fingerprints.get(mesh) ? known : emptyFix();
      const { corrections, hidings } = fixes.get(mesh)!;
      const fix: MeshFix = {
        corrections: [...old.corrections.filter(stays), ...corrections],
        hidings: [...old.hidings.filter(stays), ...hidings],
        fingerprints: new Map([...old.fingerprints, ...figure.fingerprints]),
        search, report,
      };
      installFix(mesh, node, fix, excludedBy(options.exclude ?? [], mesh));
    }
  }
  memory.keep();
  return report;
}

/**
 * Reports the clipping of the meshes as they are, with any fix that they have, and changes nothing.
 * @example
 * const { regions } = await findClippingAsync([body, shirt], { animationGroups });
 * if (regions.some(({ depth }) => depth > 0.005)) process.exitCode = 1;
 */
export async function findClippingAsync(layers: readonly ClippingLayer[], options: ClippingOptions = {}): Promise<ClippingReport> {
  return (await searchAsync(layers, options, false, "findClippingAsync")).report;
}

/** The same meshes, innermost first, by which lies under which at rest. Those that do not meet keep their order. */
export function guessLayerOrder<T extends TransformNode>(meshes: readonly T[], options: Pick<ClippingOptions, "maxDepth"> = {}): T[] {
  const subject = "guessLayerOrder";
  checkOptions({ maxDepth: CLIPPING_SETTINGS.maxDepth }, options, subject);
  const listed = listNodes(meshes, 0, subject).map((one, rank) => ({ ...one, rank }));
  if (listed.length === 0) return [];
  const { layers } = finishWork(readFigure(listed, { animationGroups: [], poses: 0, exclude: [] }, false, subject));
  return guessOrder(layers, withDefaults<ClippingOptions>(CLIPPING_PARAMETERS, options)).map((index) => listed[index].node as T);
}

interface Searched {
  listed: Listed[];
  figure: Figure;
  memory: SearchMemory;
  fixes: Map<AbstractMesh, MeshFix>;
  report: ClippingReport;
}

async function searchAsync(layers: readonly ClippingLayer[], given: ClippingOptions, fixing: boolean,
  subject: string): Promise<Searched> {
  const start = performance.now();
  checkOptions(CLIPPING_PARAMETERS, given, subject);
  const options = withDefaults(CLIPPING_PARAMETERS, given);
  const listed = listNodes(layers, 2, subject);
  checkAgainstMeshes(listed, options, fixing, subject);

  function* work(): Work<Searched> {
    const figure = yield* stageOfWork(readFigure(listed, options, !fixing, subject), 0, 0.03);
    const memory = new SearchMemory(figure, options);
    const search = new ClippingSearch(options, memory.memo);
    try {
      for (const layer of figure.layers) yield* stageOfWork(search.add(layer), 0.03, 0.05);
      const found = yield* stageOfWork(search.findRegions(), 0.05, fixing ? 0.25 : 1);
      let left: Region[] = found;
      let fixes: Searched["fixes"] = new Map();
      if (fixing) {
        yield* stageOfWork(search.solve(), 0.25, 0.75);
        left = yield* stageOfWork(search.findRegions(), 0.75, 0.9);
        fixes = yield* stageOfWork(fixesOf(search, figure, memory, options.hideCovered), 0.9, 1);
      }
      const regions = regionsOf(found, figure);
      const remaining = fixing ? regionsOf(left, figure) : regions;
      const { computed, reused } = memory;
      const report =
        makeReport({ regions, remaining, poses: figure.labels.length, computed, reused, milliseconds: performance.now() - start });
      return { listed, figure, memory, fixes, report };
    } finally {
      search.dispose();
    }
  }
  return runInSlices(work(), subject, options);
}

function checkAgainstMeshes(listed: Listed[], options: Required<ClippingOptions>, fixing: boolean, subject: string): void {
  const { clearance, maxDepth, exclude, move } = options;
  if (clearance >= maxDepth) {
    throw new DrapeError(
      "INVALID_OPTION",
      `${subject}: a clearance of ${clearance} is not within the maxDepth of ${maxDepth}. Lower the one, or raise the other.`,
    );
  }
  for (const { mesh, vertices } of exclude) {
    if (!listed.some(({ meshes }) => meshes.includes(mesh))) {
      throw new DrapeError(
        "INVALID_OPTION", `${subject}: exclude names "${mesh.name}", which is in no layer. List it, or leave it out of exclude.`,
      );
    }
    checkIndices(vertices, mesh.getTotalVertices(), `${subject}, mesh "${mesh.name}"`, "excluded vertices");
  }
  const stillRank = move === "inner" ? listed[listed.length - 1].rank : options.hideCovered ? -1 : 0;
  for (const { meshes, rank } of fixing ? listed : []) {
    for (const mesh of meshes) if (rank !== stillRank || excludedBy(exclude, mesh).length > 0) checkFixable(mesh, subject);
  }
}
