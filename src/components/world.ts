// Inside the package the world is in metres, whatever the scene's units. Every world matrix comes in through here.
import type { Node } from "@babylonjs/core/node.js";
import { type Affine, identity } from "./affine.js";
import { drapeSettingsOf } from "./sceneSettings.js";

export const unitsPerMetreOf = (node: Node): number => drapeSettingsOf(node.getScene()).unitsPerMetre;

/** From a node's own space to the world, in metres, worked out afresh. */
export function worldOf(node: Node, out: Affine = identity()): Affine {
  node.computeWorldMatrix(true);
  return lastWorldOf(node, out);
}

/** The same, as Babylon last worked it out. */
export function lastWorldOf(node: Node, out: Affine = identity()): Affine {
  const { m } = node.getWorldMatrix();
  const { unitsPerMetre } = drapeSettingsOf(node.getScene());
  for (let row = 0; row < 16; row += 4) for (let k = 0; k < 3; k++) out[row + k] = m[row + k] / unitsPerMetre;
  return out;
}
