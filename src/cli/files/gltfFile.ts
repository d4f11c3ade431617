// A glTF file as glTF-Transform reads it: JSON and buffers. Changes are made to that JSON, and only ever append to its
// lists. Writing a parsed Document would renumber them and drop unknown extensions, such as VRM, which refer to them.
import {
  BufferUtils,
  type Document,
  GLB_BUFFER,
  type GLTF,
  ImageUtils,
  type JSONDocument,
  Logger,
  NodeIO,
} from "@gltf-transform/core";
import { EXTMeshoptCompression, KHRDracoMeshCompression, KHRMeshQuantization } from "@gltf-transform/extensions";
import draco from "draco3dgltf";
import { MeshoptDecoder } from "meshoptimizer";
import { aboutFileAsync } from "../io/disk.js";

export type Json = GLTF.IGLTF;

export const DRACO = KHRDracoMeshCompression.EXTENSION_NAME;
const MESHOPT = /^(EXT|KHR)_meshopt_compression$/;
const GEOMETRY_EXTENSIONS = [EXTMeshoptCompression, KHRDracoMeshCompression, KHRMeshQuantization];

/** Notes each file that it reads. It reads none from the network. */
class NotingIO extends NodeIO {
  readonly paths: string[] = [];

  protected override readURI(uri: string, type: "view"): Promise<Uint8Array<ArrayBuffer>>;
  protected override readURI(uri: string, type: "text"): Promise<string>;
  protected override readURI(uri: string, type: "view" | "text"): Promise<Uint8Array | string> {
    this.paths.push(uri);
    return super.readURI(uri, type as "view");
  }
}

export const quietIo = (): NotingIO =>
  new NotingIO().setLogger(new Logger(Logger.Verbosity.SILENT)).registerExtensions(GEOMETRY_EXTENSIONS);

export interface GltfFile extends JSONDocument {
  /** The file and its side files. */
  paths: string[];
  /** Its nodes, meshes and clips in the same order, with their numbers decoded, and without textures. */
  decoded: Document;
}

export const readGltfAsync = (path: string): Promise<GltfFile> =>
  aboutFileAsync("cannot read", path, async () => {
    const io = quietIo();
    try {
      const file = await io.readAsJSON(path);
      if (!file.json.asset?.version?.startsWith("2."))
        throw new Error("it is not glTF 2. Give a .glb, .gltf or .vrm file.");
      return { ...file, paths: io.paths, decoded: await decodeAsync(file) };
    } catch (cause) {
      if (![SyntaxError, RangeError, TypeError].some((Kind) => cause instanceof Kind)) throw cause;
      throw new Error("it is damaged, cut short, or not glTF. Give a whole .glb, .gltf or .vrm file.", { cause });
    }
  });

export async function decodeAsync({ json, resources }: JSONDocument): Promise<Document> {
  const known: string[] = GEOMETRY_EXTENSIONS.map(({ EXTENSION_NAME }) => EXTENSION_NAME);
  // Both of meshopt's extensions have the same fields, and one decoder reads both.
  const asKnown = (name: string): string => name.replace(MESHOPT, EXTMeshoptCompression.EXTENSION_NAME);
  const plain: Json = structuredClone({
    ...json,
    images: [],
    textures: [],
    materials: json.materials?.map(untextured),
  });
  for (const one of [...(plain.bufferViews ?? []), ...(plain.buffers ?? [])])
    one.extensions &&= Object.fromEntries(
      Object.entries(one.extensions).map(([name, value]) => [asKnown(name), value]),
    );
  plain.extensionsUsed = plain.extensionsUsed?.map(asKnown).filter((name) => known.includes(name));
  plain.extensionsRequired = [];
  await MeshoptDecoder.ready;
  const io = quietIo().registerDependencies({
    "meshopt.decoder": MeshoptDecoder,
    "draco3d.decoder": plain.extensionsUsed?.includes(DRACO) && (await draco.createDecoderModule()),
  });
  const document = await io.readJSON({ json: plain, resources });
  for (const extension of document.getRoot().listExtensionsUsed())
    if (!(extension instanceof KHRMeshQuantization)) extension.dispose();
  return document;
}

