// Loads a file on a page that has the package, and perhaps its loader extension, and prints any warning.
import { NullEngine } from "@babylonjs/core/Engines/nullEngine.js";
import { ImportMeshAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import { Scene } from "@babylonjs/core/scene.js";
import "@babylonjs/loaders/glTF/2.0/glTFLoader.js";
import "babylon-drape";
import { readFileSync } from "node:fs";

Logger.OnNewCacheEntry = console.log;
if (process.argv.includes("--with-loader")) await import("babylon-drape/gltf/loader");
const scene = new Scene(new NullEngine());
await ImportMeshAsync(readFileSync(process.argv[2]), scene, {
  pluginExtension: ".glb",
  pluginOptions: { gltf: { skipMaterials: true } },
});
scene.dispose();
