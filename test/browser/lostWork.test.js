// Ways in which a user of the gallery and the Inspector could lose what they have made.
import { LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import "@babylonjs/loaders/glTF/2.0/glTFLoader.js";
import { parseDrapeAsync } from "babylon-drape";
import { readFileSync } from "node:fs";
import { average, greatest, shifts } from "../support/geometry.js";
import { makeScene } from "../support/scene.js";
import { makeAvatar } from "./avatar.js";
import { advance, ask, drop, openSample, serveGallery, status, verticesOf } from "./galleryPage.js";
import { makeGlb, unpack } from "./glb.js";
import { describeInBrowser } from "./harness.js";
import {
  button,
  choose,
  download,
  draw,
  field,
  onScreen,
  openInspector,
  row,
  section,
  select,
  type,
} from "./inspectorPage.js";

const WINDOW = { viewport: { width: 1100, height: 640 }, reducedMotion: "reduce" };

/** Loads settings as a user's application does, with nothing of the gallery's in its scene. */
async function parseInApp(glb, json) {
  const scene = makeScene();
  const options = { pluginExtension: ".glb", pluginOptions: { gltf: { skipMaterials: true } } };
  (await LoadAssetContainerAsync(new Uint8Array(glb), scene, options)).addAllToScene();
  return (await parseDrapeAsync(scene, json)).map(({ attachedNode, fabric }) => [attachedNode.name, fabric]);
}

/** Presses, and moves up onto the header. Without the pointer's capture, the canvas then hears no more of it. */
async function dragOffCanvas(page, { x, y }, keepsCapture) {
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x, y - 120, { steps: 2 });
  if (!keepsCapture) await page.evaluate(() => document.getElementById("view").releasePointerCapture(1));
  await page.mouse.move(x, 10, { steps: 2 });
}

test("settings that hold the gallery's floor load without it, but not without a floor of the user's own", async () => {
  const text = readFileSync("test/browser/files/withFloor.drape.json", "utf8");
  expect(await parseInApp(makeGlb("Square"), text)).toEqual([["Square", "denim"]]);
  const own = JSON.parse(text);
  own.nodes[0].meshes[0].shape = own.nodes[0].meshes[0].shape.map((sum) => sum / 2);
  await expect(parseInApp(makeGlb("Square"), own)).rejects.toThrow('no mesh named "Floor"');
});

