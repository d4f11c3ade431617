import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { checkOptions, DrapeError, nextTask } from "../../kernel/core.js";
import { abortedError } from "../scene/runInSlices.js";
import { readBare, readFormer, readWearer } from "./bodies.js";
import { fitAsync, type Item, shownMeshesOf } from "./fitting.js";
import { readGarment, sortGarments } from "./garments.js";
import { makeReport, reportOf, type WearReport } from "./report.js";
import { Wardrobe } from "./wardrobe.js";
import { WEAR_PARAMETERS, type WearOptions } from "./wearOptions.js";

export interface Worn {
  report: WearReport;
  /** Takes the garments off, and leaves them as they were. Those that were over them are fitted again in the background. */
  dispose(): void;
  /** Resolves when no garment in the scene is waiting to be fitted. */
  whenReadyAsync(): Promise<void>;
}

/**
 * Fits garments to a figure and binds them to its skeleton and its morph targets. They may be rigged to another humanoid,
 * or not at all. Each goes over those before it, and over what the figure wears already.
 * @example
 * const worn = await wearAsync(coat, { on: avatar });
 * worn.dispose(); // takes it off
 */
export async function wearAsync(
  garments: TransformNode | readonly TransformNode[],
  options: WearOptions,
): Promise<Worn> {
  const groups = sortGarments(garments, "wearAsync");
  const subject = `wearAsync of "${groups[0][0].name}"`;
  checkWearOptions(options, groups.flat(), subject);
  const wardrobe = Wardrobe.of(groups[0][0].getScene());
  return wardrobe.inTurn(() => dressAsync(wardrobe, groups, options, subject));
}

function checkWearOptions(options: WearOptions, meshes: Mesh[], subject: string): void {
  checkOptions(WEAR_PARAMETERS, options ?? {}, subject);
  if (!options?.on)
    throw new DrapeError("INVALID_OPTION", `${subject}: on is missing. Give the figure that is to wear it.`);
  const stray = [...meshes, ...[options.on].flat()].find((node) => node.getScene() !== meshes[0].getScene());
  if (stray)
    throw new DrapeError(
      "INVALID_ARGUMENT",
      `${subject}: "${stray.name}" is in another scene. Give nodes of one scene.`,
    );
  const under = [options.on].flat().find((node) => meshes.some((mesh) => node.isDescendantOf(mesh)));
  if (under)
    throw new DrapeError(
      "INVALID_ARGUMENT",
      `${subject}: "${under.name}" hangs from the garment. Give it another parent.`,
    );
}

async function dressAsync(wardrobe: Wardrobe, groups: Mesh[][], options: WearOptions, subject: string): Promise<Worn> {
  const started = performance.now();
  const { on, clearance, worker, signal } = options;
  if (signal?.aborted) throw abortedError(subject, signal);
  const meshes: AbstractMesh[] = groups.flat();
  const earlier = new Set(meshes.flatMap((mesh) => wardrobe.itemOf(mesh) ?? []));
  const isGarment = (mesh: AbstractMesh): boolean => meshes.includes(mesh) || wardrobe.itemOf(mesh) !== undefined;
  const bare = readBare(on, isGarment, subject);
  await nextTask();
  const under = wardrobe.itemsOn(bare.reading.surface.sources[0].mesh).filter((item) => !earlier.has(item));
  const wearer = readWearer(bare, shownMeshesOf(under), subject);
  const from = options.from && readFormer(options.from, isGarment, `${subject}, from`);
  await nextTask();
  // A garment that is being worn is fitted from its authored shape again.
  const read = [
    ...new Set(groups.map((group) => wardrobe.itemOf(group[0])?.garment ?? readGarment(group, wearer, subject))),
  ];
  const items = read.map((garment): Item => ({ garment, on, from, clearance, worker }));
  const fits = await fitAsync(items, wearer, subject, options);

  wardrobe.add(items, fits, wearer, under);
  return {
    report: makeReport(
      items.map(({ garment }, i) => reportOf(garment, fits[i], wearer)),
      performance.now() - started,
    ),
    dispose: () => wardrobe.takeOff(items),
    whenReadyAsync: () => wardrobe.whenReadyAsync(),
  };
}
