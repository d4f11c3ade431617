import type { Material } from "@babylonjs/core/Materials/material.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import {
  type Affine,
  affineOf,
  compose,
  determinant,
  identity,
  invert,
  transformDirection,
  transformPoint,
  transpose,
} from "../scene/affine.js";
import { undoCpuSkinning } from "../mesh/cpuSkinning.js";
import { ownerOf } from "../mesh/findMeshes.js";
import { drawnOf } from "../mesh/meshBinding.js";
import { blendedJoints, morphed } from "./posing.js";

/** One mesh as it is drawn now, in the world's axes and units. */
export interface DrawnPart {
  positions: Float32Array;
  normals: Float32Array | undefined;
  tangents: Float32Array | undefined;
  /** Wound for a mesh with the given side orientation and no mirroring. */
  triangles: number[];
  /** One per triangle. */
  materials: (Material | null)[];
}

export function drawnPartOf(mesh: AbstractMesh, origin: ArrayLike<number>, sideOrientation: number): DrawnPart {
  const owner = ownerOf(mesh);
  undoCpuSkinning(owner);
  const world = affineOf(mesh.computeWorldMatrix(true).m),
    isMirrored = determinant(world) < 0;
  const [positions, normals, tangents] = (["Positions", "Normals", "Tangents"] as const).map((kind) =>
    morphed(drawnOf(owner), kind),
  );
  const jointsAt = blendedJoints(mesh, owner),
    [matrix, inverse, forNormals]: Affine[] = [identity(), identity(), identity()];
  const place = new Float64Array(3);
  for (let vertex = 0; vertex < owner.getTotalVertices(); vertex++) {
    compose(jointsAt(vertex), world, matrix);
    transformPoint(matrix, positions!, 3 * vertex, positions!, 3 * vertex, origin);
    for (const [directions, by] of [
      [normals, transpose(invert(matrix, inverse), forNormals)],
      [tangents, matrix],
    ] as const) {
      if (!directions) continue;
      transformDirection(by, directions, 3 * vertex, place, 0);
      directions.set(place, 3 * vertex);
    }
  }
  const signs = owner.getVerticesData("tangent")!;
  const signed =
    tangents &&
    Float32Array.from(signs, (sign, i) => (i % 4 < 3 ? tangents[3 * (i >> 2) + (i % 4)] : isMirrored ? -sign : sign));

  const indices = owner.getIndices(),
    isIndexed = Boolean(indices?.length);
  const isTurned = isMirrored !== (owner.sideOrientation !== sideOrientation);
  const part: DrawnPart = { positions: positions!, normals, tangents: signed, triangles: [], materials: [] };
  for (const subMesh of owner.subMeshes) {
    const [first, count] = isIndexed
      ? [subMesh.indexStart, subMesh.indexCount]
      : [subMesh.verticesStart, subMesh.verticesCount];
    for (let corner = first; corner + 2 < first + count; corner += 3) {
      for (const k of isTurned ? [0, 2, 1] : [0, 1, 2])
        part.triangles.push(isIndexed ? indices![corner + k] : corner + k);
      part.materials.push(subMesh.getMaterial(false));
    }
  }
  return part;
}
