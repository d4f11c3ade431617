import { ImportMeshAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import "@babylonjs/loaders/glTF/2.0/glTFLoader.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/KHR_mesh_quantization.js";
import { GLTF2Export } from "@babylonjs/serializers/glTF/2.0/glTFSerializer.js";
import validator from "gltf-validator";
import "../../src/gltf/index.js";
import { makeScene } from "../support/scene.js";

export const bytesOf = async (blob) => new Uint8Array(await blob.arrayBuffer());

/** By Babylon's own exporter, with nothing of ours in the call. */
export async function exported(scene, options) {
  return bytesOf(
    (await GLTF2Export.GLBAsync(scene, "scene", { exportWithoutWaitingForScene: true, ...options })).files["scene.glb"],
  );
}

/** A refusal rejects the load, where a page would get a line in its log. */
export const loading = (options) => ({
  pluginExtension: ".glb",
  pluginOptions: {
    gltf: {
      skipMaterials: true,
      animationStartMode: 0,
      extensionOptions: {
        DRAPE_behaviors: {
          onError: (error) => {
            throw error;
          },
          ...options,
        },
      },
    },
  },
});

export async function imported(bytes, { rightHanded, ...options } = {}) {
  const scene = makeScene({ rightHanded });
  await ImportMeshAsync(bytes, scene, loading(options));
  return scene;
}

const jsonLength = (bytes) => new DataView(bytes.buffer, bytes.byteOffset).getUint32(12, true);

export const jsonOf = (bytes) => JSON.parse(Buffer.from(bytes.subarray(20, 20 + jsonLength(bytes))).toString());

export function withJson(bytes, edit) {
  const json = jsonOf(bytes);
  edit(json);
  const text = Buffer.from(JSON.stringify(json)),
    padded = Buffer.concat([text, Buffer.alloc(-text.length & 3, " ")]);
  const file = Buffer.concat([bytes.subarray(0, 20), padded, bytes.subarray(20 + jsonLength(bytes))]);
  file.writeUInt32LE(file.length, 8);
  file.writeUInt32LE(padded.length, 12);
  return new Uint8Array(file);
}

/** What the Khronos validator counts as errors. */
export async function errorsIn(bytes) {
  const { issues } = await validator.validateBytes(bytes, { maxIssues: 0, ignoredIssues: ["UNUSED_OBJECT"] });
  return [...new Set(issues.messages.filter(({ severity }) => severity === 0).map(({ code }) => code))];
}
