// Writes a figure as a .glb with glTF Transform, and loads it with Babylon. The decoders come from node_modules.
import { LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { DracoDecoder } from "@babylonjs/core/Meshes/Compression/dracoDecoder.js";
import { MeshoptCompression } from "@babylonjs/core/Meshes/Compression/meshoptCompression.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/EXT_meshopt_compression.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/KHR_draco_mesh_compression.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/KHR_mesh_quantization.js";
import "@babylonjs/loaders/glTF/2.0/glTFLoader.js";
import { Document, Logger, VertexLayout } from "@gltf-transform/core";
import { KHRMeshQuantization } from "@gltf-transform/extensions";
import draco from "draco3dgltf";
import { MeshoptDecoder } from "meshoptimizer";
import { readFileSync } from "node:fs";
import { compressWith, quietIo } from "../support/compression.js";

DracoDecoder.DefaultConfiguration = {
  wasmUrl: "unused",
  wasmBinaryUrl: "unused",
  wasmBinary: readFileSync("node_modules/draco3dgltf/draco_decoder_gltf.wasm"),
  jsModule: draco.createDecoderModule,
  numWorkers: 0,
};
// Babylon's own would fetch its script.
MeshoptCompression._Default = {
  decodeGltfBufferAsync: (source, count, stride, ...rest) =>
    MeshoptDecoder.decodeGltfBufferAsync(count, stride, source, ...rest),
};

/** A quantized position counts steps of this many metres. */
const STEP = 2.5 / 32767;

const scaleMatrix = ([x, y, z], shift = [0, 0, 0]) => [x, 0, 0, 0, 0, y, 0, 0, 0, 0, z, 0, ...shift, 1];

function arrayOf(semantic, values, quantized) {
  if (semantic === "JOINTS_0") return Uint8Array.from(values);
  if (!quantized) return Float32Array.from(values);
  if (semantic === "POSITION") return Int16Array.from(values, (value) => Math.round(value / STEP));
  const [Type, full] = semantic === "NORMAL" ? [Int8Array, 127] : [Uint16Array, 65535];
  return Type.from(values, (value) => Math.round(full * value));
}

function documentOf({ meshes, joints, stage }, { quantized, sparse, morphs }) {
  const document = new Document();
  const buffer = document.createBuffer();
  const accessor = (type, array) => document.createAccessor().setType(type).setArray(array).setBuffer(buffer);
  const unit = quantized ? STEP : 1;
  const bones = joints.map(({ name, at }) => document.createNode(name).setTranslation(at));
  for (const bone of bones.slice(1)) bones[0].addChild(bone);
  const inverseBinds = joints.flatMap(({ at }, i) =>
    scaleMatrix(
      stage.map((scale) => unit / scale),
      at.map((value, k) => -value - (i ? joints[0].at[k] : 0)),
    ),
  );
  const skin = document.createSkin().setInverseBindMatrices(accessor("MAT4", Float32Array.from(inverseBinds)));
  for (const bone of bones) skin.addJoint(bone);
  const scene = document.createScene().addChild(document.createNode("stage").setScale(stage).addChild(bones[0]));
  const addClip = (name, node, path, values) => {
    const sampler = document
      .createAnimationSampler()
      .setInput(accessor("SCALAR", Float32Array.of(0, 1)))
      .setOutput(values);
    const channel = document.createAnimationChannel().setTargetNode(node).setTargetPath(path).setSampler(sampler);
    document.createAnimation(name).addSampler(sampler).addChannel(channel);
  };

  for (const { name, primitives } of meshes) {
    const morphed = morphs?.includes(name);
    const mesh = document.createMesh(name);
    for (const { vertices, faces, mode = 4 } of primitives) {
      const primitive = document.createPrimitive().setMode(mode);
      if (faces) primitive.setIndices(accessor("SCALAR", Uint16Array.from(faces.flat())));
      for (const [semantic, example] of Object.entries(vertices[0]).filter(([, value]) => value)) {
        const data = accessor(
          `VEC${example.length}`,
          arrayOf(
            semantic,
            vertices.flatMap((vertex) => vertex[semantic]),
            quantized,
          ),
        );
        data.setNormalized(Boolean(quantized) && /NORMAL|WEIGHTS/.test(semantic)).setSparse(Boolean(sparse));
        primitive.setAttribute(semantic, data);
      }
      if (morphed) {
        const swell = Float32Array.from(vertices.flatMap(({ POSITION: [x, , z] }) => [0.1 * x, 0, 0.1 * z]));
        primitive.addTarget(document.createPrimitiveTarget().setAttribute("POSITION", accessor("VEC3", swell)));
      }
      mesh.addPrimitive(primitive);
    }
    const node = document.createNode(name).setMesh(mesh);
    if (morphed) addClip(`${name} swells`, node, "weights", accessor("SCALAR", Float32Array.of(0, 1)));
    scene.addChild(primitives[0].vertices[0].JOINTS_0 ? node.setSkin(skin) : node.setScale([unit, unit, unit]));
  }
  return document;
}

/** `format` may set `interleaved`, `quantized`, `sparse`, `draco` and `meshopt`; and `morphs`, the meshes to get a morph target and its clip. */
export async function glbOf(figure, format = {}) {
  const document = documentOf(figure, format);
  const io = quietIo();
  document.setLogger(new Logger(Logger.Verbosity.ERROR));
  io.setVertexLayout(format.interleaved ? VertexLayout.INTERLEAVED : VertexLayout.SEPARATE);
  if (format.quantized) document.createExtension(KHRMeshQuantization).setRequired(true);
  for (const codec of ["draco", "meshopt"]) if (format[codec]) await compressWith(codec, document, io);
  await MeshoptDecoder.ready;
  return io.writeBinary(document);
}

/** The container, not yet added to the scene. */
export const loadGlb = (scene, bytes, gltf = {}) =>
  LoadAssetContainerAsync(bytes, scene, {
    pluginExtension: ".glb",
    pluginOptions: { gltf: { skipMaterials: true, animationStartMode: 0, ...gltf } },
  });

/** The mesh of that name or its copy, or the parent of its primitives, among the descendants of `root`. */
export function partOf(root, name) {
  const mesh = root.getChildMeshes().find((child) => new RegExp(`\\b${name}(_primitive\\d+)?$`).test(child.name));
  return mesh.name.endsWith(name) ? mesh : mesh.parent;
}
