// Inside the package the world is in metres, whatever the scene's units. Every world matrix comes in through here.
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { Node } from "@babylonjs/core/node.js";
import { type Affine, identity } from "./affine.js";
import { DrapeScene } from "./drapeScene.js";
import { drapeSettingsOf } from "./sceneSettings.js";

/** Babylon has no public way to ask which mesh `attachToBone` was given. */
interface Attached {
  _transformToBoneReferal?: Node | null;
}

export const unitsPerMetreOf = (node: Node): number => drapeSettingsOf(node.getScene()).unitsPerMetre;

/** From a node's own space to the world, in metres, worked out afresh. */
export function worldOf(node: Node, out: Affine = identity()): Affine {
  refresh(node);
  return lastWorldOf(node, out);
}

/** Babylon would take the bone of an `attachToBone` from the frame before, and then draw the node there too. */
function refresh(node: Node): void {
  for (let above: Node | null = node; above; above = above.parent) {
    const wearer = (above as unknown as Attached)._transformToBoneReferal;
    if (!wearer || !above.parent) continue;
    DrapeScene.of(node.getScene()).pose((above.parent as Bone).getSkeleton());
    refresh(wearer);
  }
  node.computeWorldMatrix(true);
}

/** The same, as Babylon last worked it out. */
export function lastWorldOf(node: Node, out: Affine = identity()): Affine {
  const { m } = node.getWorldMatrix();
  const { unitsPerMetre } = drapeSettingsOf(node.getScene());
  for (let row = 0; row < 16; row += 4) for (let k = 0; k < 3; k++) out[row + k] = m[row + k] / unitsPerMetre;
  return out;
}
