// Regenerates docs/images/ from the gallery: node scripts/screenshots.js
import { mkdir, writeFile } from "node:fs/promises";
import { advance, capture, openSample, serveGallery } from "../test/browser/galleryPage.js";
import { launchChromium } from "./chromium.js";

const SHOTS = [
  { name: "figure", sample: "figure", press: "run", frames: 106, zoom: 1.18, width: 1280, height: 720 },
  { name: "twirl", sample: "figure", press: "dance", frames: 331, width: 640, height: 640 },
  { name: "fabrics", sample: "fabrics", frames: 200, zoom: 1.8, width: 1280, height: 380 },
  { name: "flag", sample: "flag", frames: 200, width: 640, height: 640 },
  { name: "sheet", sample: "sheet", frames: 150, zoom: 1.3, width: 640, height: 640 },
];

const folder = new URL("../docs/images/", import.meta.url);
await mkdir(folder, { recursive: true });
const browser = await launchChromium();
let server;
try {
  server = await serveGallery();
  for (const { name, sample, press, frames, zoom = 1, width, height } of SHOTS) {
    const page = await browser.newPage({ viewport: { width, height } });
    await openSample(page, server.url, sample);
    if (press) await page.getByRole("button", { name: press }).click();
    await advance(page, frames);
    await page.evaluate((factor) => (globalThis.gallery.scene.activeCamera.radius /= factor), zoom);
    await writeFile(new URL(`${name}.jpg`, folder), await capture(page, "image/jpeg"));
    console.log(`docs/images/${name}.jpg`);
    await page.close();
  }
} finally {
  await browser.close();
  await server?.close();
}
