import type { Geometry } from "@babylonjs/core/Meshes/geometry.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { fillModeOf, TRIANGLE_LIST } from "../mesh/faces.js";

/**
 * Stops a mesh drawing some faces, by collapsing them in the GPU's index buffer alone. Colliders, picking and export
 * read the indices kept on the CPU, and so still get the whole mesh.
 */
export class FaceHider {
  private readonly mesh: Mesh;
  private geometry: Geometry | null = null;

  constructor(mesh: Mesh) {
    this.mesh = mesh;
  }

  /** Whether the mesh has been given another geometry since faces were hidden, as cloth does. */
  get isStale(): boolean {
    return this.geometry !== null && this.geometry !== this.mesh.geometry;
  }

  /** Hides each face whose corners are all 1 in one of the masks. */
  hide(masks: Uint8Array[]): void {
    const { mesh } = this;
    if (this.geometry && !this.geometry.isDisposed()) this.geometry.updateIndices(this.geometry.getIndices()!, 0, true);
    this.geometry = null;
    if (masks.length === 0 || !mesh.getIndices()?.length || fillModeOf(mesh) !== TRIANGLE_LIST) return;
    if (mesh.geometry!.meshes.length > 1) mesh.makeGeometryUnique();
    const geometry = (this.geometry = mesh.geometry!);
    const whole = geometry.getIndices()!;
    const indices = whole.slice();
    for (let i = 0; i < indices.length; i += 3) {
      if (masks.some((mask) => mask[whole[i]] && mask[whole[i + 1]] && mask[whole[i + 2]])) {
        indices[i + 1] = indices[i + 2] = whole[i];
      }
    }
    // A buffer that is not updatable would take the new indices on the CPU too.
    geometry.setIndices(whole, null, true, true);
    geometry.updateIndices(indices, 0, true);
  }
}
