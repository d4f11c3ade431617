// KTX2 images, read with the Basis Universal transcoder in Babylon's package. Babylon's own KTX2 path uses a CDN.
import { Tools } from "@babylonjs/core/Misc/tools.js";

interface Ktx2File {
  isValid(): boolean;
  getWidth(): number;
  getHeight(): number;
  startTranscoding(): boolean;
  transcodeImage(
    out: Uint8Array,
    level: number,
    layer: number,
    face: number,
    format: number,
    flags: number,
    ...channels: number[]
  ): boolean;
  close(): void;
  delete(): void;
}

interface Basis {
  initializeBasis(): void;
  KTX2File: new (bytes: Uint8Array) => Ktx2File;
}

declare const BASIS: (options: { locateFile(name: string): string }) => Promise<Basis>;

/** Of Basis Universal's transcoder_texture_format. */
const RGBA32 = 13;

let transcoder: Promise<Basis> | undefined;

async function loadTranscoderAsync(): Promise<Basis> {
  const locateFile = (name: string): string => new URL(`Basis/${name}`, document.baseURI).href;
  await Tools.LoadScriptAsync(locateFile("basis_transcoder.js"));
  const basis = await BASIS({ locateFile });
  basis.initializeBasis();
  return basis;
}

export const isKtx2Async = async (image: Blob): Promise<boolean> => (await image.slice(1, 7).text()) === "KTX 20";

/** As a PNG, the image also goes into a download that any viewer opens. */
export async function ktx2ToPngAsync(image: Blob): Promise<Blob> {
  const { KTX2File } = await (transcoder ??= loadTranscoderAsync());
  const file = new KTX2File(new Uint8Array(await image.arrayBuffer()));
  try {
    const damaged = new Error("One of its KTX2 images is damaged, or is neither ETC1S nor UASTC. Export it again.");
    if (!file.isValid() || !file.startTranscoding()) throw damaged;
    const pixels = new ImageData(file.getWidth(), file.getHeight());
    if (!file.transcodeImage(new Uint8Array(pixels.data.buffer), 0, 0, 0, RGBA32, 0, -1, -1)) throw damaged;
    // A 2D canvas would multiply by alpha, and lose the colour of what is transparent.
    const canvas = new OffscreenCanvas(pixels.width, pixels.height);
    const bitmap = await createImageBitmap(pixels, { premultiplyAlpha: "none" });
    canvas.getContext("bitmaprenderer")!.transferFromImageBitmap(bitmap);
    return await canvas.convertToBlob();
  } finally {
    file.close();
    file.delete();
  }
}
