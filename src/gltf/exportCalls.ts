// An exporter's extension is not told which scene it writes, nor when the export begins or fails. The two calls of
// `GLTF2Export` know all three, so they are wrapped, and hand the extension to their exporter among its options.
import type { Scene } from "@babylonjs/core/scene.js";
import { GLTFExporter } from "@babylonjs/serializers/glTF/2.0/glTFExporter.js";
import type { IGLTFExporterExtensionV2 } from "@babylonjs/serializers/glTF/2.0/glTFExporterExtension.js";
import { GLTF2Export } from "@babylonjs/serializers/glTF/2.0/glTFSerializer.js";
import { behaviorsIn } from "../components/saving/snapshot.js";
import { EXTENSION_NAME } from "./carried.js";
import { DrapeExporterExtension } from "./exporter.js";

const EXTENSION = Symbol(EXTENSION_NAME);

/** For a scene with no Behaviors. */
const IDLE: IGLTFExporterExtensionV2 = {
  name: EXTENSION_NAME,
  enabled: false,
  required: false,
  wasUsed: false,
  dispose() {},
};

/** The latest export of each scene. They take turns, since each makes the meshes answer as they were authored. */
const turns = new WeakMap<Scene, Promise<unknown>>();

function inTurnAsync<T>(scene: Scene, run: () => Promise<T>): Promise<T> {
  const turn = turns.get(scene)?.then(run) ?? run();
  const nothing = (): void => {};
  turns.set(scene, turn.then(nothing, nothing));
  return turn;
}

/** Makes `GLTF2Export` write Behaviors. */
export function extendExports(): void {
  // First, so that the meshes are themselves again before another extension waits for something.
  GLTFExporter.RegisterExtension(EXTENSION_NAME, ({ options }) => Reflect.get(options, EXTENSION) ?? IDLE, 0);
  for (const call of ["GLBAsync", "GLTFAsync"] as const) {
    const exportAsync = GLTF2Export[call].bind(GLTF2Export);
    GLTF2Export[call] = async (scene, fileName, options) => {
      if (behaviorsIn(scene).length === 0) return exportAsync(scene, fileName, options);
      if (!options?.exportWithoutWaitingForScene) await scene.whenReadyAsync();
      return inTurnAsync(scene, () => {
        const extension = new DrapeExporterExtension(scene);
        const own = { ...options, exportWithoutWaitingForScene: true, [EXTENSION]: extension };
        return extension.runAsync(own, () => exportAsync(scene, fileName, own));
      });
    };
  }
}
