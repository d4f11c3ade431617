// Regenerates the gallery's pictures in docs/images/: node scripts/screenshots.js [NAME...]
import { writeFile } from "node:fs/promises";
import { advance, capture, openSample, serveGallery } from "../test/browser/galleryPage.js";
import { launchChromium } from "./chromium.js";

const press = (name) => (page) => page.getByRole("button", { name, exact: true }).dispatchEvent("click");
const flip = (name) => (page) => page.getByRole("switch", { name }).dispatchEvent("click");
const wait = (frames) => (page) => advance(page, frames);
const zoom = (factor) => (page) => page.evaluate((by) => (globalThis.gallery.scene.activeCamera.radius /= by), factor);
const SHOOT = Symbol("a pane");

/** Each picture is its panes side by side, each of `size`; with `isPage`, it is the whole window. */
const PICTURES = {
  figure: { sample: "figure", size: [1280, 720], steps: [press("run"), wait(106), zoom(1.18), SHOOT] },
  twirl: { sample: "figure", size: [640, 640], steps: [press("dance"), wait(331), SHOOT] },
  fabrics: { sample: "fabrics", size: [1280, 480], steps: [wait(200), SHOOT] },
  clipping: {
    sample: "clipping",
    size: [360, 620],
    steps: [
      press("stand"),
      press("before"),
      wait(5),
      zoom(1.1),
      SHOOT,
      press("after"),
      SHOOT,
      press("before"),
      flip("Heat map"),
      SHOOT,
    ],
  },
  shrinkwrap: { sample: "shrinkwrap", size: [640, 640], steps: [flip("Shrinkwrap"), SHOOT, flip("Shrinkwrap"), SHOOT] },
  "surface-deform": {
    sample: "surface-deform",
    size: [640, 640],
    steps: [wait(120), flip("Surface deform"), SHOOT, flip("Surface deform"), SHOOT],
  },
  reproject: { sample: "reproject", size: [640, 640], steps: [flip("Reproject"), SHOOT, flip("Reproject"), SHOOT] },
  "dress-up": {
    sample: "dress-up",
    size: [640, 640],
    steps: [
      press("stand"),
      flip("Cloth"),
      flip("Fit"),
      wait(45),
      SHOOT,
      flip("Fit"),
      flip("Cloth"),
      press("walk"),
      wait(120),
      SHOOT,
    ],
  },
  bones: { sample: "bones", size: [640, 560], steps: [press("run"), wait(100), SHOOT, flip("Bones"), wait(14), SHOOT] },
  gallery: { sample: "curtain", size: [1440, 810], isPage: true, steps: [wait(52), SHOOT] },
};

/** Waits for the fits that a switch has started, and for the shaders of an overlay, which is a scene of its own. */
const settle = (page) =>
  page.evaluate(async () => {
    const { scene } = globalThis.gallery;
    await Promise.all(scene.meshes.flatMap(({ behaviors }) => behaviors.map((behavior) => behavior.whenReadyAsync())));
    for (const layer of scene.getEngine()._virtualScenes) {
      await globalThis.gallery.drawAsync();
      await layer.whenReadyAsync();
    }
  });

const sideBySide = (page, panes) =>
  page.evaluate(
    async (sources) => {
      const images = await Promise.all(
        sources.map(async (source) => globalThis.createImageBitmap(await (await fetch(source)).blob())),
      );
      const [{ width, height }] = images;
      const canvas = Object.assign(globalThis.document.createElement("canvas"), {
        width: width * images.length,
        height,
      });
      images.forEach((image, i) => canvas.getContext("2d").drawImage(image, i * width, 0));
      return canvas.toDataURL("image/jpeg", 0.9).split(",")[1];
    },
    panes.map((png) => `data:image/png;base64,${png.toString("base64")}`),
  );

async function draw(page, url, { sample, isPage, steps }) {
  if (!isPage) {
    const content = "#stage { position: fixed !important; inset: 0; }";
    await page.route("**/gallery.css", async (route) =>
      route.fulfill({ contentType: "text/css", body: (await (await route.fetch()).text()) + content }),
    );
  }
  await openSample(page, url, sample);
  const panes = [];
  for (const step of steps) {
    await settle(page);
    if (step !== SHOOT) await step(page);
    else panes.push(await capture(page).then((canvas) => (isPage ? page.screenshot() : canvas)));
  }
  return Buffer.from(await sideBySide(page, panes), "base64");
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PICTURES);
const unknown = names.find((name) => !Object.hasOwn(PICTURES, name));
if (unknown) throw new Error(`There is no picture "${unknown}". Choose from ${Object.keys(PICTURES).join(", ")}.`);
const browser = await launchChromium();
let server;
try {
  server = await serveGallery();
  for (const name of names) {
    const [width, height] = PICTURES[name].size,
      page = await browser.newPage({ viewport: { width, height } });
    page.setDefaultTimeout(0);
    await writeFile(
      new URL(`../docs/images/${name}.jpg`, import.meta.url),
      await draw(page, server.url, PICTURES[name]),
    );
    console.log(`docs/images/${name}.jpg`);
    await page.close();
  }
} finally {
  await browser.close();
  await server?.close();
}
