// Finds what a glTF file refers to among the files that came with it. No other host is asked for anything.
import type { IImage, ImageMimeType } from "babylonjs-gltf2interface";
import { pathOf } from "../host/droppedFiles.js";
import { cutOff, type GltfFile } from "./gltfFile.js";
import { isKtx2Async, ktx2ToPngAsync } from "./ktx2.js";

const BASISU = "KHR_texture_basisu";

function stepsOf(path: string): string[] {
  const steps: string[] = [];
  for (const step of path.normalize().toLowerCase().split(/[/\\]/)) {
    if (step === "..") steps.pop();
    else if (step !== "." && step !== "") steps.push(step);
  }
  return steps.reverse();
}

function decoded(uri: string): string {
  try {
    return decodeURIComponent(uri);
  } catch {
    return uri;
  }
}

/** Of the files with that name, the one whose path ends most like it. Files picked one by one have no folders. */
function findFile(uri: string, from: File, files: readonly File[]): File {
  const wanted = stepsOf(`${pathOf(from)}/../${decoded(uri)}`);
  const likeness = (file: File): number => {
    const steps = stepsOf(pathOf(file)),
      differs = wanted.findIndex((step, i) => step !== steps[i]);
    return differs < 0 ? wanted.length + 1 / steps.length : differs;
  };
  const best = files.reduce((most, file) => (likeness(file) > likeness(most) ? file : most));
  if (likeness(best) > 0) return best;
  throw new Error(`It needs another file, ${decoded(uri)}. Drop them together, or drop their folder.`);
}

/** Points the file's buffers and images at the URLs that `urlOf` makes, and turns its KTX2 images into PNG. */
export async function linkSideFilesAsync(
  { json, binary }: GltfFile,
  from: File,
  files: readonly File[],
  urlOf: (content: Blob) => string,
): Promise<void> {
  const contentAt = async (uri: string): Promise<Blob> =>
    uri.startsWith("data:") ? (await fetch(uri)).blob() : findFile(uri, from, files);

  const buffers: (Blob | undefined)[] = [];
  for (const buffer of json.buffers ?? []) {
    // A later buffer with no address stands for what meshopt unpacks.
    const content = buffer.uri ? await contentAt(buffer.uri) : buffers.length === 0 ? binary : undefined;
    if (content && content.size < buffer.byteLength) {
      throw cutOff(content instanceof File ? `“${content.name}”` : "Its data", content.size, buffer.byteLength);
    }
    if (buffer.uri) buffer.uri = urlOf(content!);
    buffers.push(content);
  }

  const contentOf = async ({ uri, bufferView = -1 }: IImage): Promise<Blob | undefined> => {
    if (uri) return contentAt(uri);
    const { buffer = -1, byteOffset = 0, byteLength = 0 } = json.bufferViews?.[bufferView] ?? {};
    return buffers[buffer]?.slice(byteOffset, byteOffset + byteLength);
  };
  for (const image of json.images ?? []) {
    const content = await contentOf(image);
    if (!content) continue;
    if (content instanceof File) image.name ??= content.name;
    if (await isKtx2Async(content)) {
      Object.assign(image, { uri: urlOf(await ktx2ToPngAsync(content)), mimeType: "image/png", bufferView: undefined });
    } else if (image.uri) {
      image.uri = urlOf(content);
      image.mimeType ??= (content.type || undefined) as ImageMimeType | undefined;
    }
  }

  for (const texture of json.textures ?? []) texture.source = texture.extensions?.[BASISU]?.source ?? texture.source;
  json.extensionsRequired &&= json.extensionsRequired.filter((name) => name !== BASISU);
}
