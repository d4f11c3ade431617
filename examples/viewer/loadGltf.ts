import type { AssetContainer } from "@babylonjs/core/assetContainer.js";
import { LoadAssetContainerAsync, SceneLoader } from "@babylonjs/core/Loading/sceneLoader.js";
import { DracoDecoder } from "@babylonjs/core/Meshes/Compression/dracoDecoder.js";
import { MeshoptCompression } from "@babylonjs/core/Meshes/Compression/meshoptCompression.js";
import type { Scene } from "@babylonjs/core/scene.js";
import "@babylonjs/loaders/glTF/2.0/glTFLoader.js";
import { GLTFLoaderAnimationStartMode } from "@babylonjs/loaders/glTF/glTFFileLoader.js";
// Not all extensions: some would fetch a decoder or a table from the network.
import "@babylonjs/loaders/glTF/2.0/Extensions/EXT_meshopt_compression.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/EXT_texture_avif.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/EXT_texture_webp.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/KHR_draco_mesh_compression.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/KHR_lights_punctual.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/KHR_materials_pbrSpecularGlossiness.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/KHR_materials_sheen.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/KHR_materials_specular.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/KHR_materials_unlit.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/KHR_mesh_quantization.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/KHR_texture_transform.js";
import "babylon-drape/gltf/loader";
import { packGlbAsync, readGltfAsync } from "./gltfFile.js";
import { linkSideFilesAsync } from "./sideFiles.js";

// Babylon's package has these decoders, and the gallery's server hands them out.
const decoder = (path: string): string => new URL(path, document.baseURI).href;
DracoDecoder.DefaultConfiguration = {
  wasmUrl: decoder("Draco/draco_wasm_wrapper_gltf.js"),
  wasmBinaryUrl: decoder("Draco/draco_decoder_gltf.wasm"),
};
MeshoptCompression.Configuration = { decoder: { url: decoder("meshopt/meshopt_decoder.js") } };

/** Reads a .glb, .gltf or .vrm, with any Behaviors that it carries. `onError` hears if those cannot be restored. */
export async function loadGltf(
  file: File,
  beside: readonly File[],
  scene: Scene,
  onError: (error: Error) => void,
): Promise<AssetContainer> {
  const urls: string[] = [];
  const urlOf = (content: Blob): string => urls[urls.push(URL.createObjectURL(content)) - 1];
  const gltf = {
    animationStartMode: GLTFLoaderAnimationStartMode.NONE,
    createInstances: false, // only a mesh with vertices of its own can be cloth
    extensionOptions: { DRAPE_behaviors: { onError } },
    preprocessUrlAsync: (url: string) =>
      urls.includes(url) ? Promise.resolve(url) : Promise.reject(new Error(`It needs another file, ${url}.`)),
  };
  // An open Inspector switches validation on for every load, and the validator would come from a CDN.
  const observer = SceneLoader.OnPluginActivatedObservable.add((loader) => Object.assign(loader, { validate: false }));
  try {
    const parts = await readGltfAsync(file);
    await linkSideFilesAsync(parts, file, beside, urlOf);
    const options = { pluginExtension: ".glb", pluginOptions: { gltf } };
    const container = await LoadAssetContainerAsync(await packGlbAsync(parts), scene, options);
    for (const light of container.lights) light.setEnabled(false); // the studio has its own
    return container;
  } finally {
    observer.remove();
    for (const url of urls) URL.revokeObjectURL(url);
  }
}