/** All that cloth and clipping ask of a material is whether it can be seen through. */
function untextured({
  name,
  alphaMode,
  doubleSided,
  pbrMetallicRoughness,
  extensions,
}: GLTF.IMaterial): GLTF.IMaterial {
  const { transmissionFactor } = (extensions?.KHR_materials_transmission ?? {}) as { transmissionFactor?: number };
  const alpha = transmissionFactor
    ? 0.5
    : alphaMode && alphaMode !== "OPAQUE"
      ? (pbrMetallicRoughness?.baseColorFactor?.[3] ?? 1)
      : 1;
  return {
    name,
    doubleSided,
    alphaMode: transmissionFactor ? "BLEND" : alphaMode,
    pbrMetallicRoughness: { baseColorFactor: [1, 1, 1, alpha] },
  };
}

export function append<T>(list: T[], item: T): number {
  return list.push(item) - 1;
}

/** Returns the number of a new buffer view. */
export function appendBytes(
  { json, resources }: JSONDocument,
  data: ArrayBufferView,
  view: Partial<GLTF.IBufferView> = {},
): number {
  const [uri, { byteLength }] = [`\0${json.buffers?.length ?? 0}`, data];
  resources[uri] = BufferUtils.toView(data as Uint8Array<ArrayBuffer>);
  return append((json.bufferViews ??= []), {
    buffer: append((json.buffers ??= []), { uri, byteLength }),
    byteLength,
    ...view,
  });
}

export function bytesOfImage({ json, resources }: JSONDocument, { uri, bufferView }: GLTF.IImage): Uint8Array {
  if (bufferView === undefined) return resources[uri!];
  const { buffer, byteOffset = 0, byteLength } = json.bufferViews![bufferView];
  return resources[json.buffers![buffer].uri ?? GLB_BUFFER].subarray(byteOffset, byteOffset + byteLength);
}

/** Moves an image's bytes into `target`, since a side file could not be written in the same step. */
export function embedded(target: JSONDocument, { uri, ...image }: GLTF.IImage, bytes: Uint8Array): GLTF.IImage {
  const mimeType =
    image.mimeType ?? ImageUtils.getMimeType(bytes) ?? ImageUtils.extensionToMimeType(uri!.split(".").at(-1)!);
  return { ...image, mimeType, bufferView: appendBytes(target, bytes) };
}

/** One file that needs no other: a GLB, or else JSON with its buffer in a data URI. */
export function packed(source: JSONDocument, isBinary: boolean): Uint8Array {
  const file = { json: structuredClone(source.json), resources: { ...source.resources } };
  const { json, resources } = file;
  json.images &&= json.images.map((image) => (image.uri ? embedded(file, image, bytesOfImage(file, image)) : image));

  // Buffers without bytes, which meshopt decodes into, stay apart.
  const [chunks, others]: [Uint8Array[], GLTF.IBuffer[]] = [[], []];
  let byteLength = 0;
  const places = (json.buffers ?? []).map((buffer, i) => {
    const bytes = resources[buffer.uri ?? (i === 0 ? GLB_BUFFER : "")];
    if (!bytes) return { buffer: others.push(buffer), start: 0 };
    const start = byteLength;
    byteLength += chunks[append(chunks, BufferUtils.pad(bytes))].length;
    return { buffer: 0, start };
  });
  for (const view of json.bufferViews ?? []) {
    const compressed = Object.entries(view.extensions ?? {}).flatMap(([name, value]) =>
      MESHOPT.test(name) ? [value as GLTF.IBufferView] : [],
    );
    for (const range of [view, ...compressed]) {
      const { buffer, start } = places[range.buffer];
      Object.assign(range, { buffer }, start > 0 && { byteOffset: start + (range.byteOffset ?? 0) });
    }
  }
  const binary = Buffer.concat(chunks);
  const uri = isBinary ? undefined : `data:application/octet-stream;base64,${binary.toString("base64")}`;
  json.buffers &&= [{ ...json.buffers[0], uri, byteLength }, ...others];
  if (!isBinary) return Buffer.from(JSON.stringify(json, null, 2));

  const text = BufferUtils.pad(Buffer.from(JSON.stringify(json)), " ".charCodeAt(0));
  const word = (number: number): Uint8Array => BufferUtils.toView(Uint32Array.of(number));
  const body = [
    word(text.length),
    Buffer.from("JSON"),
    text,
    ...(byteLength ? [word(byteLength), Buffer.from("BIN\0"), binary] : []),
  ];
  return Buffer.concat([
    Buffer.from("glTF"),
    word(2),
    word(body.reduce((sum, { length }) => sum + length, 12)),
    ...body,
  ]);
}
