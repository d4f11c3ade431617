// From a dropped .glb to a tuned export, with the mouse and the keyboard alone.
import { CreateSphere } from "@babylonjs/core/Meshes/Builders/sphereBuilder.js";
import { ColliderBehavior } from "babylon-drape";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PNG } from "pngjs";
import ts from "typescript";
import "../../src/gltf/index.js";
import { average, greatest, pointsOf, shifts, smallest } from "../support/geometry.js";
import { makeAvatar } from "./avatar.js";
import { advance, ask, capture, openSample, serveGallery, verticesOf } from "./galleryPage.js";
import { describeInBrowser } from "./harness.js";
import {
  button,
  choose,
  download,
  drag,
  draw,
  dropFile,
  field,
  onScreen,
  openInspector,
  picker,
  row,
  section,
  select,
  type,
  upload,
} from "./inspectorPage.js";
import { region } from "./pixels.js";

const DRESS = '<img src=x onerror="window.ran=1">';
const BALL = "\"); window.ran = 1; // it's `${a}` \\ </script>";
const WINDOW = {
  viewport: { width: 1100, height: 640 },
  permissions: ["clipboard-read", "clipboard-write"],
  reducedMotion: "reduce",
};

/** With a ball beside her. Her one Behavior, which is off, keeps the gallery from dressing her. */
function edit({ body, dress }, scene) {
  dress.name = DRESS;
  body.addBehavior(new ColliderBehavior({ enabled: false }), true);
  CreateSphere(BALL, { diameter: 0.24, segments: 8 }, scene).position.set(0.42, 0.6, 0);
}

/** Every Behavior of the model, with every option. */
const settingsIn = (page) =>
  page.evaluate(() => {
    const plain = (value) => (ArrayBuffer.isView(value) ? Array.from(value) : value);
    return Object.fromEntries(
      window.gallery.scene.meshes.flatMap((mesh) =>
        mesh.behaviors.map((behavior) => [
          `${behavior.name} on ${mesh.name}`,
          Object.fromEntries(
            ["enabled", ...Object.keys(behavior.parameters)].map((name) => [name, plain(behavior[name])]),
          ),
        ]),
      ),
    );
  });

/** The dress and the body after half a second of the walk, from its start. */
async function walk(page) {
  await page.evaluate(() => window.gallery.scene.animationGroups.forEach((clip) => clip.stop().start(true)));
  await advance(page, 1);
  await ask(page, DRESS, "Cloth", (cloth) => cloth.reset());
  await advance(page, 30);
  return { dress: await verticesOf(page, DRESS), body: await verticesOf(page, "Body") };
}

function stringsIn(code) {
  expect(ts.transpileModule(code, { reportDiagnostics: true }).diagnostics).toEqual([]);
  const strings = [];
  const visit = (node) => void (ts.isStringLiteralLike(node) ? strings.push(node.text) : ts.forEachChild(node, visit));
  visit(ts.createSourceFile("copied.ts", code, ts.ScriptTarget.Latest));
  return strings;
}

/** Draws until a colour shows, since an overlay's shader loads on first use. */
async function pixelsOnceDrawn(page, hue) {
  for (let tries = 0; ; tries++) {
    const found = region(await capture(page), hue);
    if (found.count > 0 || tries === 20) return found;
    await page.waitForTimeout(100);
  }
}

