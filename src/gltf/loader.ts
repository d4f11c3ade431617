// babylon-drape/gltf/loader: importing it makes Babylon's glTF loader restore Behaviors. It needs no serializers.
import { registerGLTFExtension } from "@babylonjs/loaders/glTF/2.0/glTFLoaderExtensionRegistry.js";
import { EXTENSION_NAME } from "./extension.js";
import { DrapeLoaderExtension, type DrapeLoaderOptions } from "./loaderExtension.js";

export type { DrapeLoaderOptions };

declare module "@babylonjs/loaders/glTF/glTFFileLoader.js" {
  interface GLTFLoaderExtensionOptions {
    DRAPE_behaviors: Omit<DrapeLoaderOptions, "enabled">;
  }
}

registerGLTFExtension(EXTENSION_NAME, true, (loader) => new DrapeLoaderExtension(loader));
