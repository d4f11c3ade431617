// A ClippingFixBehavior's computed fix, in its own saved format, with the node for each mesh that it names.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { slotOf } from "../clipping/clippingFixBehavior.js";
import { fingerprintOf } from "../clipping/fingerprint.js";
import { emptyFix, partsOf } from "../clipping/meshFix.js";
import { applyClippingFix, saveClippingFix, type SavedClippingFix } from "../clipping/savedFix.js";
import { meshesAt } from "../mesh/findMeshes.js";
import { layerFrom } from "../mesh/meshLayer.js";
import { DRAWN } from "../mesh/meshBinding.js";
import { damaged } from "./format.js";

export interface Fix {
  meshes: AbstractMesh[];
  saved: SavedClippingFix;
}

/** The fix of a Behavior on `node`, less the parts that need a mesh which `includes` refuses. Undefined if none is left. */
export function fixAt(node: TransformNode, includes: (mesh: AbstractMesh) => boolean): Fix | undefined {
  const own = meshesAt(node);
  const saved = saveClippingFix(own);
  // The saved fix has only names. Equal ones are listed in the order of their first mention, as here.
  const mentioned = new Set(
    own
      .flatMap((mesh) => {
        const fix = slotOf(mesh)?.fix ?? emptyFix();
        return [
          mesh,
          ...partsOf(fix).flatMap(({ worn }) => worn),
          ...fix.corrections.flatMap(({ morph }) => morph?.mesh ?? []),
        ];
      })
      .filter((mesh) => !mesh.isDisposed()),
  );
  const meshes = saved.meshes.map(({ name }) => {
    const mesh = [...mentioned].find((one) => one.name === name);
    return mesh && mentioned.delete(mesh) && includes(mesh) ? mesh : undefined;
  });
  const fix = withMeshes(saved, meshes);
  return fix.saved.fixes.some(({ corrections, hidings, weights }) => weights ?? corrections.length + hidings.length > 0)
    ? fix
    : undefined;
}

/** Pairs a saved fix with its meshes. Where one is undefined, the parts that need it are dropped. */
export function withMeshes(saved: SavedClippingFix, meshes: readonly (AbstractMesh | undefined)[]): Fix {
  if (!meshes.includes(undefined)) return { meshes: meshes as AbstractMesh[], saved };
  const kept = meshes.filter((mesh) => mesh !== undefined);
  const renumber = (index: number): number => kept.indexOf(meshes[index]!);
  const isKept = ({ mesh }: { mesh: number }): boolean => meshes[mesh] !== undefined;
  const moved = <T extends { mesh: number }>(part: T): T => ({ ...part, mesh: renumber(part.mesh) });
  const withKept = <T extends { worn: number[] }>(part: T): T => ({
    ...part,
    worn: part.worn.map(renumber).filter((mesh) => mesh >= 0),
  });
  // A corrective needs only one of the layers that it lies on.
  const stillWorn = <T extends { worn: number[]; driver?: object }>(parts: T[]): T[] =>
    parts.filter(({ worn, driver }) => worn[driver ? "some" : "every"]((mesh) => isKept({ mesh }))).map(withKept);
  const fixes = saved.fixes.filter(isKept).map((part) => ({
    ...moved(part),
    placements: part.placements.filter(isKept).map(moved),
    corrections: stillWorn(part.corrections)
      .filter(({ slider }) => !slider || isKept(slider))
      .map((correction) => (correction.slider ? { ...correction, slider: moved(correction.slider) } : correction)),
    hidings: stillWorn(part.hidings),
    ...(part.weights && { weights: withKept(part.weights) }),
  }));
  return { meshes: kept, saved: { ...saved, meshes: saved.meshes.filter((_, mesh) => isKept({ mesh })), fixes } };
}

/**
 * Gives the Behavior on `node` its fix. The meshes have been identified already, so the fix's own names are not used.
 * Nor are its fingerprints, which are of exact bits, where `isRecomputed` says that those may rightly differ.
 */
export function applyFix(node: TransformNode, { meshes, saved }: Fix, isRecomputed: boolean, subject: string): void {
  const own = meshesAt(node);
  if (!saved.fixes.every(({ mesh }) => own.includes(meshes[mesh]))) {
    throw damaged(subject, `the fix of "${node.name}" is another mesh's`);
  }
  const isFitted = (mesh: AbstractMesh): boolean => (layerFrom(mesh, -Infinity)?.order ?? DRAWN) < DRAWN;
  const named = meshes.map((mesh, i) => ({
    name: mesh.name,
    fingerprint: isRecomputed || isFitted(mesh) ? fingerprintOf(mesh) : saved.meshes[i].fingerprint,
  }));
  applyClippingFix(meshes, { ...saved, meshes: named });
}
