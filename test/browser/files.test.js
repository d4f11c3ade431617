// What the gallery makes of the files that are dropped on it.
import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import validator from "gltf-validator";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PNG } from "pngjs";
import { greatest, shifts } from "../support/geometry.js";
import { makeAvatar } from "./avatar.js";
import { advance, ask, capture, drop, openSample, serveGallery, status, verticesOf } from "./galleryPage.js";
import { makeGlb, unpack } from "./glb.js";
import { describeInBrowser } from "./harness.js";
import { dropFile } from "./inspectorPage.js";
import { region } from "./pixels.js";

const blue = (r, g, b) => b > 90 && b > 2.5 * r && b > 2 * g;
const green = (r, g, b) => g > 90 && g > 1.8 * r && g > 1.8 * b;

/** The squares as a .gltf and its data. The lower shows the first image, from v = 0 at its top to 1 at its bottom. */
function textured(image, edit = () => {}) {
  const { json, binary } = unpack(makeGlb("Square"));
  const uvs = Buffer.from(new Float32Array(242).map((_, i) => 0.95 - 0.09 * Math.floor(i / 22)).buffer);
  const bufferView = json.bufferViews.push({ buffer: 0, byteOffset: binary.length, byteLength: uvs.length }) - 1;
  json.meshes[0].primitives[0].attributes.TEXCOORD_0 =
    json.accessors.push({ bufferView, type: "VEC2", componentType: 5126, count: 121 }) - 1;
  json.materials[0].pbrMetallicRoughness = { baseColorTexture: { index: 0 }, metallicFactor: 0 };
  const data = Buffer.concat([binary, uvs]);
  Object.assign(json, { images: [{ uri: image }], textures: [{ source: 0 }] });
  json.buffers = [{ uri: "my%20data.bin", byteLength: data.length }];
  edit(json, data);
  return { "squares.gltf": JSON.stringify(json), "my data.bin": data };
}

/** Blue over green, as the KTX2 files are. */
const picture = PNG.sync.write(
  Object.assign(new PNG({ width: 1, height: 8 }), {
    data: Buffer.from(Array.from({ length: 8 }, (_, y) => (y < 4 ? [0, 0, 255, 255] : [0, 255, 0, 255])).flat()),
  }),
);

