import { avatarsOf, type Figure, meshesOfFigure } from "../avatar/figure.js";
import { tellUnits } from "../avatar/units.js";
import type { ClippingLayer } from "../clipping/layers.js";
import { clippingLayersOf } from "./clippingLayers.js";

/**
 * The layers that `drapeAvatarAsync` would search, innermost first, for each figure that wears one over another.
 * @example
 * for (const layers of avatarLayersOf(avatar)) console.log(`${await findClippingAsync(layers)}`);
 */
export function avatarLayersOf(figure: Figure): ClippingLayer[][] {
  const subject = "avatarLayersOf";
  const meshes = meshesOfFigure(figure, subject);
  tellUnits(meshes);
  const { avatars } = avatarsOf(meshes, subject);
  return avatars.map((avatar) => clippingLayersOf(avatar, meshes)).filter((layers) => layers.length > 0);
}