describeInBrowser("the Inspector in the gallery", (newPage) => {
  const folder = mkdtempSync(join(tmpdir(), "drape-inspector-"));
  let server;
  beforeAll(async () => {
    server = await serveGallery();
  });
  afterAll(async () => {
    await server?.close();
    rmSync(folder, { recursive: true });
  });

  async function openAvatar() {
    const page = await newPage(WINDOW);
    page.setDefaultTimeout(90_000);
    await openSample(page, server.url, "model");
    const avatar = await makeAvatar({ meshes: ["Body", "Leggings", "Dress"], coarseness: 1, edit });
    writeFileSync(join(folder, "avatar.glb"), avatar);
    await dropFile(page, join(folder, "avatar.glb"));
    await openInspector(page);
    await draw(page);
    return page;
  }

  test("an avatar is dressed, painted, fixed and exported, and the export has the same settings and motion", async () => {
    const page = await openAvatar();
    const cloth = section(page, "Cloth");
    const askCloth = (read) => ask(page, DRESS, "Cloth", read);

    const skirt = await onScreen(page, [0, 0.7, 0]);
    await page.mouse.click(skirt.x, skirt.y);
    await button(page, "Add cloth").click();
    const untuned = await walk(page);
    await choose(page, "Fabric", "Denim");
    expect(await askCloth(({ fabric }) => fabric)).toBe("denim");

    // Two strokes, of which the second is taken back.
    const pinned = () =>
      askCloth((one) => Array.from(one.limits().maxDistance).flatMap((distance, vertex) => (distance ? [] : [vertex])));
    const automatic = await pinned();
    await button(row(cloth, "Paint"), "Pins").click();
    await drag(page, await onScreen(page, [-0.08, 0.75, 0]), await onScreen(page, [0.08, 0.75, 0]));
    const painted = await pinned();
    const heights = pointsOf(await verticesOf(page, DRESS))
      .filter((_, i) => painted.includes(i) && !automatic.includes(i))
      .map(([, y]) => y);
    expect(heights.length).toBeGreaterThan(10);
    expect(Math.abs(average(heights) - 0.75)).toBeLessThan(0.06);
    await drag(page, await onScreen(page, [-0.05, 0.6, 0]), await onScreen(page, [0.05, 0.6, 0]));
    expect((await pinned()).length).toBeGreaterThan(painted.length);
    await page.keyboard.press("Control+z");
    expect(await pinned()).toEqual(painted);

    // The ball is dragged along its x handle into the skirt.
    await select(page, BALL);
    await button(page, "Add collider").click();
    await button(page, "Move").click();
    const ballAt = () =>
      ask(page, BALL, "Collider", (one) => one.attachedNode.computeWorldMatrix(true).getTranslation().asArray());
    const [x, y, z] = await ballAt();
    await pixelsOnceDrawn(page, (r, g, b) => r > 150 && g < 40 && b < 40);
    await drag(page, await onScreen(page, [x + 0.2, y, z]), await onScreen(page, [x, y, z]));
    expect(shifts(await ballAt(), [x - 0.2, y, z])[0]).toBeLessThan(0.02);

    await select(page, "Leggings");
    await button(page, "Add clipping fix").click();
    await type(page, "Poses", 4);
    await button(page, "Fix clipping").click();
    const countOf = async (list) =>
      Number((await button(page, new RegExp(`^${list}: `)).textContent()).replace(/\D/g, ""));
    expect(await countOf("Found")).toBeGreaterThan(0);
    const areas = await ask(page, "Body", "ClippingFix", ({ report }) =>
      [report.regions, report.remaining].map((list) =>
        list.reduce((sum, { depth, area }) => sum + (depth > 0 ? area : 0), 0),
      ),
    );
    expect(areas[1]).toBeLessThan(areas[0] / 2);

    // Names stay text: in the explorer, in a section, and in the code.
    await select(page, `${DRESS}: Cloth`);
    await cloth.getByText(DRESS, { exact: true }).waitFor();
    await button(section(page, "Drape"), "Copy as code").click();
    await page.getByText("Copied.").waitFor();
    expect(stringsIn(await page.evaluate(() => navigator.clipboard.readText()))).toEqual(
      expect.arrayContaining([DRESS, BALL, "denim"]),
    );
    expect(await page.evaluate(() => [window.ran, document.querySelector("img[src=x]")])).toEqual([undefined, null]);

    const [settings, tuned] = [await settingsIn(page), await walk(page)];
    expect(Object.keys(settings)).toEqual(
      expect.arrayContaining([`Cloth on ${DRESS}`, `Collider on ${BALL}`, "ClippingFix on Body"]),
    );
    copyFileSync(await download(page, "Export .glb"), join(folder, "tuned.glb"));
    await dropFile(page, join(folder, "tuned.glb"));
    expect(await settingsIn(page)).toEqual(settings);
    const reloaded = await walk(page);
    expect(greatest(shifts(tuned.dress, reloaded.dress))).toBeLessThan(1e-5);
    expect(average(shifts(tuned.dress, untuned.dress))).toBeGreaterThan(0.005);
    expect(greatest(shifts(tuned.body, reloaded.body))).toBeLessThan(1e-5);
    expect(greatest(shifts(tuned.body, untuned.body))).toBeGreaterThan(0.003);
  }, 420_000);

  test("rows follow the code and refuse in words; overlays, files, baking and fits work from their buttons", async () => {
    const page = await openAvatar();
    const cloth = section(page, "Cloth");
    const askCloth = (read) => ask(page, DRESS, "Cloth", read);
    await select(page, DRESS);
    await button(page, "Add cloth").click();

    await askCloth((one) => void (one.fabric = "silk"));
    await picker(page, "Fabric").getByText("Silk").waitFor();
    expect(await field(cloth, "Bend").inputValue()).toBe("4.2e-6");
    await type(cloth, "Substeps", 0.5);
    expect(await page.getByRole("alert").filter({ hasText: "substeps is 0.5" }).textContent()).toContain(DRESS);
    expect(await field(cloth, "Substeps").inputValue()).toBe("16");

    // A drag of a slider is one step to undo.
    const slider = cloth.getByRole("slider", { name: "Damping slider" });
    await slider.scrollIntoViewIfNeeded();
    const box = await slider.boundingBox();
    await drag(
      page,
      { x: box.x + box.width / 2, y: box.y + box.height / 2 },
      { x: box.x + box.width, y: box.y + box.height / 2 },
    );
    expect(await askCloth(({ damping }) => damping)).toBe(20);
    await button(page, "Undo").click();
    expect(await askCloth(({ damping }) => damping)).toBe(2.5);
    await button(page, "Redo").click();

    const saved = readFileSync(await download(page, "Save JSON"));
    await button(page, "Reset Damping").click();
    expect(await askCloth(({ damping }) => damping)).toBe(2.5);
    await upload(page, "Load JSON…", { name: "cut.json", mimeType: "application/json", buffer: saved.subarray(0, 40) });
    await section(page, "Drape").getByRole("alert").waitFor();
    await upload(page, "Load JSON…", { name: "saved.json", mimeType: "application/json", buffer: saved });
    await page.getByText(/^Loaded \d+ Behavior/).waitFor();
    expect(await field(cloth, "Damping").inputValue()).toBe("20");

    // The pins are drawn on the bodice, and not on the hem.
    await button(row(cloth, "Show"), "Pins").click();
    const dots = await pixelsOnceDrawn(page, (r, g, b) => r > 240 && g < 60 && b < 70);
    const { top } = await page.evaluate(() =>
      window.gallery.scene.getEngine().getRenderingCanvas().getBoundingClientRect().toJSON(),
    );
    expect(dots.count).toBeGreaterThan(200);
    expect(top + dots.bottom).toBeLessThan((await onScreen(page, [0, 0.7, 0])).y);

    // An image that is white above and black below frees the vertices whose v is in its upper half.
    const image = Object.assign(new PNG({ width: 1, height: 2 }), {
      data: Buffer.from([255, 255, 255, 255, 0, 0, 0, 255]),
    });
    await button(row(cloth, "Paint"), "Max distance").click();
    await type(cloth, "Value", 0.25);
    await upload(page, "Image file…", { name: "weights.png", mimeType: "image/png", buffer: PNG.sync.write(image) });
    await cloth.getByPlaceholder("painted").first().waitFor();
    const [distances, uvs] = await askCloth((one) => [
      Array.from(one.maxDistance),
      Array.from(one.attachedNode.getVerticesData("uv")),
    ]);
    const where = (test) => distances.filter((_, i) => test(uvs[2 * i + 1]));
    expect([smallest(where((v) => v > 0 && v < 0.25)), greatest(where((v) => v > 0.75 && v < 1))]).toEqual([0.25, 0]);

    await button(page, "Bake to mesh").click();
    await page.getByText(/^Added the mesh/).waitFor();
    expect(greatest(shifts(await verticesOf(page, `${DRESS} baked`), await verticesOf(page, DRESS)))).toBeLessThan(
      1e-5,
    );
    await type(cloth, "Duration", 0.2);
    await button(page, "Record").click();
    await page.getByText(/^Playing the new clip/).waitFor();
    expect(await askCloth(({ enabled }) => enabled)).toBe(false);

    await select(page, BALL);
    await button(page, "Add shrinkwrap").click();
    await choose(page, "Target", "Leggings");
    const count = (await verticesOf(page, BALL)).length / 3;
    await section(page, "Shrinkwrap").getByText(`${count} hit, 0 missed`).waitFor();
    await button(page, "Remove shrinkwrap").click();
    await section(page, "Shrinkwrap").waitFor({ state: "detached" });
  }, 420_000);
});
