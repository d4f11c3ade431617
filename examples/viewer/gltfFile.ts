// A glTF file taken apart, checked and put together again. Babylon's own words for a damaged one mean little to a user.
import type { IGLTF } from "babylonjs-gltf2interface";

export interface GltfFile {
  json: IGLTF;
  /** A .glb's binary chunk. */
  binary?: Blob;
}

const [GLB, JSON_CHUNK, BINARY_CHUNK] = [0x46546c67, 0x4e4f534a, 0x004e4942];
/** In bytes: of the file, and of each chunk. */
const [HEADER, CHUNK_HEADER] = [12, 8];

export const cutOff = (what: string, has: number, needs: number): Error =>
  new Error(`${what} is cut off: it has ${has} of its ${needs} bytes. Download or export it again.`);

const wordsAt = async (file: Blob, at: number, count: number): Promise<number[]> => {
  const view = new DataView(await file.slice(at, at + 4 * count).arrayBuffer());
  return Array.from({ length: view.byteLength >> 2 }, (_, i) => view.getUint32(4 * i, true));
};

async function parseAsync(part: Blob, isSurelyGltf: boolean): Promise<IGLTF> {
  const text = await part.text(),
    wrongKind = "It is not a glTF file. Give a .glb, .gltf, .vrm or .obj file.";
  let json: IGLTF | null;
  try {
    json = JSON.parse(text.replace(/\0+$/, "")); // some exporters pad with zeros
  } catch {
    const isDamaged = isSurelyGltf || text.trimStart().startsWith("{");
    throw new Error(isDamaged ? "It is cut off or damaged. Download or export it again." : wrongKind);
  }
  if (!json?.asset) throw new Error(wrongKind);
  return json;
}

/** Takes a .gltf, a .glb or a .vrm, by its content. */
export async function readGltfAsync(file: Blob): Promise<GltfFile> {
  if (file.size === 0) throw new Error("It is empty. Download or export it again.");
  const [magic, version = 2, length = HEADER, jsonLength = 0] = await wordsAt(file, 0, 4);
  if (magic !== GLB) return { json: await parseAsync(file, false) };
  if (version !== 2) throw new Error(`It is glTF ${version}. Export it as glTF 2.`);
  if (file.size < length) throw cutOff("It", file.size, length);
  const jsonEnd = HEADER + CHUNK_HEADER + jsonLength,
    start = jsonEnd + CHUNK_HEADER;
  const [binaryLength, type] = await wordsAt(file, jsonEnd, 2);
  return {
    json: await parseAsync(file.slice(HEADER + CHUNK_HEADER, jsonEnd), true),
    binary: type === BINARY_CHUNK ? file.slice(start, start + binaryLength) : undefined,
  };
}

export async function packGlbAsync({ json, binary }: GltfFile): Promise<Uint8Array> {
  const chunk = (type: number, content: Blob, filler: string): Blob => {
    const padding = -content.size & 3;
    return new Blob([Uint32Array.of(content.size + padding, type), content, filler.repeat(padding)]);
  };
  const text = new Blob([JSON.stringify(json)]);
  const chunks = new Blob([chunk(JSON_CHUNK, text, " "), binary ? chunk(BINARY_CHUNK, binary, "\0") : ""]);
  return new Uint8Array(await new Blob([Uint32Array.of(GLB, 2, HEADER + chunks.size), chunks]).arrayBuffer());
}
