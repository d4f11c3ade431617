// babylon-drape/gltf/loader: importing it makes Babylon's glTF loader restore Behaviors and run a VRM's springs.
// It needs no serializers.
import { registerGLTFExtension } from "@babylonjs/loaders/glTF/2.0/glTFLoaderExtensionRegistry.js";
import { EXTENSION_NAME } from "./carried.js";
import { DrapeLoaderExtension, type DrapeLoaderOptions } from "./loaderExtension.js";
import { registerVrmHumanoid } from "./vrmHumanoid.js";
import { SPRING_LOADER_NAME, VrmSpringLoader } from "./vrmSpringLoader.js";

export type { DrapeLoaderOptions };

declare module "@babylonjs/loaders/glTF/glTFFileLoader.js" {
  interface GLTFLoaderExtensionOptions {
    DRAPE_behaviors: Omit<DrapeLoaderOptions, "enabled">;
    DRAPE_vrm_springs: Omit<DrapeLoaderOptions, "enabled">;
  }
}

registerGLTFExtension(EXTENSION_NAME, false, (loader) => new DrapeLoaderExtension(loader));
registerVrmHumanoid();
registerGLTFExtension(SPRING_LOADER_NAME, false, (loader) => new VrmSpringLoader(loader));
