// babylon-drape/gltf: importing it makes Babylon's glTF exporter write Behaviors, and its loader restore them.
import type { Node } from "@babylonjs/core/node.js";
import type { Scene } from "@babylonjs/core/scene.js";
import "@babylonjs/serializers/glTF/2.0/Extensions/index.js";
import { GLTF2Export, type IExportOptions } from "@babylonjs/serializers/glTF/2.0/glTFSerializer.js";
import { checkScene } from "../components/saving/snapshot.js";
import { extendExports } from "./exportCalls.js";
import "./loader.js";

export type { DrapeLoaderOptions } from "./loader.js";

extendExports();

/**
 * The scene as a .glb file that carries its Behaviors. It is `GLTF2Export.GLBAsync`, but leaves out nodes marked
 * `doNotSerialize` and keeps UVs that no texture uses.
 * @example
 * link.href = URL.createObjectURL(await exportDrapeGlbAsync(scene));
 */
export async function exportDrapeGlbAsync(scene: Scene, options: IExportOptions = {}): Promise<Blob> {
  checkScene(scene, "exportDrapeGlbAsync");
  const shouldExportNode = (node: Node): boolean => !node.doNotSerialize && (options.shouldExportNode?.(node) ?? true);
  const { files } = await GLTF2Export.GLBAsync(scene, "scene", { exportUnusedUVs: true, ...options, shouldExportNode });
  return new Blob([files["scene.glb"]], { type: "model/gltf-binary" });
}
