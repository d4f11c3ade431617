// Sorts meshes into garments, and reads each as its artist made it.
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import {
  describe,
  DrapeError,
  type HumanBoneName,
  MAX_FIT_VERTICES,
  normalized,
  subtract,
  type Vec3,
  vec3At,
  type WearBody,
  type WearGarment,
} from "../../kernel/core.js";
import { garmentOf, isMeshWithVertices, isNode, meshesOf, withoutLevels } from "../mesh/findMeshes.js";
import { checkNotInstanced } from "../mesh/meshLayer.js";
import { Surface } from "../mesh/surface.js";
import { findOwnBones, type OwnBone } from "./ownBones.js";
import { type OwnChain, readOwnChains } from "./ownSprings.js";
import { notHumanoidError, type Reading, readSurface } from "./reading.js";

export interface Garment extends Reading {
  meshes: Mesh[];
  ownBones: OwnBone[];
  ownChains: OwnChain[];
}

/** The meshes of each garment, in the order given. The primitives of one mesh are one garment. */
export function sortGarments(given: TransformNode | readonly TransformNode[], subject: string): Mesh[][] {
  const nodes = [given].flat();
  if (nodes.length === 0 || !nodes.every(isNode))
    throw new DrapeError(
      "INVALID_ARGUMENT",
      `${subject}: the garments are ${describe(given)}. Give a mesh, or a list of meshes.`,
    );
  const gone = nodes.find((node) => node.isDisposed());
  if (gone) throw new DrapeError("DISPOSED", `${subject}: "${gone.name}" has been disposed. Leave it out.`);
  // A loader's list of meshes starts with an empty root, which says nothing of their order.
  const isSaidBetter = (node: TransformNode): boolean =>
    !isMeshWithVertices(node) && nodes.some((other) => other.isDescendantOf(node));
  const meshes = withoutLevels([
    ...new Set(nodes.filter((node) => !isSaidBetter(node)).flatMap((node) => meshesOf(node, subject))),
  ]);
  const garments = new Map<TransformNode, Mesh[]>();
  for (const mesh of meshes) {
    checkNotInstanced(mesh, subject);
    garments.set(garmentOf(mesh), [...(garments.get(garmentOf(mesh)) ?? []), mesh as Mesh]);
  }
  return [...garments.values()];
}

/** A rig that is no humanoid will do if it is part of the wearer's, as a skirt that has only the hips and thighs is. */
export function readGarment(meshes: Mesh[], wearer: Reading, subject: string): Garment {
  const reading = readSurface(new Surface(meshes, subject, MAX_FIT_VERTICES, undefined, -Infinity));
  const { bones, data, mesh } = reading;
  const names = mesh.rig
    ? data.bones.names
    : bones.map(({ name }) => wearer.data.bones.names[wearer.bones.findIndex((bone) => bone.name === name)]);
  if (bones.length > 0 && !mesh.rig && !standsAlike(reading, names, wearer))
    throw notHumanoidError(subject, meshes[0].name, bones, "Set its skeleton to null to fit it by its shape.");
  const ownBones = findOwnBones(reading, names);
  return { ...reading, meshes, ownBones, ownChains: readOwnChains(ownBones) };
}

/** Whether it has some of the wearer's bones, one over another as the wearer has them. A fish has a head and a spine too. */
function standsAlike({ data }: Reading, names: (HumanBoneName | undefined)[], { data: { bones } }: Reading): boolean {
  const shared = names.flatMap((name, own) =>
    name ? [[vec3At(data.bones.positions, own), vec3At(bones.positions, bones.names.indexOf(name))]] : [],
  );
  const riseOf = (pair: Vec3[], k: number): number => normalized(subtract(pair[k], shared[0][k]))[1];
  return shared.length > 0 && shared.every((pair) => Math.abs(riseOf(pair, 0) - riseOf(pair, 1)) < Math.SQRT1_2);
}

export const garmentDataOf = ({ mesh, data, ownBones }: Garment, from: WearBody | undefined): WearGarment => ({
  ...mesh,
  from,
  joints: Float32Array.from(ownBones.flatMap(({ number }) => vec3At(data.bones.positions, number))),
});
