import { readFileSync } from "node:fs";
import { LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import "@babylonjs/loaders/glTF/2.0/glTFLoader.js";
import { GLTF2Export } from "@babylonjs/serializers/glTF/2.0/glTFSerializer.js";
import { applyClippingFix, fixClippingAsync, saveClippingFix } from "babylon-drape";
import { expectDrapeError } from "../../support/errors.js";
import { square } from "../../support/shapes.js";
import {
  addMesh,
  addSlider,
  crossings,
  largestMove,
  limbAndSleeve,
  localPointsOf,
  sceneForTubes,
  tube,
  waisted,
} from "./support.js";

function figure() {
  const made = limbAndSleeve();
  return { ...made, heavy: addSlider(made.body, "heavy", ([x, y, z]) => [1.1 * x, y, 1.1 * z]) };
}

let text;
const original = figure();
beforeAll(async () => {
  await fixClippingAsync([original.body, original.sleeve], {
    hideCovered: true,
    exclude: [{ mesh: original.body, vertices: [40 * 49 + 7] }],
  });
  text = JSON.stringify(saveClippingFix(original.scene.meshes));
});

test("a saved fix gives a fresh model the same shape, and switches as before", () => {
  const fresh = figure();
  applyClippingFix([fresh.sleeve, fresh.body], JSON.parse(text));
  for (const influence of [1, 0]) {
    for (const { scene, heavy } of [original, fresh]) {
      heavy.influence = influence;
      scene.render();
    }
    expect(localPointsOf(fresh.body)).toEqual(localPointsOf(original.body));
  }
  expect(JSON.stringify(saveClippingFix(fresh.scene.meshes))).toBe(text);
  fresh.sleeve.dispose();
  expect(largestMove(fresh.body)).toBe(0);
});

test("a garment that was let out comes back so, under the dent of the next", async () => {
  const [first, fresh] = [0, 1].map(() => {
    const scene = sceneForTubes();
    return [
      tube(0.1, 0.3, -0.3, 4, 25),
      tube(0.096, 0.11, -0.11, 23, 25),
      tube(waisted(0.13, 0.1), 0.2, -0.2, 21, 25),
    ].map((shape, i) => addMesh(scene, `Layer ${i}`, shape));
  });
  await fixClippingAsync(first);
  expect(first[1].morphTargetManager.numTargets).toBe(2);
  applyClippingFix(fresh, JSON.parse(JSON.stringify(saveClippingFix(first))));
  expect(fresh.map(localPointsOf)).toEqual(first.map(localPointsOf));
});

test.each([
  [
    "a vertex has moved",
    '"Sleeve"',
    ({ sleeve }) => sleeve.setVerticesData("position", sleeve.getVerticesData("position").with(0, 0.001)),
  ],
  ["the garment has been moved", '"Sleeve"', ({ sleeve }) => (sleeve.position.y = 0.05)],
  ["a mesh is gone", '"Sleeve"', ({ sleeve }) => sleeve.dispose()],
  ["a slider is gone", '"heavy"', ({ body }) => (body.morphTargetManager = null)],
])("it is refused if %s", (_, name, change) => {
  const fresh = figure();
  change(fresh);
  expectDrapeError(() => applyClippingFix(fresh.scene.meshes, JSON.parse(text)), "MESH_CHANGED", name, "again");
  expect(fresh.body.behaviors).toEqual([]);
});

test("a damaged or newer file is refused", () => {
  const { scene, body } = figure();
  const damages = [
    (saved) => delete saved.format,
    (saved) => (saved.version = 3),
    (saved) => (saved.fixes = [null]),
    (saved) => (saved.fixes[0].mesh = 9),
    (saved) => (saved.fixes[0].excluded = [1e6]),
    (saved) => (saved.fixes[0].corrections[0].offsets = "AAAA"),
    (saved) => (saved.fixes[0].corrections[0].vertices = "!"),
  ];
  for (const damage of damages) {
    const saved = JSON.parse(text);
    damage(saved);
    expectDrapeError(() => applyClippingFix(scene.meshes, saved), "INVALID_FILE");
  }
  expect(body.behaviors).toEqual([]);
});

test("a version 1 file still applies", () => {
  const scene = sceneForTubes(),
    [skin, patch] = [addMesh(scene, "Skin", square(3, 0.25)), addMesh(scene, "Patch", square(2, 0.5, -0.0078125))];
  applyClippingFix(
    scene.meshes,
    JSON.parse(readFileSync(new URL("../../fixtures/clipping-v1.json", import.meta.url), "utf8")),
  );
  for (const [, y] of localPointsOf(skin)) expect(y).toBeCloseTo(-0.0078125 - 0.003, 5);
  patch.setEnabled(false);
  expect(largestMove(skin)).toBe(0);
});

test("the fix survives export to glTF", async () => {
  const { scene, body, sleeve } = figure();
  await fixClippingAsync([body, sleeve]);
  const { files } = await GLTF2Export.GLBAsync(scene, "fixed");
  const bytes = new Uint8Array(await files["fixed.glb"].arrayBuffer());
  const { meshes } = await LoadAssetContainerAsync(bytes, sceneForTubes(), {
    pluginExtension: ".glb",
    pluginOptions: { gltf: { skipMaterials: true } },
  });
  const [loadedBody, loadedSleeve] = ["Body", "Sleeve"].map((name) => meshes.find((mesh) => mesh.name === name));
  expect(largestMove(loadedBody)).toBeCloseTo(largestMove(body), 6);
  expect(crossings(loadedBody, loadedSleeve)).toBe(0);
});
