import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { serve } from "../../scripts/serve.js";
import { GALLERY_FOLDERS } from "../../webpack.config.js";

const WEBPACK = "node_modules/webpack/bin/webpack.js";

/** Builds the gallery into a temporary folder and serves it. Resolves to `{ url, close() }`. */
export async function serveGallery() {
  const folder = await mkdtemp(join(tmpdir(), "drape-gallery-"));
  const removeFolder = () => rm(folder, { recursive: true });
  try {
    await promisify(execFile)(process.execPath, [WEBPACK, "--config-name", "gallery", "--output-path", folder]);
  } catch (error) {
    await removeFolder();
    throw new Error(`${error.message}\n${error.stdout}`, { cause: error });
  }
  const server = await serve(folder, ...GALLERY_FOLDERS);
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

/** Drops files, given as names and their bytes, and waits until the gallery has dealt with them. */
export const drop = (page, files) =>
  page.evaluate(
    (entries) => {
      const dataTransfer = new DataTransfer();
      for (const [name, base64] of entries) {
        dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], name));
      }
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
      return window.gallery.ready;
    },
    Object.entries(files).map(([name, bytes]) => [name, Buffer.from(bytes).toString("base64")]),
  );

export const status = (page) => page.textContent("#status");

/** Runs `read` in the page on a mesh's Behavior. */
export async function ask(page, mesh, kind, read) {
  const find = ([name, type]) => window.gallery.scene.getMeshByName(name).getBehaviorByName(type);
  return (await page.evaluateHandle(find, [mesh, kind])).evaluate(read);
}

/** A mesh's vertices in the world: simulated, or else morphed and skinned. */
export const verticesOf = (page, name) =>
  page.evaluate((meshName) => {
    const mesh = window.gallery.scene.getMeshByName(meshName),
      { m } = mesh.computeWorldMatrix(true);
    mesh.skeleton?.prepare(true);
    const local = mesh.getPositionData(mesh.numBoneInfluencers > 0, true);
    return Array.from(local, (_, i) =>
      [0, 1, 2].reduce((sum, k) => sum + local[i - (i % 3) + k] * m[4 * k + (i % 3)], m[12 + (i % 3)]),
    );
  }, name);
