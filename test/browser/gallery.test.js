import validator from "gltf-validator";
import { readFileSync } from "node:fs";
import { compressed } from "../support/compression.js";
import { advance, capture, drop, openSample, serveGallery, status } from "./galleryPage.js";
import { makeGlb } from "./glb.js";
import { describeInBrowser } from "./harness.js";
import { mismatch, red, region, yellow } from "./pixels.js";

const MARKUP = '<img src="x" onerror="window.injected = true">';

/** Where `hue` is in the frame that follows `frames` others. */
async function look(page, hue, frames = 0) {
  await advance(page, frames);
  return region(await capture(page), hue);
}

async function dragMouse(page, from, dx, dy) {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  for (let step = 1; step <= 12; step++) {
    await page.mouse.move(from.x + (dx * step) / 12, from.y + (dy * step) / 12);
    await advance(page, 4);
  }
}

const cameraAngles = (page) =>
  page.evaluate(() => [window.gallery.scene.activeCamera.alpha, window.gallery.scene.activeCamera.beta]);

describeInBrowser("the gallery", (newPage) => {
  let server;
  beforeAll(async () => {
    server = await serveGallery();
  });
  afterAll(() => server?.close());

  async function open(id) {
    const page = await newPage({ viewport: { width: 800, height: 450 } }); // wide enough to keep the panel off the subject
    await openSample(page, server.url, id);
    return page;
  }

  test("opens on the figure, runs by itself, and follows its links", async () => {
    const page = await newPage({ viewport: { width: 400, height: 300 } });
    await page.goto(server.url);
    expect(await page.textContent("#code")).toBe("dress.addBehavior(new ClothBehavior());");
    await page.getByText("ms a frame").waitFor({ timeout: 0 });
    await page.getByRole("link", { name: "Flag" }).click({ timeout: 0 });
    await page.locator("#code", { hasText: 'fabric: "silk"' }).waitFor({ state: "attached", timeout: 0 });
    expect(await page.evaluate(() => window.gallery.scene.getMeshByName("Dress"))).toBeNull();
  });

  test("the dress is drawn as cloth, and differs from the skinned one in the same pose", async () => {
    const dressAfterRunning = async (cloth) => {
      const page = await open("figure");
      await page.getByRole("switch", { name: "Cloth" }).setChecked(cloth);
      await page.getByRole("button", { name: "run" }).click();
      return look(page, red, 100);
    };
    const cloth = await dressAfterRunning(true),
      skinned = await dressAfterRunning(false);
    // At about 200 pixels a metre, a dress 0.8 m long and 0.3 m wide covers 9600, less its dots and what the arms hide.
    expect(cloth.count).toBeGreaterThan(6000);
    expect(skinned.count).toBeGreaterThan(6000);
    expect(Math.abs(cloth.top - skinned.top)).toBeLessThan(3); // the straps stay on her shoulders
    expect(mismatch(cloth, skinned)).toBeGreaterThan(0.1);
  });

  test("the flag flies downwind and flutters, and hangs when the wind drops", async () => {
    const page = await open("flag");
    const flat = await look(page, red),
      length = flat.right - flat.left;
    const flying = await look(page, red, 180);
    expect(Math.abs(flying.left - flat.left)).toBeLessThan(3);
    expect(flying.right - flat.left).toBeGreaterThan(0.75 * length);
    expect(mismatch(flying, await look(page, red, 10))).toBeGreaterThan(0.02);

    await page.getByRole("slider", { name: "Wind" }).fill("0");
    const hanging = await look(page, red, 360);
    expect(hanging.right - flat.left).toBeLessThan(0.5 * length);
    expect(hanging.bottom).toBeGreaterThan(flat.bottom + 0.2 * length);
  });

  test("the sheet covers the ball, the mouse pulls it off without turning the camera, and Esc resets it", async () => {
    const page = await open("sheet");
    const start = await capture(page),
      bare = region(start, yellow);
    expect(bare.count).toBeGreaterThan(5000);
    expect((await look(page, yellow, 120)).count).toBeLessThan(0.1 * bare.count);

    const draped = await look(page, red),
      angles = await cameraAngles(page);
    await dragMouse(page, bare, 300, -120);
    expect((await look(page, red, 30)).x).toBeGreaterThan(draped.x + 150);
    await page.mouse.up();
    expect((await look(page, yellow, 60)).count).toBeGreaterThan(0.7 * bare.count);
    expect(await cameraAngles(page)).toEqual(angles);

    await page.keyboard.press("Escape");
    const reset = await look(page, red),
      first = region(start, red);
    expect(Math.hypot(reset.x - first.x, reset.y - first.y)).toBeLessThan(3);

    await dragMouse(page, { x: 700, y: 380 }, -80, 0);
    expect(await cameraAngles(page)).not.toEqual(angles);
  });

  test("a dropped .glb loads, a click makes a mesh cloth that falls, and another gives it back", async () => {
    const page = await open("flag");
    await drop(page, { "squares.glb": makeGlb("Square") });
    expect(page.url()).toMatch(/#model$/);
    const rigid = await look(page, yellow, 30);
    expect(rigid.count).toBeGreaterThan(3000);

    await page.mouse.click(rigid.x, rigid.y);
    expect(await status(page)).toContain("“Square” is cloth");
    const fallen = await look(page, yellow, 90);
    expect(fallen.top).toBeGreaterThan(rigid.bottom);

    await page.mouse.click(fallen.x, fallen.y);
    expect(await status(page)).toContain("“Square” is no longer cloth");
    expect(mismatch(await look(page, yellow), rigid)).toBeLessThan(0.01);
  });

  test("a skinned mesh is picked where its clip has put it, as cloth and as it was authored", async () => {
    const page = await open("model");
    await page.setInputFiles("input[type=file]", {
      name: "squares.glb",
      mimeType: "model/gltf-binary",
      buffer: makeGlb("Square"),
    });
    await page.evaluate(() => window.gallery.ready);
    await page.getByLabel("Clip").selectOption({ index: 1 });
    const rest = await look(page, red, 2);
    await page.getByLabel("Clip").selectOption({ index: 0 });
    const aside = await look(page, red, 2);
    expect(mismatch(rest, aside)).toBe(1);

    await page.mouse.click(rest.x, rest.y);
    expect(await status(page)).toContain("Loaded");
    await page.mouse.click(aside.x, aside.y);
    expect(await status(page)).toContain("“Cape” is no longer cloth");
    const skinned = await look(page, red, 5);
    await page.mouse.click(skinned.x, skinned.y);
    expect(await status(page)).toContain("“Cape” is cloth");
  });

  test("a scene shows its own source, and its download is valid and comes back as cloth", async () => {
    const page = await open("flag");
    await page.getByRole("button", { name: "Source" }).click();
    const shown = await page.locator("#source-text > div").allTextContents();
    expect(shown).toEqual(
      readFileSync("examples/samples/flag.ts", "utf8")
        .trimEnd()
        .split(/\r?\n/)
        .map((line) => line.trim()),
    );
    await page.getByRole("button", { name: "Source" }).click();

    await advance(page, 30);
    const [download] = await Promise.all([
      page.waitForEvent("download", { timeout: 0 }),
      page.getByRole("button", { name: "Download" }).click(),
    ]);
    const bytes = readFileSync(await download.path());
    expect([
      download.suggestedFilename(),
      (await validator.validateBytes(new Uint8Array(bytes))).issues.numErrors,
    ]).toEqual(["flag.glb", 0]);

    await drop(page, { "flag.glb": bytes });
    const flat = await look(page, red),
      flying = await look(page, red, 90);
    expect(flying.count).toBeGreaterThan(flat.count / 3);
    expect(mismatch(flat, flying)).toBeGreaterThan(0.1);
    expect(
      await page.evaluate(() => window.gallery.scene.getMeshByName("Flag").getBehaviorByName("Cloth").fabric),
    ).toBe("silk");
  });

  test("two .obj files open together, and one falls as cloth onto the other as a collider", async () => {
    const page = await open("model");
    const file = (name, lift) => ({
      name: `${name}.obj`,
      mimeType: "text/plain",
      buffer: Buffer.from(
        readFileSync(`examples/public/models/${name}.obj`, "utf8").replace(
          /^(v \S+) (\S+)/gm,
          (_, x, y) => `${x} ${+y + lift}`,
        ),
      ),
    });
    await page.setInputFiles("input[type=file]", [file("sphere", 0.32), file("cloth", 0.9)]);
    await page.evaluate(() => window.gallery.ready);
    const sheet = await look(page, red);
    await page.keyboard.down("Shift");
    await page.mouse.click(400, 280);
    await page.keyboard.up("Shift");
    expect(await status(page)).toContain("“Sphere” is a collider");
    await page.mouse.click(sheet.x, sheet.y);
    expect(await status(page)).toContain("“Cloth” is cloth");
    await advance(page, 60);
    expect(
      await page.evaluate(() => window.gallery.scene.getMeshByName("Cloth").getBoundingInfo().maximum.y),
    ).toBeCloseTo(0.65, 1);
  });

  test("file, mesh and clip names that look like HTML stay text", async () => {
    const page = await open("model");
    await drop(page, { [`${MARKUP}.glb`]: makeGlb(MARKUP) });
    expect(await status(page)).toContain(`${MARKUP}.glb`);
    expect(await page.locator("option").first().textContent()).toContain(MARKUP);
    const square = await look(page, yellow);
    await page.mouse.click(square.x, square.y);
    expect(await status(page)).toContain(`“${MARKUP}” is cloth`);
    expect(await page.locator("img").count()).toBe(0);
  });

  test("a file that cannot be shown is refused in words, and the next ones load: plain, Draco and meshopt alike", async () => {
    const page = await open("model");
    const refusals = [
      [Buffer.from("solid cube"), /not a glTF file/],
      [makeGlb("Square").subarray(0, 2000), /did not load\. \S/],
      [makeGlb("Square", (json) => (json.scenes[0].nodes = [2])), /no meshes/],
      [makeGlb("Square", (json) => (json.buffers[0].uri = "squares.bin")), /needs another file, squares\.bin/],
      [makeGlb("Square", (json) => (json.extensionsRequired = ["EXT_unheard_of"])), /EXT_unheard_of/],
    ];
    for (const [bytes, words] of refusals) {
      await drop(page, { "bad.glb": bytes });
      expect(await status(page)).toMatch(words);
    }
    await drop(page, { "good.glb": makeGlb("Square") });
    const plain = await look(page, yellow);
    expect(plain.count).toBeGreaterThan(3000);
    for (const codec of ["draco", "meshopt"]) {
      await drop(page, { [`${codec}.glb`]: await compressed(makeGlb("Square"), codec) });
      expect(await status(page)).toContain(`Loaded “${codec}.glb”`);
      expect(mismatch(await look(page, yellow), plain)).toBeLessThan(0.01);
    }
  });
});
