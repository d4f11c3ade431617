// Loads a file, plays a clip, and tells where its moving meshes were drawn.
import "@babylonjs/core/Animations/animatable.js";
import { FreeCamera } from "@babylonjs/core/Cameras/freeCamera.js";
import { ImportMeshAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import "@babylonjs/core/Materials/standardMaterial.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Scene } from "@babylonjs/core/scene.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/EXT_meshopt_compression.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/KHR_mesh_quantization.js";
import "@babylonjs/loaders/glTF/2.0/glTFLoader.js";
import { drapeBehaviorsOf } from "babylon-drape";
import "babylon-drape/gltf/loader";

function drawn(mesh) {
  mesh.skeleton?.prepare(true);
  const local = mesh.getPositionData(Boolean(mesh.skeleton) && mesh.numBoneInfluencers > 0, true);
  const world = mesh.computeWorldMatrix(true);
  return [...new Set(mesh.getIndices())].map((i) =>
    Vector3.TransformCoordinates(Vector3.FromArray(local, 3 * i), world).asArray(),
  );
}

/** `frames` has the points of every cloth: before the clip starts, and then at each tenth frame. */
export async function motionOf(engine, bytes, clip, frameCount = 60) {
  const scene = Object.assign(new Scene(engine), { useConstantAnimationDeltaTime: true });
  new FreeCamera("camera", new Vector3(0, 1, -4), scene).setTarget(new Vector3(0, 1, 0));
  const errors = [];
  const extensionOptions = { DRAPE_behaviors: { onError: (error) => errors.push(error.message) } };
  const gltf = { skipMaterials: true, animationStartMode: 0, extensionOptions };
  await ImportMeshAsync(bytes, scene, { pluginExtension: ".glb", pluginOptions: { gltf } });
  const { all } = drapeBehaviorsOf(scene);
  const cloths = all.filter(({ name }) => name === "Cloth").map(({ attachedNode }) => attachedNode);
  const frames = [cloths.flatMap(drawn)];
  for (const mesh of scene.meshes) mesh.layerMask = cloths.includes(mesh) ? mesh.layerMask : 0; // there may be no GPU
  scene.animationGroups.find(({ name }) => name.match(clip))?.start(true);
  for (let frame = 1; frame <= frameCount; frame++) {
    scene.render();
    if (frame % 10 === 0) frames.push(cloths.flatMap(drawn));
  }
  const types = all.map(({ name }) => name).sort();
  scene.dispose();
  return { types, errors, frames };
}
