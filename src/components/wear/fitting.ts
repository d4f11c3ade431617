// Runs the kernel's fit, in slices or on a worker.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { fitOutfit, type FittedGarment, type WearBody } from "../../kernel/core.js";
import type { Figure } from "../avatar/figure.js";
import { isShown } from "../avatar/figureData.js";
import { meshChangedError } from "../fit/fitting.js";
import { authoredUnder } from "../mesh/meshLayer.js";
import { runInSlices, type SliceOptions } from "../scene/runInSlices.js";
import { runOnWorkerOrHere } from "../workers/jobs.js";
import type { WearerReading } from "./bodies.js";
import { type Garment, garmentDataOf } from "./garments.js";

/** A garment, with all that it takes to fit it again. */
export interface Item {
  garment: Garment;
  on: Figure;
  from: WearBody | undefined;
  clearance: number | undefined;
  worker: boolean | undefined;
}

export const shownMeshesOf = (items: Item[]): Mesh[] => items.flatMap(({ garment }) => garment.meshes).filter(isShown);

export async function fitAsync(
  items: Item[],
  wearer: WearerReading,
  subject: string,
  { onProgress, signal }: SliceOptions,
): Promise<FittedGarment[]> {
  const { main, surface, mainIndex } = wearer;
  const meshes = [main, ...items.flatMap(({ garment }) => garment.meshes)];
  const shapeOf = (mesh: AbstractMesh): unknown => authoredUnder(mesh, -Infinity).geometry?.getTotalVertices();
  const shapes = meshes.map(shapeOf);
  const args: Parameters<typeof fitOutfit> = [
    wearer.wearer,
    items.map(({ garment, from }) => garmentDataOf(garment, from)),
    {
      clearance: items[0].clearance,
      influences: surface.sources[mainIndex].maxInfluences,
      isRightHanded: main.getScene().useRightHandedSystem,
    },
  ];
  const fits = await (items[0].worker
    ? runOnWorkerOrHere("fitOutfit", fitOutfit, args, subject, { onProgress, signal })
    : runInSlices(fitOutfit(...args), subject, { onProgress, signal }));
  const changed = meshes.find((mesh, i) => mesh.isDisposed() || shapeOf(mesh) !== shapes[i]);
  if (changed) throw meshChangedError(subject, changed, "Call it again.");
  return fits;
}
