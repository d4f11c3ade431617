// Saved springs, through an export: the exporter may drop the node that they are on, and mirror their joints' spaces.
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Node } from "@babylonjs/core/node.js";
import { meshesAt } from "../components/mesh/findMeshes.js";
import type { Snapshot } from "../components/saving/snapshot.js";
import { FigureJoints } from "../components/springs/figureJoints.js";
import { type JointReference, mapJoints, type SpringBoneOptions } from "../components/springs/springOptions.js";
import type { Vec3 } from "../kernel/core.js";

export const isSprings = ({ type }: Pick<Snapshot, "type">): boolean => type === "SpringBone";

export const negatedInX = ([x, y, z]: Vec3): Vec3 => [0 - x, y, z];

/**
 * A model's root is dropped, and made again on loading. Springs that are on it go on one of its meshes for the journey,
 * so that the file gets no mirrored node over its skeleton.
 */
export function standInFor(node: TransformNode, isInFile: (node: TransformNode) => boolean): TransformNode | undefined {
  return node.parent || isInFile(node) ? undefined : meshesAt(node).find(isInFile);
}

export function withMirroredJoints(snapshot: Snapshot, mirrored: ReadonlySet<Node>): Snapshot {
  const figure = new FigureJoints(snapshot.node);
  const { chains, shapes }: SpringBoneOptions = snapshot.options;
  const placesOf = <T extends object>(owner: T, joint: JointReference, keys: (keyof T)[]): T => {
    const changed = mirrored.has(figure.find(joint, "glTF export")) ? keys.filter((key) => owner[key]) : [];
    return { ...owner, ...Object.fromEntries(changed.map((key) => [key, negatedInX(owner[key] as Vec3)])) };
  };
  const options = {
    ...snapshot.options,
    ...(chains && { chains: chains.map((chain) => placesOf(chain, chain.joints.at(-1)!, ["tip"])) }),
    ...(shapes && { shapes: shapes.map((shape) => placesOf(shape, shape.joint, ["offset", "tail", "normal"])) }),
  };
  return { ...snapshot, options };
}

export function jointsNamedBy({ node, options }: Snapshot): Node[] {
  const [figure, joints] = [new FigureJoints(node), [] as Node[]];
  mapJoints(options, (reference) => (joints.push(figure.find(reference, "glTF export")), reference));
  return joints;
}
