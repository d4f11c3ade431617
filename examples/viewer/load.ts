import type { AssetContainer } from "@babylonjs/core/assetContainer.js";
import { LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import type { Scene } from "@babylonjs/core/scene.js";
import "@babylonjs/loaders/glTF/2.0/glTFLoader.js";
import { GLTFLoaderAnimationStartMode } from "@babylonjs/loaders/glTF/glTFFileLoader.js";
// Not all extensions: Draco, meshopt and KTX2 would fetch their decoders from the network.
import "@babylonjs/loaders/glTF/2.0/Extensions/EXT_texture_webp.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/KHR_materials_pbrSpecularGlossiness.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/KHR_materials_sheen.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/KHR_materials_unlit.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/KHR_mesh_quantization.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/KHR_texture_transform.js";

/** Reads a self-contained .glb. Nothing is added to the scene, and nothing is fetched. */
export async function loadGlb(file: File, scene: Scene): Promise<AssetContainer> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const magic = new TextDecoder().decode(bytes.subarray(0, 4));
  if (magic !== "glTF") throw new Error("It is not a binary glTF file. Export it as .glb.");
  const gltf = {
    animationStartMode: GLTFLoaderAnimationStartMode.NONE,
    createInstances: false, // only a mesh with vertices of its own can be cloth
    preprocessUrlAsync: (url: string) =>
      Promise.reject(new Error(`It needs another file, ${url}. Export it with everything embedded.`)),
  };
  const container = await LoadAssetContainerAsync(bytes, scene, { pluginExtension: ".glb", pluginOptions: { gltf } });
  if (container.meshes.some((mesh) => mesh.getTotalVertices() > 0)) return container;
  container.dispose();
  throw new Error("It has no meshes.");
}
