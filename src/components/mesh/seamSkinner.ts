import { Matrix, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { MeshSource } from "./meshSource.js";

const [blended, term] = [/* @__PURE__ */ new Matrix(), /* @__PURE__ */ new Matrix()];
const place = /* @__PURE__ */ new Vector3();

/**
 * Skins some vertices by Babylon's own sums, in the mesh's own space. The far side of a seam is skinned that way, and any
 * other order of sums rounds differently, which leaves a hairline crack for a ray to find.
 */
export function skinSeam(source: MeshSource, vertices: Uint32Array, out: Float32Array): void {
  const {
    skeleton,
    mesh,
    positions,
    decoded: { skinning },
  } = source;
  if (!skeleton) return;
  const matrices = skeleton.getTransformMatrices(mesh);
  for (let v = 0; v < vertices.length; v++) {
    const vertex = vertices[v];
    let total = 0;
    blended.reset();
    for (let set = 0; set < skinning.length; set++) {
      const { joints, weights } = skinning[set];
      for (let i = 4 * vertex; i < 4 * vertex + 4; i++) {
        if (!(weights[i] > 0)) continue;
        blended.addToSelf(Matrix.FromFloat32ArrayToRefScaled(matrices, 16 * joints[i], weights[i], term));
        total += weights[i];
      }
    }
    if (total > 0)
      Vector3.TransformCoordinatesToRef(place.fromArray(positions, 3 * vertex), blended, place).toArray(
        out,
        3 * vertex,
      );
  }
}
