// What a Behavior must leave as it found it, and what it must never do.
import { Observable } from "@babylonjs/core/Misc/observable.js";
import { wasmBytesInUse } from "babylon-drape/kernel";
import { createHash } from "node:crypto";

const bytesOf = (data) =>
  createHash("sha1")
    .update(new Uint8Array(new Float32Array(data ?? []).buffer))
    .digest("hex");

/** A mesh's buffers bit for bit, and its other parts by identity. */
export function meshState(mesh) {
  const manager = mesh.morphTargetManager;
  // Without textures for morph targets, Babylon keeps the active ones in buffers named like "position0".
  const kinds = mesh
    .getVerticesDataKinds()
    .filter((kind) => !/^(position|normal|tangent)\d/.test(kind))
    .sort();
  return {
    name: mesh.name,
    ids: [
      mesh.geometry.uniqueId,
      manager?.uniqueId,
      manager?.numTargets,
      manager?.numMaxInfluencers,
      mesh.skeleton?.uniqueId,
    ],
    drawing: [mesh.numBoneInfluencers, mesh.isUnIndexed, mesh.overrideRenderingFillMode],
    buffers: kinds.map((kind) => [kind, mesh.isVertexBufferUpdatable(kind), bytesOf(mesh.getVerticesData(kind))]),
    indices: bytesOf(mesh.getIndices()),
    parts: mesh.subMeshes.map((part) => [
      part.materialIndex,
      part.verticesStart,
      part.verticesCount,
      part.indexStart,
      part.indexCount,
    ]),
  };
}

export const solidMeshes = (scene) => scene.meshes.filter((mesh) => mesh.geometry);

/** Babylon takes an observer off its list in a later task. */
export const nextTask = () => new Promise((resolve) => setTimeout(resolve));

/** Wasm memory, the scene's lists, and the observers of the scene, its engine and all that is in it. */
export async function heldBy(scene) {
  await nextTask();
  scene.getEngine().endFrame(); // when Babylon frees the shaders that are no longer used
  await nextTask();
  const targets = scene.morphTargetManagers.flatMap((manager) =>
    Array.from({ length: manager.numTargets }, (_, i) => manager.getTarget(i)),
  );
  const observers = {};
  for (const owner of [scene, scene.getEngine(), ...scene.getNodes(), ...scene.skeletons, ...targets]) {
    for (const [name, value] of [owner, owner._nodeDataStorage ?? {}].flatMap(Object.entries)) {
      if (value instanceof Observable && value.observers.length > 0)
        observers[name] = (observers[name] ?? 0) + value.observers.length;
    }
  }
  delete observers.onReleaseEffectsObservable; // one for each shader that the engine has cached
  return {
    wasm: wasmBytesInUse(),
    geometries: scene.geometries.length,
    managers: scene.morphTargetManagers.length,
    observers,
  };
}

export function expectFiniteBuffers(scene) {
  const isFinite = (mesh) =>
    ["position", "normal"].every((kind) => (mesh.getVerticesData(kind) ?? []).every(Number.isFinite));
  expect(
    solidMeshes(scene)
      .filter((mesh) => !isFinite(mesh))
      .map(({ name }) => name),
  ).toEqual([]);
}
