import { ImportMeshAsync, LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { MultiMaterial } from "@babylonjs/core/Materials/multiMaterial.js";
import { StandardMaterial } from "@babylonjs/core/Materials/standardMaterial.js";
import { SubMesh } from "@babylonjs/core/Meshes/subMesh.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { ClothBehavior, ColliderBehavior, fixClippingAsync, sceneWindOf, setSceneWind } from "babylon-drape";
import { readFileSync } from "node:fs";
import { GLTF2Export } from "@babylonjs/serializers/glTF/2.0/glTFSerializer.js";
import { exportDrapeGlbAsync } from "../../src/gltf/index.js";
import { limbAndSleeve, waistOf } from "../components/clipping/support.js";
import {
  behaviorOn,
  buildStudio,
  gapBetween,
  listOf,
  motionOf,
  NAMES,
  painted,
  tune,
} from "../components/saving/studio.js";
import { greatest, mapPoints, pointsOf, smallest } from "../support/geometry.js";
import { drawn, makeScene, meshOf, render } from "../support/scene.js";
import { curtain } from "../support/shapes.js";
import { bytesOf, errorsIn, exported, imported, jsonOf, loading, withJson } from "./support.js";

/** The file holds float32 and the exporter may turn faces round, which changes the order in which the solver sums. */
const ROUNDING = 1e-3;

const mirrored = (motion) => motion.map((positions) => mapPoints(positions, ([x, y, z]) => [-x, y, z]));

/** Gusts are noise over the world, which does not mirror. */
async function calmStudio(rightHanded = false) {
  const scene = await tune(buildStudio({ rightHanded }));
  for (const name of ["Flag", "Banner", "Skirt"]) behaviorOn(scene, name).gustiness = 0;
  return scene;
}

/** Subdivision numbers its vertices by the winding of the faces. */
const NUMBERED_ALIKE = NAMES.filter((name) => name !== "Cage");

test.each([
  [false, false],
  [true, true],
  [false, true],
  [true, false],
])(
  "a file exported in mid-motion (right-handed: %s) is valid, and arrives dressed and moving alike (right-handed: %s)",
  async (from, to) => {
    const tuned = await calmStudio(from),
      motion = motionOf(tuned, NUMBERED_ALIKE),
      bytes = await exported(tuned);
    expect(await errorsIn(bytes)).toEqual([]);
    expect(jsonOf(bytes).scenes[0].extras.DRAPE_behaviors.version).toBe(2);
    expect(jsonOf(bytes).extensionsRequired).toBeUndefined();
    const loaded = await imported(bytes, { rightHanded: to });
    expect(listOf(loaded)).toEqual(listOf(tuned));
    expect(behaviorOn(loaded, "Banner").maxDistance).toEqual(painted());
    expect(loaded.getMeshByName("Cage").getTotalIndices()).toBe(tuned.getMeshByName("Cage").getTotalIndices());
    expect(sceneWindOf(loaded)).toEqual([from === to ? 1 : -1, 0, 2]);
    // A mirror image is simulated in another order, and a fluttering flag shows that.
    const gap = gapBetween(from === to ? motion : mirrored(motion), motionOf(loaded, NUMBERED_ALIKE));
    expect(gap).toBeLessThan(from === to ? ROUNDING : 0.01);
  },
);

test("a viewer without the extension gets the rest pose, the skin, the morphs and the fix", async () => {
  const tuned = await calmStudio(),
    plain = buildStudio();
  motionOf(tuned);
  const viewer = await imported(await exported(tuned), { enabled: false }),
    names = NAMES.filter((name) => name !== "Body");
  expect(listOf(viewer)).toEqual([]);
  expect(gapBetween(motionOf(plain, names, 0), motionOf(viewer, names, 0))).toBeLessThan(1e-6);
  expect(gapBetween(motionOf(plain, names), motionOf(viewer, names))).toBeLessThan(1e-5);
  const { morphTargetManager } = viewer.getMeshByName("Body");
  expect([0, 1].map((i) => morphTargetManager.getTarget(i)).map(({ name, influence }) => [name, influence])).toEqual([
    ["heavy", 0],
    ["ClippingFix: Sleeve", 1],
  ]);
});

test("exporting does not disturb the cloth, though frames are drawn meanwhile or it fails", async () => {
  const [left, exporting] = [await calmStudio(), await calmStudio()];
  for (const scene of [left, exporting]) motionOf(scene);
  // The exporter waits for a material's textures, as it does here for a frame.
  const material = (exporting.getMeshByName("Flag").material = new StandardMaterial("Slow", exporting));
  const { GLTFExporter } = await import("@babylonjs/serializers/glTF/2.0/glTFExporter.js");
  const postExportMaterialAsync = async (_, node, source) => (source === material && render(exporting, 1), node);
  GLTFExporter.RegisterExtension("TEST_slow", () => ({ name: "TEST_slow", dispose() {}, postExportMaterialAsync }));
  const bytes = await exported(exporting).finally(() => GLTFExporter.UnregisterExtension("TEST_slow"));
  const failing = {
    metadataSelector: () => {
      throw new Error("refused");
    },
  };
  exporting.getMeshByName("Banner").metadata = {};
  await expect(exported(exporting, failing)).rejects.toThrow("refused");
  render(left, 6);
  render(exporting, 5);
  const now = (scene) => NAMES.map((name) => drawn(scene.getMeshByName(name)));
  expect(gapBetween(now(left), now(exporting))).toBe(0);
  expect(await errorsIn(bytes)).toEqual([]);
});

test.each(["", "é", "éé", "ééé"])(
  "a .gltf carries what a .glb does, beside the scene's own extras %j",
  async (note) => {
    const scene = await calmStudio();
    scene.metadata = Object.freeze({ gltf: { extras: Object.freeze({ note }) } });
    const bytes = await exported(scene);
    const { files } = await GLTF2Export.GLTFAsync(scene, "scene", { exportWithoutWaitingForScene: true });
    const { extras } = JSON.parse(files["scene.gltf"]).scenes[0];
    expect(Object.keys(extras)).toEqual(["note", "DRAPE_behaviors"]);
    expect([extras.note, jsonOf(bytes).scenes[0].extras, await errorsIn(bytes)]).toEqual([note, extras, []]);
  },
);

test("exporting a reloaded export stacks neither fixes nor fits", async () => {
  const first = await imported(await exported(await calmStudio()));
  const bytes = await exported(await imported(await exported(first))),
    third = await imported(bytes);
  const targetsOf = (scene) => scene.getMeshByName("Body").morphTargetManager.numTargets;
  expect([targetsOf(first), targetsOf(third), await errorsIn(bytes)]).toEqual([2, 2, []]);
  expect(gapBetween(motionOf(first), motionOf(third))).toBeLessThan(ROUNDING);
  third.getMeshByName("Sleeve").setEnabled(false);
  const body = third.getMeshByName("Body");
  expect([...body.getPositionData(false, true)]).toEqual([...body.getVerticesData("position")]);
});

test("an asset container's cloth waits until it is added, and stops when it is removed", async () => {
  const tuned = await calmStudio();
  Object.assign(behaviorOn(tuned, "Skirt"), { pins: "auto", colliders: "auto" });
  const bytes = await exported(tuned),
    scene = makeScene(),
    container = await LoadAssetContainerAsync(bytes, scene, loading());
  const flag = container.meshes.find(({ name }) => name === "Flag"),
    rest = drawn(flag);
  expect([scene.meshes, flag.getBehaviorByName("Cloth").fabric]).toEqual([[], "silk"]);
  render(scene, 5);
  expect(gapBetween([rest], [drawn(flag)])).toBeLessThan(1e-6);
  container.addAllToScene();
  expect(gapBetween(motionOf(await imported(bytes)), motionOf(scene))).toBeLessThan(ROUNDING);
  container.removeAllFromScene();
  render(scene, 1);
  expect(flag.getBehaviorByName("Cloth").stats).toBeUndefined();
  container.dispose();
  expect(listOf(scene)).toEqual([]);
});

/** Gives the second half of a mesh's faces another material, so that the exporter writes two primitives. */
function split(mesh) {
  const scene = mesh.getScene(),
    half = mesh.getTotalIndices() / 2;
  mesh.material = Object.assign(new MultiMaterial("Both", scene), {
    subMaterials: ["A", "B"].map((name) => new StandardMaterial(name, scene)),
  });
  mesh.releaseSubMeshes();
  for (const i of [1, 0]) SubMesh.CreateFromIndices(i, i * half, half, mesh);
}

test("painted weights, pins and fixes follow a mesh that is split into primitives", async () => {
  const { scene, body, sleeve } = limbAndSleeve(makeScene({ rightHanded: true })),
    sheet = meshOf("Sheet", curtain(7, 0.6), scene);
  [body, sleeve, sheet].forEach(split);
  const maxDistance = pointsOf(sheet.getVerticesData("position")).map(([, y]) => 0.1 - y);
  sheet.addBehavior(new ClothBehavior({ pins: [0, 6], maxDistance }));
  await fixClippingAsync([body, sleeve], { poses: 0 });
  const bytes = await exported(scene),
    loaded = await imported(bytes, { rightHanded: true });
  expect(await errorsIn(bytes)).toEqual([]);
  const node = loaded.getTransformNodeByName("Sheet"),
    cloth = node.getBehaviorByName("Cloth");
  const points = node.getChildMeshes().flatMap((mesh) => pointsOf(drawn(mesh)));
  expect(cloth.pins.map((vertex) => points[vertex].map((value) => Math.round(10 * value) + 0))).toEqual([
    [-3, 0, 0],
    [3, 0, 0],
  ]);
  expect(greatest(points.map(([, y], vertex) => Math.abs(cloth.maxDistance[vertex] - (0.1 - y))))).toBeLessThan(1e-6);
  for (const part of loaded.getTransformNodeByName("Body").getChildMeshes())
    expect(waistOf(part)).toBeCloseTo(waistOf(body), 6);
});

test("Behaviors on a model's root and on the parent of skinned meshes keep their meshes", async () => {
  const scene = await imported(await exported(buildStudio())),
    mesh = (name) => scene.getMeshByName(name);
  const outfit = Object.assign(new TransformNode("Outfit", scene), { parent: mesh("Skirt").parent });
  for (const name of ["Skirt", "Sleeve"]) mesh(name).parent = outfit;
  outfit.addBehavior(new ClothBehavior({ pins: "top", proxy: false, colliders: [] }));
  mesh("__root__").addBehavior(new ColliderBehavior());
  const loaded = await imported(await exported(scene));
  expect(listOf(loaded)).toEqual(["Cloth Outfit", "Collider __root__"]);
  expect(gapBetween(motionOf(scene, ["Skirt", "Sleeve"]), motionOf(loaded, ["Skirt", "Sleeve"]))).toBeLessThan(
    ROUNDING,
  );
});

test("what is left out of the export is left out of the Behaviors, and what was hidden stays so", async () => {
  const tuned = await calmStudio();
  for (const name of ["Ball", "Sleeve"]) tuned.getMeshByName(name).doNotSerialize = true;
  tuned.getMeshByName("Banner").isVisible = false;
  const loaded = await imported(
    await bytesOf(await exportDrapeGlbAsync(tuned, { exportWithoutWaitingForScene: true })),
  );
  expect(behaviorOn(loaded, "Flag").colliders.map(({ kind }) => kind)).toEqual(["capsule"]);
  expect(behaviorOn(loaded, "Belt", "Shrinkwrap").enabled).toBe(false);
  expect(loaded.getMeshByName("Banner").isVisible).toBe(false);
  expect(smallest(pointsOf(drawn(loaded.getMeshByName("Body"))).map(([x, , z]) => Math.hypot(x, z)))).toBeCloseTo(
    0.1,
    6,
  );
});

test("importing one mesh brings its Behavior alone, and the application's wind stays", async () => {
  const bytes = await exported(await calmStudio()),
    scene = makeScene();
  setSceneWind(scene, [0, 0, 9]);
  await ImportMeshAsync(bytes, scene, { ...loading(), meshNames: "Flag" });
  expect([listOf(scene), sceneWindOf(scene)]).toEqual([["Cloth Flag"], [0, 0, 9]]);
});

test.each([
  ["is newer", ({ saved }) => (saved.version = 2), "INVALID_FILE"],
  ["is of a newer layout", (extension) => (extension.version = 3), "INVALID_FILE"],
  ["points at other nodes", ({ nodes }) => nodes.reverse(), "INVALID_FILE"],
  ["points at no node", ({ nodes }) => (nodes[0].node = 999), "INVALID_FILE"],
  ["fails at its last Behavior", ({ saved }) => (saved.behaviors.at(-1).options.pins = [9999]), "INDEX_OUT_OF_RANGE"],
])("a model whose extension %s opens as a viewer would show it, with one error", async (_, edit, code) => {
  const bytes = withJson(await exported(await calmStudio()), ({ scenes }) => edit(scenes[0].extras.DRAPE_behaviors)),
    errors = [];
  const scene = await imported(bytes, { onError: (error) => errors.push(error.code) });
  expect([errors, listOf(scene)]).toEqual([[code], []]);
  expect(gapBetween(motionOf(await imported(bytes, { enabled: false })), motionOf(scene))).toBe(0);
});

test("a scene with no Behaviors gets no extension, and a scene's own extras stay", async () => {
  expect(JSON.stringify(jsonOf(await exported(buildStudio())))).not.toContain("DRAPE_");
  const metadata = { gltf: { extras: { level: 3 } } };
  const scene = Object.assign(await calmStudio(), { metadata });
  expect(jsonOf(await exported(scene)).scenes[0].extras).toMatchObject({ level: 3, DRAPE_behaviors: {} });
  expect(scene.metadata).toEqual({ gltf: { extras: { level: 3 } } });
});

test("two exports at once each get the meshes as they were authored", async () => {
  const scene = await calmStudio();
  motionOf(scene);
  const alone = await exported(scene);
  for (const bytes of await Promise.all([exported(scene), exported(scene)]))
    expect(Buffer.compare(bytes, alone)).toBe(0);
});

// The studio, as the first release exported it.
const VERSION_1 = new Uint8Array(readFileSync("test/fixtures/studio-v1.glb"));

test("a version 1 file opens whole", async () => {
  expect(jsonOf(VERSION_1).extensions.DRAPE_behaviors.saved.version).toBe(1);
  const [tuned, loaded] = [await calmStudio(), await imported(VERSION_1)];
  expect(listOf(loaded)).toEqual(listOf(tuned));
  expect(behaviorOn(loaded, "Banner").maxDistance).toEqual(painted());
  expect(sceneWindOf(loaded)).toEqual([1, 0, 2]);
  const names = NUMBERED_ALIKE.filter((name) => name !== "Body"); // the search has since changed the fix that it makes
  expect(gapBetween(motionOf(tuned, names), motionOf(loaded, names))).toBeLessThan(ROUNDING);
  const fixed = (scene) => [drawn(scene.getMeshByName("Body"))];
  const [own, viewer] = [await imported(VERSION_1), await imported(VERSION_1, { enabled: false })];
  expect(gapBetween(fixed(viewer), fixed(own))).toBeLessThan(1e-6);
});

test("a version 1 file that points at other nodes is refused", async () => {
  const bytes = withJson(VERSION_1, ({ extensions }) => extensions.DRAPE_behaviors.nodes.reverse());
  await expect(imported(bytes)).rejects.toThrow(/was edited after export/);
});
