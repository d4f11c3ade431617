import { Logger, NodeIO } from "@gltf-transform/core";
import { ALL_EXTENSIONS, EXTMeshoptCompression, KHRDracoMeshCompression } from "@gltf-transform/extensions";
import draco from "draco3dgltf";
import { MeshoptEncoder } from "meshoptimizer";

export const quietIo = () =>
  new NodeIO().registerExtensions(ALL_EXTENSIONS).setLogger(new Logger(Logger.Verbosity.ERROR));

/** Makes `io` write a glTF Transform document with the codec "draco" or "meshopt". */
export async function compressWith(codec, document, io) {
  await MeshoptEncoder.ready;
  document.createExtension(codec === "draco" ? KHRDracoMeshCompression : EXTMeshoptCompression).setRequired(true);
  io.registerDependencies(
    codec === "draco"
      ? { "draco3d.encoder": await draco.createEncoderModule() }
      : { "meshopt.encoder": MeshoptEncoder },
  );
}

/** A .glb, written again with that codec. */
export async function compressed(bytes, codec) {
  const io = quietIo(),
    document = await io.readBinary(new Uint8Array(bytes));
  await compressWith(codec, document, io);
  return io.writeBinary(document);
}
