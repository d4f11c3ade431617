// Tells a page that lacks babylon-drape/gltf/loader when a file's Behaviors are passed over.
import { Logger } from "@babylonjs/core/Misc/logger.js";
import {
  registeredGLTFExtensions,
  registerGLTFExtension,
} from "@babylonjs/loaders/glTF/2.0/glTFLoaderExtensionRegistry.js";
import { carriedBy, EXTENSION_NAME } from "./carried.js";

const name = "DRAPE_bare_load";

registerGLTFExtension(name, false, (loader) => ({
  name,
  enabled: true,
  onReady() {
    const isWanted = loader.parent.extensionOptions[EXTENSION_NAME]?.enabled !== false;
    if (isWanted && carriedBy(loader.gltf) && !registeredGLTFExtensions.has(EXTENSION_NAME))
      Logger.Warn('A model was loaded without its Behaviors. Import "babylon-drape/gltf/loader" first.');
  },
  dispose() {},
}));
