import { build } from "esbuild";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { serve } from "../../scripts/chromium.js";

const root = fileURLToPath(new URL("../..", import.meta.url));

/**
 * Builds the gallery into a temporary folder and serves it. Resolves to `{ url, close() }`.
 * With esbuild, since webpack would take a minute over the Inspector.
 */
export async function serveGallery() {
  const folder = await mkdtemp(join(tmpdir(), "drape-gallery-"));
  const removeFolder = () => rm(folder, { recursive: true });
  await build({
    absWorkingDir: root,
    entryPoints: { gallery: "examples/main.ts" },
    outdir: folder,
    bundle: true,
    splitting: true,
    format: "esm",
    jsx: "automatic",
    external: ["@babylonjs/*-editor", "@babylonjs/lite"],
    define: { "process.env.NODE_ENV": '"production"' },
    logLevel: "error",
  }).catch((error) => removeFolder().then(() => Promise.reject(error)));
  const server = await serve(folder, join(root, "examples/public"), join(root, "examples"));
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
