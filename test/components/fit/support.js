import { Bone } from "@babylonjs/core/Bones/bone.js";
import { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { Matrix, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { CreateCylinder } from "@babylonjs/core/Meshes/Builders/cylinderBuilder.js";
import { CreateSphere } from "@babylonjs/core/Meshes/Builders/sphereBuilder.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { VertexData } from "@babylonjs/core/Meshes/mesh.vertexData.js";
import { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import { MorphTargetManager } from "@babylonjs/core/Morph/morphTargetManager.js";
import { wasmBytesInUse } from "babylon-drape/kernel";
import { mapPoints, pointsOf, unit } from "../../support/geometry.js";
import { logged } from "../../support/log.js";

// A test that expects a message takes it out. The scenes have been disposed by now.
afterEach(() => {
  expect(logged).toEqual([]);
  expect(wasmBytesInUse()).toBe(0);
});

export const sphere = (scene, radius, segments, options) =>
  CreateSphere(`sphere ${radius}`, { diameter: 2 * radius, segments, ...options }, scene);

/** An open tube about the y axis, centred on the origin. */
export const tube = (scene, radius, height, tessellation = 16) =>
  CreateCylinder(
    `tube ${radius}`,
    { diameter: 2 * radius, height, tessellation, subdivisions: 8, cap: Mesh.NO_CAP },
    scene,
  );

/** From counter-clockwise triangles, wound as MeshBuilder would. */
export function meshFrom(scene, name, { positions, indices, uvs }) {
  const data = Object.assign(new VertexData(), { positions, indices: Array.from(indices).reverse(), normals: [], uvs });
  VertexData.ComputeNormals(data.positions, data.indices, data.normals);
  const mesh = new Mesh(name, scene);
  data.applyToMesh(mesh);
  return mesh;
}

/** Two bones that meet at the origin. */
export function elbow(scene) {
  const skeleton = new Skeleton("arm", "arm", scene);
  const lower = new Bone("lower", skeleton, new Bone("upper", skeleton, null, Matrix.Identity()), Matrix.Identity());
  return { skeleton, bend: (angle) => (lower.rotation = new Vector3(0, 0, angle)) };
}

/** The second bone's weight, which rises evenly from y = 0.25 down to y = -0.25. */
export const lowerWeightAt = (y) => Math.min(1, Math.max(0, 0.5 - 2 * y));

export function skin(mesh, skeleton) {
  const weights = pointsOf(mesh.getVerticesData("position")).map(([, y]) => lowerWeightAt(y));
  mesh.setVerticesData(
    "matricesIndices",
    weights.flatMap(() => [0, 1, 0, 0]),
  );
  mesh.setVerticesData(
    "matricesWeights",
    weights.flatMap((weight) => [1 - weight, weight, 0, 0]),
  );
  return Object.assign(mesh, { skeleton });
}

export function addMorph(mesh, name, move) {
  const target = new MorphTarget(name, 0, mesh.getScene());
  target.setPositions(mapPoints(mesh.getVerticesData("position"), move));
  target.setNormals(mesh.getVerticesData("normal"));
  (mesh.morphTargetManager ??= new MorphTargetManager(mesh.getScene())).addTarget(target);
  return target;
}

export function drawnNormals(mesh) {
  const matrix = Matrix.Transpose(Matrix.Invert(mesh.computeWorldMatrix(true)));
  return pointsOf(mesh.getVerticesData("normal")).map((n) =>
    unit(Vector3.TransformNormal(Vector3.FromArray(n), matrix).asArray()),
  );
}

/** All that a Behavior must give back. Objects are compared by identity. */
export function stateOf(mesh) {
  const scene = mesh.getScene();
  const { minimumWorld, maximumWorld } = (mesh.computeWorldMatrix(true), mesh.getBoundingInfo().boundingBox);
  return {
    ids: [mesh.geometry.uniqueId, mesh.morphTargetManager?.uniqueId, mesh.numBoneInfluencers, mesh.isUnIndexed],
    buffers: mesh
      .getVerticesDataKinds()
      .sort()
      .map((kind) => [kind, mesh.isVertexBufferUpdatable(kind), [...mesh.getVerticesData(kind)]]),
    parts: mesh.subMeshes.map((part) => [
      part.materialIndex,
      part.verticesStart,
      part.verticesCount,
      part.indexStart,
      part.indexCount,
    ]),
    bounds: [minimumWorld.asArray(), maximumWorld.asArray()],
    scene: [scene.geometries.length, scene.morphTargetManagers.length],
  };
}

export async function added(node, behavior) {
  node.addBehavior(behavior, true);
  await behavior.whenReadyAsync();
  return behavior;
}
