import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";
import { DrapeError } from "../../kernel/core.js";
import { isSkinnedOnCpu } from "./cpuSkinning.js";
import { authoredOf } from "./meshBinding.js";
import { authoredUnder } from "./meshLayer.js";
import { managerLike, targetsOf } from "./morphManagers.js";

export { managerLike, targetsOf };

export const MORPH_KINDS = ["Positions", "Normals", "Tangents", "UVs", "UV2s", "Colors"] as const;

export type MorphKind = (typeof MORPH_KINDS)[number];

/** The vertex buffer that each kind of morph data replaces. */
export const BUFFER_OF_MORPH: Record<MorphKind, string> = {
  Positions: "position",
  Normals: "normal",
  Tangents: "tangent",
  UVs: "uv",
  UV2s: "uv2",
  Colors: "color",
};

/** Gives a target's data for the copy, or nothing to leave that kind out. */
export type MorphConverter = (kind: MorphKind, data: ArrayLike<number>, index: number) => Float32Array | undefined;

/** Morph tangents lack the fourth number of a mesh's. */
export const withoutHandedness = (tangents: ArrayLike<number>): Float32Array =>
  new Float32Array(tangents).filter((_, i) => i % 4 !== 3);

/**
 * Morph targets for other vertices: Babylon's hold absolute values, so they suit only the shape that they were made for.
 * Each copy shares its influence with its original, so animations and code that hold either keep working.
 */
export class MorphCopy {
  readonly manager: MorphTargetManager;
  private readonly observers: { remove(): void }[] = [];

  constructor(mesh: AbstractMesh, original: MorphTargetManager, convert: MorphConverter) {
    const copies = targetsOf(original).map((target, index) => {
      const copy = new MorphTarget(target.name, target.influence, mesh.getScene());
      for (const kind of MORPH_KINDS) {
        const data = target[`get${kind}`]();
        const converted = data && convert(kind, data, index);
        if (converted) copy[`set${kind}`](converted);
      }
      for (const [from, to] of [
        [target, copy],
        [copy, target],
      ]) {
        this.observers.push(from.onInfluenceChanged.add(() => (to.influence = from.influence)));
      }
      return copy;
    });
    this.manager = managerLike(original, mesh, copies);
  }

  dispose(): void {
    for (const observer of this.observers.splice(0)) observer.remove();
    this.manager.dispose();
  }
}

/** Babylon morphs after it has skinned on the CPU, so a target would drag such a mesh back to its bind pose. */
export function checkMorphable(mesh: AbstractMesh, subject: string): void {
  if (!isSkinnedOnCpu(mesh)) return;
  const fault = `"${mesh.name}" is skinned on the CPU, and Babylon cannot morph such a mesh`;
  throw new DrapeError("INVALID_MESH", `${subject}: ${fault}. Set its computeBonesUsingShaders to true.`);
}

/** The manager to add a mesh's new targets to. Clones share one, and must not get them. */
export function ownManagerOf(mesh: AbstractMesh): MorphTargetManager {
  const [manager, scene] = [authoredOf(mesh).morphTargetManager, mesh.getScene()];
  if (!manager) return new MorphTargetManager(scene, mesh.name);
  const sharesIt = (other: AbstractMesh): boolean =>
    other !== mesh && !other.isAnInstance && authoredUnder(other, -Infinity).morphTargetManager === manager;
  if (!scene.meshes.some(sharesIt)) return manager;
  const copy = new MorphCopy(mesh, manager, (_, data) => new Float32Array(data));
  mesh.onDisposeObservable.addOnce(() => copy.dispose());
  return copy.manager;
}
