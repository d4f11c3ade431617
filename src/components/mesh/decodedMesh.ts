// A geometry's buffers as plain, checked numbers. Copies of a mesh share the result, so nothing may write to it.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { checkMesh, DrapeError } from "../../kernel/core.js";
import { trianglesOf } from "./faces.js";
import { LatestResult } from "./latestResult.js";
import { authoredUnder, fillModeUnder } from "./meshLayer.js";
import { readBuffer } from "./vertexBuffers.js";

export interface DecodedMesh {
  readonly positions: Float32Array;
  readonly triangles: Uint32Array;
  /** One entry for each four influences; none if the mesh is not skinned. */
  readonly skinning: readonly { joints: ArrayLike<number>; weights: ArrayLike<number> }[];
}

const decoded = /* @__PURE__ */ new LatestResult<DecodedMesh>();

/** What the layers under the order `under` have made of a mesh. The same object means the same shape, normals and skin. */
export function decodeMesh(mesh: AbstractMesh, under: number, about: string, maxVertices: number): DecodedMesh {
  const { geometry, numBoneInfluencers } = authoredUnder(mesh, under);
  if (!geometry) throw new DrapeError("MESH_CHANGED", `${about}: it has been disposed. Use another mesh.`);
  const [fillMode, boneCount] = [fillModeUnder(mesh, under), mesh.skeleton?.bones.length ?? 0];
  const suffixes = !mesh.skeleton || numBoneInfluencers === 0 ? [] : numBoneInfluencers > 4 ? ["", "Extra"] : [""];
  const skinKinds = suffixes.map((suffix) => [`matricesIndices${suffix}`, `matricesWeights${suffix}`]);
  // Babylon makes a new buffer for new data, unless the buffer is updatable.
  const buffers = ["position", "normal", ...skinKinds.flat()].map((kind) => geometry.getVertexBuffer(kind));
  const inputs = [...buffers, geometry.getIndices(), geometry.getIndexBuffer(), fillMode, boneCount];
  return decoded.of(geometry, buffers.some((buffer) => buffer?.isUpdatable()) ? undefined : inputs, () => {
    const positions = new Float32Array(geometry.getVerticesData("position") ?? []);
    const triangles = trianglesOf(geometry, fillMode, Boolean(mesh.material), about);
    checkMesh({ positions, indices: triangles }, about, maxVertices);
    const skinning = skinKinds.flatMap((kinds) => {
      const [joints, weights] = kinds.map((kind) => readBuffer(geometry, kind, 4));
      return joints && weights ? [{ joints, weights }] : [];
    });
    for (const { joints, weights } of skinning) checkJoints(joints, weights, positions.length / 3, boneCount, about);
    return { positions, triangles, skinning };
  });
}

/** The joint after the last bone is allowed: Babylon keeps an identity matrix there. */
function checkJoints(
  joints: ArrayLike<number>,
  weights: ArrayLike<number>,
  vertexCount: number,
  boneCount: number,
  about: string,
): void {
  for (let i = 0; i < 4 * vertexCount; i++) {
    if (!Number.isFinite(weights[i])) {
      throw new DrapeError(
        "NON_FINITE",
        `${about}: vertex ${i >> 2} has the skin weight ${weights[i]}. Repaint or normalise its weights.`,
      );
    }
    if (weights[i] <= 0 || (joints[i] >>> 0 === joints[i] && joints[i] <= boneCount)) continue;
    throw new DrapeError(
      "INDEX_OUT_OF_RANGE",
      `${about}: vertex ${i >> 2} is weighted to bone ${joints[i]}, but the skeleton has ${boneCount}. Give the mesh its own skeleton.`,
    );
  }
}
