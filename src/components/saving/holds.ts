// What `pinTo` holds, as data that can be put on the cloth again.
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { describe, DrapeError, isList, isVector } from "../../kernel/core.js";
import { meshesSkinnedBy } from "../avatar/rigs.js";
import type { Cloth } from "../cloth/cloth.js";
import { ClothBehavior } from "../cloth/clothBehavior.js";
import type { Held, Hold } from "../cloth/holds.js";
import { liveCloths } from "../colliders/liveCloths.js";
import { meshesAt } from "../mesh/findMeshes.js";

/** The limit on any coordinate. */
export const FARTHEST_PLACE = 1e9;

export interface KeptHold {
  vertices: number[];
  /** Three numbers for each vertex, in the holder's own space. */
  places: number[];
  node: TransformNode;
  /** Set for a bone that no node drives: its place in the skeleton of `node`, a mesh. */
  bone?: number;
}

/**
 * Like `cloth.pinTo`, but the vertices go to the given places: three numbers for each, in the node's or bone's own space.
 * @example
 * pinToPlaces(cloth, [0, 20], hand, [-0.05, 0, 0, 0.05, 0, 0]);
 */
export function pinToPlaces(
  cloth: ClothBehavior,
  vertices: ArrayLike<number>,
  node: TransformNode | Bone,
  places: ArrayLike<number>,
): Hold {
  const refuse = (fault: string): DrapeError => new DrapeError("INVALID_ARGUMENT", `pinToPlaces: ${fault}`);
  if (!(cloth instanceof ClothBehavior)) throw refuse(`the cloth is ${describe(cloth)}. Give a ClothBehavior.`);
  if (!isList(vertices)) throw refuse(`the vertices are ${describe(vertices)}. Give a list of indices.`);
  if (!isVector(places, 3 * vertices.length, FARTHEST_PLACE)) {
    throw refuse(
      `the places are ${describe(places)}. Give three finite numbers for each of the ${vertices.length} vertices.`,
    );
  }
  const held = cloth.pinTo(vertices, node) as Held;
  held.places.set(places);
  return held;
}

/** Those of a running cloth, oldest first. Any other Behavior has none. */
export function holdsOf(behavior: object): KeptHold[] {
  if (!(behavior instanceof ClothBehavior) || !behavior.attachedNode || !behavior.enabled || behavior.error) return [];
  const [mesh] = meshesAt(behavior.attachedNode);
  const cloth = liveCloths.get(mesh) as Cloth | undefined;
  return (cloth?.simulation.holds.held ?? []).flatMap(({ vertices, meshes, node, places }) => {
    const holder = node && meshes![0] === mesh ? asNode(node) : undefined;
    return holder && !holder.node.isDisposed()
      ? { ...holder, vertices: [...vertices!], places: Array.from(places, (x) => x || 0) }
      : [];
  });
}

export function putHolds(behavior: object, holds: readonly KeptHold[]): void {
  for (const { vertices, places, node, bone } of holds) {
    const holder = bone === undefined ? node : (node as AbstractMesh).skeleton?.bones[bone];
    if (!holder)
      throw new DrapeError(
        "MESH_CHANGED",
        `"${node.name}" no longer has the bone ${bone}. Load the model that was saved.`,
      );
    pinToPlaces(behavior as ClothBehavior, vertices, holder, places);
  }
}

/** A cloth that stops lets go. The function that this returns gives those that have started again their holds back. */
export function rememberHolds(behaviors: readonly object[]): () => void {
  const all = behaviors.map((behavior) => [behavior as ClothBehavior, holdsOf(behavior)] as const);
  return () => {
    for (const [cloth, holds] of all) {
      if (holds.length === 0 || !cloth.stats || holdsOf(cloth).length > 0) continue;
      putHolds(
        cloth,
        holds.filter(({ node }) => !node.isDisposed()),
      );
    }
  };
}

function asNode(holder: TransformNode | Bone): Pick<KeptHold, "node" | "bone"> | undefined {
  if (!("getSkeleton" in holder)) return { node: holder };
  const [driver, skeleton] = [holder.getTransformNode(), holder.getSkeleton()];
  const [skinned] = meshesSkinnedBy(skeleton);
  return driver ? { node: driver } : skinned && { node: skinned, bone: skeleton.bones.indexOf(holder) };
}
