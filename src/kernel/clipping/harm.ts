// The last check of a fix: it must not leave two layers looking worse at rest than their authors did.
import type { Layer } from "./layer.js";
import { pokesOf } from "./pair.js";
import { type ClippingSettings, lengthsOf } from "./settings.js";

/** Whether more of `inner` grazes `outer` once `poseFixed` has put both at rest, fixed for each other. */
export function isHarmed(inner: Layer, outer: Layer, poseFixed: () => void, settings: ClippingSettings): boolean {
  const { graze, rim } = lengthsOf(settings);
  const grazing = (): number => pokesOf(inner, outer, graze, settings).areas.reduce((sum, area) => sum + area, 0);
  poseFixed();
  const excess = grazing() - rim ** 2 / 2;
  if (excess <= 0) return false;
  inner.pose(0);
  outer.pose(0);
  return excess > grazing();
}
