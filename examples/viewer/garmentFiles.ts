// Tells a file with someone in it from a file of things to wear.
import type { AssetContainer } from "@babylonjs/core/assetContainer.js";
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { type HumanBoneName, humanoidOf } from "babylon-drape";
import type { Model } from "./load.js";

/** A robe's collar, cuffs and hem may touch these, but only a body has points that follow nothing else. */
const ENDS: HumanBoneName[] = ["head", "leftHand", "rightHand", "leftFoot", "rightFoot"];

/** The names of the humanoid bones that carry some vertex of a mesh alone, or with what is under them. */
function carriersOf(mesh: AbstractMesh): string[] {
  const [joints, weights] = ["matricesIndices", "matricesWeights"].map((kind) => mesh.getVerticesData(kind));
  const humanoid = mesh.skeleton && humanoidOf(mesh.skeleton);
  if (!humanoid || !joints || !weights) return [];
  const endOf = (bone: Bone | null): string | undefined =>
    bone ? (ENDS.find((name) => humanoid[name] === bone) ?? endOf(bone.getParent())) : undefined;
  const ends = new Map(mesh.skeleton!.bones.map((bone) => [bone.getIndex(), endOf(bone)]));
  const found = new Set<string>(ENDS.filter((name) => !humanoid[name]));
  for (let i = 0; i < weights.length; i += 4) {
    const end = ends.get(joints[i]);
    if (end && [0, 1, 2, 3].every((k) => weights[i + k] < 0.02 || ends.get(joints[i + k]) === end)) found.add(end);
  }
  return [...found];
}

/** The files that hold a whole, rigged person. */
export const humanoidsIn = ({ containers }: Model): AssetContainer[] =>
  containers.filter(({ meshes }) => new Set(meshes.flatMap(carriersOf)).size === ENDS.length);

/** Whether it is something for a person to wear. A mesh with no rig could be anything, so it counts only `ifBare`. */
export function isGarment(model: Model, ifBare: boolean): boolean {
  const skeletons = model.containers.flatMap((file) => file.skeletons);
  return humanoidsIn(model).length === 0 && (skeletons.some(humanoidOf) || (skeletons.length === 0 && ifBare));
}
