// Regenerates docs/images/inspector-*.jpg from the gallery: node scripts/inspector-screenshots.js [SCENE…]
import { advance, openSample, serveGallery } from "../test/browser/galleryPage.js";
import {
  button,
  choose,
  drag,
  draw,
  onScreen,
  openInspector,
  row,
  section,
  type,
} from "../test/browser/inspectorPage.js";
import { launchChromium } from "./chromium.js";

const WINDOW = { viewport: { width: 1240, height: 900 }, permissions: ["clipboard-write"] };

const show = async (page, ...names) => {
  for (const name of names) await button(row(page, "Show"), name).click();
};

/** Clicks the first Behavior of a kind in the scene explorer. */
async function selectKind(page, title) {
  await page.getByPlaceholder("Filter").first().fill(`: ${title}`);
  await page
    .getByRole("treeitem")
    .getByText(new RegExp(`: ${title}$`))
    .first()
    .click();
}

const scrollTo = (locator) => locator.evaluate((element) => element.scrollIntoView({ block: "start" }));

/** For each gallery scene, its pictures in order. Each step leaves the page as its picture should show it. */
const SCENES = {
  figure: {
    async cloth(page) {
      await advance(page, 70);
      await selectKind(page, "Cloth");
      await show(page, "Pins", "Tethers", "Contacts");
    },
    async options(page) {
      await show(page, "Pins", "Tethers", "Contacts", "Strain");
      await scrollTo(page.getByText("Pins and limits"));
    },
    async brush(page) {
      await show(page, "Strain");
      await button(row(page, "Paint"), "Max distance").click();
      await choose(page, "Mirror", "X");
      await type(page, "Value", 0.4);
      await draw(page);
      const [x, , z] = await page.evaluate(() => globalThis.gallery.scene.activeCamera.target.asArray());
      await drag(page, await onScreen(page, [x, 0.92, z]), await onScreen(page, [x, 0.75, z]));
      await scrollTo(section(page, "Cloth"));
    },
    async collider(page) {
      await page.keyboard.press("Escape");
      await button(page, "Undo").click();
      await choose(page, "Add collider", "New sphere");
      await button(page, "Edit Sphere").click();
      await advance(page, 20);
      await scrollTo(page.getByText("Collision", { exact: true }));
    },
    async keeping(page) {
      await button(page, "Undo").click();
      await choose(page, "Fabric", "Silk");
      await show(page, "Colliders", "Proxy");
      await advance(page, 40);
      await button(page, "Copy cloth as code").click();
      await scrollTo(section(page, "Drape"));
    },
    bake: (page) => scrollTo(page.getByText("Performance", { exact: true })),
    async figure(page) {
      await button(page, "Remove cloth").click();
      await button(page, "Drape avatar").click();
      await row(page, "Report").waitFor();
      await button(page, "Vertex kinds").click();
      await advance(page, 40);
      await scrollTo(section(page, "Drape"));
    },
  },
  clipping: {
    async clipping(page) {
      await selectKind(page, "Clipping fix");
      await button(page, /^Found: /).click();
      await row(page, "Regions").getByRole("button").first().click();
      await scrollTo(section(page, "Clipping fix"));
    },
  },
  shrinkwrap: {
    async shrinkwrap(page) {
      await selectKind(page, "Shrinkwrap");
      await show(page, "Misses");
    },
  },
  "surface-deform": { "surface-deform": (page) => selectKind(page, "Surface deform") },
  reproject: {
    async reproject(page) {
      await selectKind(page, "Reproject");
      await show(page, "Misses");
    },
  },
  sheet: {
    async gizmo(page) {
      await advance(page, 100);
      await selectKind(page, "Collider");
      await button(page, "Size").click();
    },
  },
};

const wanted = process.argv.slice(2);
const browser = await launchChromium();
let server;
try {
  server = await serveGallery();
  for (const [sample, steps] of Object.entries(SCENES)) {
    if (wanted.length > 0 && !wanted.includes(sample)) continue;
    const page = await browser.newPage(WINDOW);
    page.setDefaultTimeout(120_000);
    await openSample(page, server.url, sample);
    await openInspector(page);
    for (const [name, step] of Object.entries(steps)) {
      await step(page);
      // Overlays load their shaders on first use, and the panels' figures follow a few times a second.
      for (let i = 0; i < 3; i++) await draw(page).then(() => page.waitForTimeout(400));
      const path = `docs/images/inspector-${name}.jpg`;
      await page.screenshot({ path, quality: 80 });
      console.log(path);
    }
    await page.close();
  }
} finally {
  await browser.close();
  await server?.close();
}
