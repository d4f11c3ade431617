import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import { refreshBounds } from "../mesh/meshLayer.js";
import { BUFFER_OF_MORPH, MORPH_KINDS, ownManagerOf, targetsOf } from "../mesh/morphCopy.js";
import { asMorphData, type Reshaped } from "./reshaper.js";

/** Adds a target that takes a mesh, with no Behavior drawing it, to its fitted shape. */
export function addFitAsMorphTarget({ source, after }: Reshaped, name: string): MorphTarget {
  const mesh = source.mesh as Mesh;
  const manager = ownManagerOf(mesh);
  const target = new MorphTarget(name, 1, mesh.getScene());
  const others = targetsOf(manager);
  for (const kind of MORPH_KINDS) {
    // A manager morphs only the kinds that all of its targets have.
    if (kind !== "Positions" && !others.every((other) => other[`get${kind}`]())) continue;
    const data = asMorphData(after, kind) ?? (others.length > 0 ? mesh.getVerticesData(BUFFER_OF_MORPH[kind]) : null);
    if (data) target[`set${kind}`](new Float32Array(data));
  }
  manager.addTarget(target);
  // The glTF loader caps the influences at the file's count of targets, and one more would not be drawn.
  if (manager.numMaxInfluencers) manager.numMaxInfluencers = manager.numTargets;
  mesh.morphTargetManager = manager;
  refreshBounds(mesh);
  return target;
}
