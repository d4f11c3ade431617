import { Engine } from "@babylonjs/core/Engines/engine.js";
import { MeshoptCompression } from "@babylonjs/core/Meshes/Compression/meshoptCompression.js";
import { motionOf } from "./motion.js";

MeshoptCompression.Configuration = { decoder: { url: "meshopt_decoder.js" } };
const engine = new Engine(document.querySelector("canvas"));

globalThis.motionOf = async (file, clip) =>
  motionOf(engine, new Uint8Array(await (await fetch(file)).arrayBuffer()), clip);