describeInBrowser("work in the gallery", (newPage) => {
  let server;
  beforeAll(async () => {
    server = await serveGallery();
  });
  afterAll(() => server?.close());

  /** `page.asked` counts the questions, which get `page.answer`. */
  async function inspect(glb, mesh) {
    const page = Object.assign(await newPage(WINDOW), { asked: 0, answer: false });
    page.setDefaultTimeout(60_000);
    page.on("dialog", (dialog) => (page.asked++, page.answer ? dialog.accept() : dialog.dismiss()));
    await openSample(page, server.url, "model");
    await drop(page, { "model.glb": glb });
    await openInspector(page);
    await select(page, mesh);
    return page;
  }

  test("tuning outlasts bad drops, is replaced only after asking, and is saved without the floor", async () => {
    const glb = makeGlb("Square", (json) => delete json.nodes[1].skin),
      page = await inspect(glb, "Square");
    const fabric = () => ask(page, "Square", "Cloth", (cloth) => cloth?.fabric);
    await button(page, "Add cloth").click();
    await choose(page, "Fabric", "Denim");
    const saved = readFileSync(await download(page, "Save JSON"));
    expect(JSON.parse(saved).nodes.map(({ name }) => name)).toEqual(["Square"]);
    expect(await parseInApp(glb, saved)).toEqual([["Square", "denim"]]);
    await button(section(page, "Drape"), "Copy as code").click();
    expect(await field(page, "Code").inputValue()).not.toContain("Floor");
    await drop(page, { "scene.drape.json": saved });
    expect([await status(page), await fabric(), page.asked]).toEqual(["Applied “scene.drape.json”.", "denim", 0]);

    await choose(page, "Fabric", "Silk");
    const bad = [
      { "cut.glb": glb.subarray(0, 900) },
      { "notes.txt": "hello" },
      { "package.json": "{}" },
      { "a.png": "", "b.png": "" },
      { "cut.json": saved.subarray(0, 90) },
      { "good.glb": glb, "bad.obj": "hello" },
      { "other.glb": makeGlb("Other"), "scene.drape.json": saved },
    ];
    for (const files of bad) {
      await drop(page, files);
      expect(await status(page)).toContain("did not load");
      expect([await fabric(), page.asked]).toEqual(["silk", 0]);
    }

    await drop(page, { "good.glb": glb });
    await drop(page, { "scene.drape.json": saved });
    await page.evaluate(
      () =>
        new Promise((done) => {
          addEventListener("hashchange", () => done());
          location.hash = "flag";
        }),
    );
    expect([await fabric(), page.asked, new URL(page.url()).hash]).toEqual(["silk", 3, "#model"]);
    const isLeavingHeld = () => page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
    expect(await isLeavingHeld()).toBe(true);

    page.answer = true;
    await drop(page, { "scene.drape.json": Buffer.from(`\ufeff${saved}`, "utf16le") });
    expect([await fabric(), page.asked, await isLeavingHeld()]).toEqual(["denim", 4, false]);

    // JSON keeps no baked mesh.
    await button(page, "Bake to mesh").click();
    await download(page, "Save JSON");
    expect(await isLeavingHeld()).toBe(true);
    await drop(page, { "good.glb": glb, "scene.drape.json": saved });
    expect([await status(page), await fabric(), page.asked]).toEqual(["Loaded “good.glb”.", "denim", 5]);
  });

  test("painting survives its slider and a drag off the canvas, and a recording plays when it is loaded", async () => {
    const page = await inspect(await makeAvatar(), "Dress"),
      cloth = section(page, "Cloth");
    const valuesOf = async (name) =>
      (await ask(page, "Dress", "Cloth", (one) => [one.maxDistance, one.animDrive].map((list) => Array.from(list))))[
        Number(name === "Anim drive")
      ];
    await draw(page);
    for (const name of ["Max distance", "Anim drive"]) {
      await button(row(cloth, "Paint"), name).click();
      await type(cloth, "Value", name === "Anim drive" ? 6 : 0.6);
      await dragOffCanvas(page, await onScreen(page, [0, 0.7, 0]), name === "Anim drive");
      await page.mouse.up();
      const painted = await valuesOf(name),
        peak = greatest(painted);
      expect(peak).toBeCloseTo(name === "Anim drive" ? 6 : 0.6, 2);
      // The stroke has ended, so this neither paints nor is part of it.
      await page.mouse.move(...Object.values(await onScreen(page, [0, 1.2, 0])));
      await button(row(cloth, "Paint"), name).click();
      expect(await valuesOf(name)).toEqual(painted);

      const slider = cloth.getByRole("slider", { name: `${name} slider` });
      for (const key of ["Home", "End"]) await slider.press(key);
      const scale = (name === "Anim drive" ? 8 : 1) / peak;
      const errors = (await valuesOf(name)).map((value, i) => Math.abs(value - scale * painted[i]));
      expect(greatest(errors)).toBeLessThan(1e-5);
      await button(page, "Undo").click();
      expect(await valuesOf(name)).toEqual(painted);
    }
    await button(page, "Copy cloth as code").click();
    expect(await field(cloth, "Code").inputValue()).toContain("animDrive: new Float32Array(");
    const drive = await valuesOf("Anim drive");

    await choose(page, "Clip to record", "walk");
    await type(cloth, "Frame rate", 8);
    await button(page, "Record").click();
    await page.getByText(/^Playing the new clip/).waitFor();
    const list = page.getByLabel("Clip", { exact: true });
    expect(await list.inputValue()).toBe("walk recorded");
    const replay = async (clip) => {
      await list.selectOption(clip);
      await advance(page, 20);
      return verticesOf(page, "Dress");
    };
    const recorded = await replay("walk recorded");
    const exported = readFileSync(await download(page, "Export .glb"));
    expect(unpack(exported).json.animations[0].name).toBe("walk recorded"); // which Babylon plays by default

    await drop(page, { "recorded.glb": exported });
    const isSimulated = () => ask(page, "Dress", "Cloth", ({ enabled }) => enabled);
    expect([page.asked, await list.inputValue(), await isSimulated()]).toEqual([0, "walk recorded", false]);
    expect(await valuesOf("Anim drive")).toEqual(drive);
    expect(greatest(shifts(recorded, await replay("walk recorded")))).toBeLessThan(1e-4);
    await list.selectOption("walk");
    expect(await isSimulated()).toBe(true);
    await ask(page, "Dress", "Cloth", (one) => void (one.enabled = false));
    await advance(page, 20);
    expect(average(shifts(recorded, await verticesOf(page, "Dress")))).toBeGreaterThan(0.002);
    await list.selectOption("walk recorded");
    await ask(page, "Dress", "Cloth", (one) => void (one.enabled = true));
    expect(await list.inputValue()).toBe("walk");
  });

  test("draping and a clipping search go on with the Inspector closed, and a bake waits for its fit", async () => {
    const page = await inspect(await makeAvatar({ meshes: ["Body", "Leggings", "Dress"] }), "Leggings");
    await page.evaluate(async () => {
      await window.gallery.searched;
      for (const mesh of window.gallery.scene.meshes) for (const one of [...mesh.behaviors]) mesh.removeBehavior(one);
    });
    const kinds = () =>
      page.evaluate(() =>
        [...new Set(window.gallery.scene.meshes.flatMap(({ behaviors }) => behaviors.map(({ name }) => name)))].sort(),
      );
    /** With no wait between them, so that the work that the first starts is still under way. */
    const pressBoth = async (first, second) =>
      page.evaluate(
        (buttons) => buttons.forEach((one) => one.click()),
        [await first.elementHandle(), await second.elementHandle()],
      );
    const closeDuring = async (name, mesh) => {
      await pressBoth(button(page, name), button(page, "Inspector"));
      await section(page, "Drape").waitFor({ state: "detached" });
      await openInspector(page);
      await select(page, mesh);
    };

    await (
      await button(page, "Drape avatar").elementHandle()
    ).evaluate(
      (drape) =>
        new Promise((cancelled) => {
          new MutationObserver((_, observer) => {
            const cancel = [...document.querySelectorAll("button")].find(({ textContent }) => textContent === "Cancel");
            if (cancel) cancelled((observer.disconnect(), cancel.click()));
          }).observe(document.body, { childList: true, subtree: true });
          drape.click();
        }),
    );
    await button(page, "Cancel").waitFor({ state: "detached" });
    expect(await kinds()).toEqual([]);
    await closeDuring("Drape avatar", "head"); // a joint
    expect(await field(page, "Report").inputValue()).toMatch(/"Dress": hangs/);
    expect(await kinds()).toEqual(["ClippingFix", "Cloth"]);
    await button(page, "Vertex kinds").click();
    expect(await row(page, "Legend").textContent()).toContain("Hanging");
    const fixed = await verticesOf(page, "Body");
    await button(page, "Undo").click();
    expect(await kinds()).toEqual([]);
    expect(greatest(shifts(fixed, await verticesOf(page, "Body")))).toBeGreaterThan(0.001);
    await button(page, "Redo").click();
    expect(greatest(shifts(fixed, await verticesOf(page, "Body")))).toBeLessThan(1e-6);
    await button(page, "Undo").click();

    await select(page, "Leggings");
    await button(page, "Add clipping fix").click();
    await type(page, "Poses", 12);
    await closeDuring("Find clipping", "Leggings");
    await button(page, /^Found: [1-9]/).waitFor();
    await button(page, "Remove clipping fix").click();

    await button(page, "Add reproject").click();
    await type(page, "Levels", 1);
    await choose(page, "Source", "Body");
    await ask(page, "Leggings", "Reproject", (fit) => fit.whenReadyAsync());
    const coarse = await verticesOf(page, "Leggings");
    await (
      await button(page, "Bake to mesh").elementHandle()
    ).evaluate((bake) => {
      window.gallery.scene.getMeshByName("Leggings").getBehaviorByName("Reproject").levels = 2;
      bake.click();
    });
    await page.getByText(/^Added the mesh/).waitFor();
    expect((await verticesOf(page, "Leggings baked")).length).toBeGreaterThan(3 * coarse.length);
  });

  test("the sheet is let go when the button comes up outside the canvas", async () => {
    const page = await newPage(WINDOW);
    await openSample(page, server.url, "sheet");
    await draw(page);
    const height = async () => greatest((await verticesOf(page, "Cloth")).filter((_, i) => i % 3 === 1));
    for (const keepsCapture of [true, false]) {
      await page.keyboard.press("Escape");
      await draw(page);
      await dragOffCanvas(page, await onScreen(page, [0, 1.05, 0]), keepsCapture);
      await advance(page, 40);
      expect(await height()).toBeGreaterThan(1.1);
      await page.mouse.up();
      await advance(page, 70);
      expect(await height()).toBeLessThan(0.9);
    }
  });
});
