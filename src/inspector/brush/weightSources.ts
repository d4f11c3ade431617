// Weights from 0 to 1, one for each vertex, that were authored elsewhere.
import { Constants } from "@babylonjs/core/Engines/constants.js";
import type { BaseTexture } from "@babylonjs/core/Materials/Textures/baseTexture.js";
import type { Texture } from "@babylonjs/core/Materials/Textures/texture.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { GetTextureDataAsync } from "@babylonjs/core/Misc/textureTools.js";
import { rootOf } from "../../components/mesh/findMeshes.js";
import { DrapeError } from "../../kernel/core.js";

export const COLOR_CHANNELS = ["red", "green", "blue", "alpha"] as const;

export type ColorChannel = (typeof COLOR_CHANNELS)[number];

/** Four bytes a pixel, starting with the row at v = 0. */
export interface Picture {
  width: number;
  height: number;
  data: ArrayLike<number>;
  /** Where it has one, its UV set, transform and wrapping apply. */
  texture?: BaseTexture;
}

export function weightsFromColors(meshes: readonly AbstractMesh[], channel: ColorChannel): Float32Array {
  const k = COLOR_CHANNELS.indexOf(channel);
  return eachVertex(
    meshes,
    "color",
    "vertex colours. Export it with them, or use a texture",
    (colors, size) => (vertex) => (k < size ? Math.min(1, Math.max(0, colors[size * vertex + k] || 0)) : 1),
  );
}

export function weightsFromPicture(
  meshes: readonly AbstractMesh[],
  picture: Picture,
  channel: ColorChannel,
): Float32Array {
  const { width, height, data, texture } = picture;
  const k = COLOR_CHANNELS.indexOf(channel);
  const m = texture?.getTextureMatrix().m;
  const texel = (x: number, y: number): number =>
    data[4 * (wrapped(y, height, texture?.wrapV) * width + wrapped(x, width, texture?.wrapU)) + k] / 255;
  const set = texture?.coordinatesIndex ?? 0;
  return eachVertex(
    meshes,
    set ? `uv${set + 1}` : "uv",
    "UVs to read a texture by. Unwrap it, or paint it",
    (uvs) => (vertex) => {
      const [u, v] = [uvs[2 * vertex] || 0, uvs[2 * vertex + 1] || 0];
      const x = inside(m ? u * m[0] + v * m[4] + m[8] : u, width),
        y = inside(m ? u * m[1] + v * m[5] + m[9] : v, height);
      const [left, low] = [Math.floor(x), Math.floor(y)];
      const row = (at: number): number => texel(left, at) + (x - left) * (texel(left + 1, at) - texel(left, at));
      return row(low) + (y - low) * (row(low + 1) - row(low));
    },
  );
}

/** In texels. A vertex on the picture's edge reads that edge, not a blend with the opposite one. */
function inside(coordinate: number, size: number): number {
  const place = coordinate * size - 0.5;
  return coordinate >= 0 && coordinate <= 1 ? Math.min(size - 1, Math.max(0, place)) : place;
}

function wrapped(index: number, size: number, mode: number = Constants.TEXTURE_WRAP_ADDRESSMODE): number {
  if (mode === Constants.TEXTURE_CLAMP_ADDRESSMODE) return Math.min(size - 1, Math.max(0, index));
  const period = mode === Constants.TEXTURE_MIRROR_ADDRESSMODE ? 2 * size : size;
  const place = ((index % period) + period) % period;
  return place < size ? place : period - 1 - place;
}

function eachVertex(
  meshes: readonly AbstractMesh[],
  kind: string,
  lack: string,
  readerOf: (data: ArrayLike<number>, size: number) => (vertex: number) => number,
): Float32Array {
  return Float32Array.from(
    meshes.flatMap((mesh) => {
      const [data, length] = [mesh.getVerticesData(kind), mesh.getTotalVertices()];
      if (!data) throw new DrapeError("INVALID_MESH", `Brush: "${mesh.name}" has no ${lack}.`);
      const read = readerOf(data, data.length / length);
      return Array.from({ length }, (_, vertex) => read(vertex));
    }),
  );
}

export async function pictureOfTextureAsync(texture: BaseTexture): Promise<Picture> {
  const { width, height } = texture.getSize();
  if (!texture.isReady() || texture.isCube || !(width > 0)) {
    throw new DrapeError(
      "INVALID_ARGUMENT",
      `Brush: the texture "${texture.name}" is not a loaded 2D picture. Choose another.`,
    );
  }
  const data = await GetTextureDataAsync(texture, width, height);
  return { width, height, data, texture };
}

/** An image file lies on the mesh as its material's textures do: glTF has v = 0 at the top, and Babylon at the bottom. */
export async function pictureOfFileAsync(file: File, mesh: AbstractMesh): Promise<Picture> {
  const own = mesh.material?.getActiveTextures().find((texture) => "invertY" in texture) as Texture | undefined;
  const startsAtBottom = own?.invertY ?? rootOf(mesh).id !== "__root__";
  const bitmap = await createImageBitmap(file, { colorSpaceConversion: "none" }).catch((cause: unknown) => {
    throw new DrapeError("INVALID_FILE", `Brush: "${file.name}" is not a picture. Give a PNG, JPEG or WebP file.`, {
      cause,
    });
  });
  const { width, height } = bitmap;
  const pen = new OffscreenCanvas(width, height).getContext("2d")!;
  if (startsAtBottom) pen.setTransform(1, 0, 0, -1, 0, height);
  pen.drawImage(bitmap, 0, 0);
  bitmap.close();
  return { width, height, data: pen.getImageData(0, 0, width, height).data };
}
