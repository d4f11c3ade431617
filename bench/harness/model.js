import { readFileSync } from "node:fs";
import { NullEngine } from "@babylonjs/core/Engines/nullEngine.js";
import { LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import { Scene } from "@babylonjs/core/scene.js";
import "@babylonjs/loaders/glTF/2.0/index.js";

Logger.LogLevels = Logger.ErrorLogLevel;

/** A GLB file in a headless scene of its own. */
export async function loadModel(file) {
  const scene = new Scene(new NullEngine());
  const pluginOptions = { gltf: { skipMaterials: true, animationStartMode: 0 } };
  const model = await LoadAssetContainerAsync(new Uint8Array(readFileSync(file)), scene, {
    pluginExtension: ".glb",
    pluginOptions,
  });
  model.addAllToScene();
  return { scene, model };
}
