import { slotOf } from "./clippingFixBehavior.js";
import type { ClippingLayer } from "./layers.js";
import { nodesOfMeshes } from "./savedFix.js";

/**
 * Remembers the fixes, exclusions and `ClippingFixBehavior`s of these meshes, for undo.
 * @returns A function that brings back just that state, as often as it is called.
 */
export function snapshotClippingFix(layers: readonly ClippingLayer[]): () => void {
  const meshes = [...nodesOfMeshes(layers, "snapshotClippingFix").keys()];
  const states = meshes
    .flatMap((mesh) => slotOf(mesh) ?? [])
    .map(({ mesh, fix, behavior }) => ({
      mesh,
      fix,
      behavior,
      node: behavior.attachedNode!,
      enabled: behavior.enabled,
      excluded: Array.from(behavior.excluded),
    }));
  return () => {
    for (const mesh of meshes) {
      const behavior = slotOf(mesh)?.behavior;
      if (behavior && !states.some((state) => state.behavior === behavior))
        behavior.attachedNode!.removeBehavior(behavior);
    }
    for (const { mesh, fix, behavior, node, enabled, excluded } of states) {
      if (mesh.isDisposed()) continue;
      if (!behavior.attachedNode) node.addBehavior(behavior, true);
      slotOf(mesh)!.fix = fix;
      Object.assign(behavior, { excluded, enabled });
    }
  };
}
