// What a viewer puts round a model is no part of it, and the application that loads the settings has none of it.
import type { SavedNode } from "./format.js";
import type { Placed } from "./snapshot.js";

/** The hash of the faces of Babylon's ground with no subdivisions. */
const GROUND_FACES = 362325616;

export const isScenery = ({ behavior, node }: Placed): boolean => behavior.name === "Collider" && node.doNotSerialize;

/** The gallery of 0.1.0 saved its own floor, a ground 36 m square, with each model. */
export function isGalleryFloor({ name, parents, meshes: [mesh, ...others] }: SavedNode): boolean {
  const isAsLarge = Math.abs((mesh?.shape?.[2] ?? 0) - 11.088736) < 1e-4;
  return name === "Floor" && parents.length + others.length === 0 && isAsLarge && mesh.faces === GROUND_FACES;
}
