import { build } from "esbuild";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serve } from "../../scripts/chromium.js";
import { galleryBuild, galleryFolders } from "../../scripts/gallery.js";

/** Builds the gallery into a temporary folder and serves it. Resolves to `{ url, close() }`. */
export async function serveGallery() {
  const folder = await mkdtemp(join(tmpdir(), "drape-gallery-"));
  const removeFolder = () => rm(folder, { recursive: true });
  await build(galleryBuild(folder)).catch((error) => removeFolder().then(() => Promise.reject(error)));
  const server = await serve(...galleryFolders(folder));
  return { url: server.url, close: () => server.close().then(removeFolder) };
}

/** Opens a sample with its clock stopped. */
export async function openSample(page, url, id) {
  await page.goto(`${url}?manual#${id}`);
  await page.evaluate(() => window.gallery.ready);
}

/** Lets `frames` of 16 ms pass without drawing them. */
export const advance = (page, frames) => page.evaluate((count) => window.gallery.advance(count), frames);

/** Draws the next frame, and resolves to the canvas alone as an image file's bytes. */
export async function capture(page, type = "image/png") {
  const dataUrl = await page.evaluate(async (format) => {
    await window.gallery.drawAsync();
    return window.gallery.scene.getEngine().getRenderingCanvas().toDataURL(format, 0.92);
  }, type);
  return Buffer.from(dataUrl.split(",")[1], "base64");
}