describeInBrowser("files dropped on the gallery", (newPage) => {
  const folder = mkdtempSync(join(tmpdir(), "drape-files-"));
  let server;
  beforeAll(async () => {
    server = await serveGallery();
  });
  afterAll(async () => {
    await server?.close();
    rmSync(folder, { recursive: true });
  });

  async function open() {
    const page = await newPage({ viewport: { width: 800, height: 450 } });
    await openSample(page, server.url, "model");
    return page;
  }

  async function expectPicture(page) {
    expect(await status(page)).toMatch(/^Loaded/);
    const frame = await capture(page),
      [top, bottom] = [region(frame, blue), region(frame, green)];
    expect(Math.min(top.count, bottom.count)).toBeGreaterThan(1000);
    expect(top.y).toBeLessThan(bottom.y);
  }

  test("a .gltf opens by itself, with side files, in a folder and with KTX2; a cut-off one says so", async () => {
    const page = await open();
    const accepted = await page.locator("input[type=file]").first().getAttribute("accept");
    expect(accepted.split(",")).toEqual(expect.arrayContaining([".glb", ".gltf", ".vrm", ".bin", ".json"]));

    const inline = (bytes) => `data:application/octet-stream;base64,${bytes.toString("base64")}`;
    const whole = textured(inline(picture), (json, data) => (json.buffers[0].uri = inline(data)))["squares.gltf"];
    await drop(page, { "squares.gltf": whole });
    await expectPicture(page);

    const parts = textured("textures/skin.png");
    await drop(page, { "Skin.png": picture, ...parts });
    await expectPicture(page);

    // Another file has the picture's name, and comes first.
    const inFolder = { ...parts, "old/skin.png": "no picture", "textures/skin.png": picture, "license.json": "{}" };
    for (const name of ["old", "textures"]) mkdirSync(join(folder, "model", name), { recursive: true });
    for (const [name, bytes] of Object.entries(inFolder)) writeFileSync(join(folder, "model", name), bytes);
    await dropFile(page, join(folder, "model"));
    await expectPicture(page);

    const basis = textured("skin.ktx2", (json) => {
      json.textures = [{ extensions: { KHR_texture_basisu: { source: 0 } } }];
      json.extensionsUsed = json.extensionsRequired = ["KHR_texture_basisu"];
    });
    const ktx2 = (codec) => readFileSync(`test/browser/files/${codec}.ktx2`);
    for (const codec of ["etc1s", "uastc"]) {
      await drop(page, { ...basis, "skin.ktx2": ktx2(codec) });
      await expectPicture(page);
    }
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
    const { issues, info } = await validator.validateBytes(new Uint8Array(readFileSync(await download.path())));
    expect([issues.numErrors, info.hasTextures]).toEqual([0, true]);

    const glb = makeGlb("Square");
    const refusals = [
      ...[6, 14, 300, glb.length - 1].map((length) => [{ "cut.glb": glb.subarray(0, length) }, /It is cut off/]),
      [{ "cut.gltf": whole.slice(0, 500) }, /It is cut off/],
      [{ ...parts, "skin.png": picture, "my data.bin": "short" }, /“my data.bin” is cut off/],
      [parts, /needs another file, textures\/skin\.png/],
      [{ ...basis, "skin.ktx2": ktx2("uastc").subarray(0, 100) }, /KTX2 images is damaged/],
      [{ "good.glb": glb, "empty.vrm": "" }, /“empty.vrm”: It is empty/],
    ];
    for (const [files, words] of refusals) {
      await drop(page, files);
      expect(await status(page)).toMatch(words);
    }
  });

  test("a figure has cloth while its clipping is searched for, and its download is not dressed again", async () => {
    const page = await open();
    const kinds = () =>
      page.evaluate(() =>
        window.gallery.scene.meshes
          .flatMap((mesh) => mesh.behaviors.map(({ name }) => `${name} on ${mesh.name}`))
          .sort(),
      );
    const avatar = await makeAvatar({ meshes: ["Body", "Leggings", "Dress"] });
    await page.evaluate(() => {
      const seen = (window.whileSearching = new Set());
      new MutationObserver(() => {
        if (!document.querySelector("#report summary")?.textContent.includes("looking for clipping")) return;
        seen.add(Boolean(window.gallery.scene.getMeshByName("Dress").getBehaviorByName("Cloth").stats));
      }).observe(document.body, { childList: true, subtree: true });
    });
    await drop(page, { "avatar.vrm": avatar });
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
    expect(await page.evaluate(() => [...window.whileSearching])).toEqual([true]);
    const dressed = await kinds();
    expect(dressed).toEqual(expect.arrayContaining(["Cloth on Dress", "ClippingFix on Body"]));
    await page.getByText(/1 garment hangs; clipping fix added/).click();
    expect(await page.locator("#report pre").innerText()).toMatch(/"Dress": hangs \d+ cm[^]*Clipping: /);

    await drop(page, { "dressed.glb": readFileSync(await download.path()) });
    expect([await status(page), await kinds()]).toEqual(["Loaded “dressed.glb”.", dressed]);
    expect(await page.locator("#report").isVisible()).toBe(false);
  });

  test("a body and a dress in two files move as one figure, whichever has the clip, and face the camera", async () => {
    const page = await open();
    const turn = ({ root }) => (root.rotationQuaternion = Quaternion.FromEulerAngles(0, Math.PI, 0));
    const part = (meshes, clips) => makeAvatar({ meshes, clips, edit: turn });
    const [body, dress, bare] = [await part(["Body"]), await part(["Dress"]), await part(["Dress"], [])];
    const drops = [
      { "both.glb": await part(["Body", "Dress"]) },
      { "body.glb": body, "dress.glb": dress },
      { "dress.glb": bare, "body.glb": body },
    ];
    const poses = [];
    for (const files of drops) {
      await drop(page, files);
      expect(await page.getByLabel("Clip").locator("option").allTextContents()).toEqual(["walk"]);
      await ask(page, "Dress", "Cloth", (cloth) => void (cloth.enabled = false));
      const rest = await verticesOf(page, "Dress");
      await advance(page, 15);
      poses.push(await verticesOf(page, "Dress"));
      expect(greatest(shifts(rest, poses.at(-1)))).toBeGreaterThan(0.02);
      expect(greatest(shifts(poses[0], poses.at(-1)))).toBeLessThan(1e-4);
      await ask(page, "Dress", "Cloth", (cloth) => void (cloth.enabled = true));
    }
    const eye = await page.evaluate(() => window.gallery.scene.activeCamera.position.asArray());
    expect(Vector3.FromArray(eye).normalize().z).toBeLessThan(-0.7);
  });
});
