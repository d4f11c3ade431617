import type { AssetContainer } from "@babylonjs/core/assetContainer.js";
import { LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { DracoDecoder } from "@babylonjs/core/Meshes/Compression/dracoDecoder.js";
import { MeshoptCompression } from "@babylonjs/core/Meshes/Compression/meshoptCompression.js";
import type { Scene } from "@babylonjs/core/scene.js";
import "@babylonjs/loaders/glTF/2.0/glTFLoader.js";
import { GLTFLoaderAnimationStartMode } from "@babylonjs/loaders/glTF/glTFFileLoader.js";
// Not all extensions: KTX2, for one, would fetch its decoder from the network.
import "@babylonjs/loaders/glTF/2.0/Extensions/EXT_meshopt_compression.js";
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

// Babylon's package has these decoders, and the gallery's server hands them out.
const decoder = (path: string): string => new URL(path, document.baseURI).href;
DracoDecoder.DefaultConfiguration = {
  wasmUrl: decoder("Draco/draco_wasm_wrapper_gltf.js"),
  wasmBinaryUrl: decoder("Draco/draco_decoder_gltf.wasm"),
};
MeshoptCompression.Configuration = { decoder: { url: decoder("meshopt/meshopt_decoder.js") } };

/** Reads a self-contained .glb, with any Behaviors that it carries. `onError` hears if those cannot be restored. */
export async function loadGlb(bytes: Uint8Array, scene: Scene, onError: (error: Error) => void): Promise<AssetContainer> {
  const magic = new TextDecoder().decode(bytes.subarray(0, 4));
  if (magic !== "glTF") throw new Error("It is not a binary glTF file. Export it as .glb or .obj.");
  const gltf = {
    animationStartMode: GLTFLoaderAnimationStartMode.NONE,
    createInstances: false, // only a mesh with vertices of its own can be cloth
    extensionOptions: { DRAPE_behaviors: { onError } },
    preprocessUrlAsync: (url: string) =>
      Promise.reject(new Error(`It needs another file, ${url}. Export it with everything embedded.`)),
  };
  const container = await LoadAssetContainerAsync(bytes, scene, { pluginExtension: ".glb", pluginOptions: { gltf } });
  for (const light of container.lights) light.setEnabled(false); // the studio has its own
  return container;
}
