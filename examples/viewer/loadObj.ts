import type { AssetContainer } from "@babylonjs/core/assetContainer.js";
import { LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import type { Scene } from "@babylonjs/core/scene.js";
import "@babylonjs/loaders/OBJ/objFileLoader.js";
import { plainMaterial } from "../host/materials.js";

const COLOURS = ["#d9c3ae", "#c9303c", "#4a78b5", "#e0a63c", "#7f9c6c", "#8f7bc4"];

/** The loader gives an object with no name a random one. */
const RANDOM_NAME = /^[0-9a-f-]{36}$/;

/** Reads an OBJ file's objects as meshes, each in a plain colour. */
export async function loadObj(text: string, name: string, scene: Scene): Promise<AssetContainer> {
  const obj = { skipMaterials: true, computeNormals: !/^vn\s/m.test(text), optimizeNormals: true };
  const container = await LoadAssetContainerAsync(`data:${text}`, scene, {
    pluginExtension: ".obj",
    pluginOptions: { obj },
  });
  for (const mesh of container.meshes) {
    if (RANDOM_NAME.test(mesh.name)) mesh.name = name;
    const colour =
      COLOURS[scene.materials.filter((material) => COLOURS.includes(material.name)).length % COLOURS.length];
    mesh.material = Object.assign(plainMaterial(scene, colour, 0.7), {
      backFaceCulling: false,
      twoSidedLighting: true,
    });
  }
  return container;
}
