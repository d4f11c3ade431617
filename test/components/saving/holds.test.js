import { Bone } from "@babylonjs/core/Bones/bone.js";
import { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { Matrix, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { SubMesh } from "@babylonjs/core/Meshes/subMesh.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { ClothBehavior, parseDrapeAsync, pinToPlaces, serializeDrape } from "babylon-drape";
import { exported, imported, loading } from "../../gltf/support.js";
import { expectDrapeError, expectRejection } from "../../support/errors.js";
import { apart, pointsOf, smallest } from "../../support/geometry.js";
import { logged } from "../../support/log.js";
import { drawn, makeScene, meshOf, render } from "../../support/scene.js";
import { cuboid, curtain } from "../../support/shapes.js";
import { gapBetween, motionOf } from "./studio.js";

const SIDE = 9;
const CORNERS = [SIDE - 1, SIDE * SIDE - 1];

/** A sheet, an empty node that is turned and scaled, and a bone that no node drives. */
function build() {
  const scene = makeScene(),
    sheet = meshOf("Sheet", curtain(SIDE, 1), scene);
  const place = {
    position: new Vector3(0.3, 0.2, 0.1),
    rotation: new Vector3(0.2, 0.5, 0),
    scaling: new Vector3(2, 2, 2),
  };
  const hand = Object.assign(new TransformNode("Hand", scene), place);
  const skeleton = (meshOf("Arm", cuboid([3, 0, 0], [0.1, 0.1, 0.1]), scene).skeleton = new Skeleton(
    "Arm",
    "Arm",
    scene,
  ));
  const bone = new Bone("wrist", skeleton, new Bone("elbow", skeleton), Matrix.Translation(0.1, 0.2, 0.3));
  return { scene, sheet, hand, bone };
}

/** Two corners of the sheet are pinned, and their holder then moves 0.2 m along z. */
function pinned(holderOf, options) {
  const built = build(),
    cloth = new ClothBehavior(options);
  built.sheet.addBehavior(cloth);
  const corners = CORNERS.map((vertex) => pointsOf(drawn(built.sheet))[vertex]);
  const hold = cloth.pinTo(CORNERS, holderOf(built));
  return { ...built, cloth, hold, carried: corners.map(([x, y, z]) => [x, y, z + 0.2]) };
}

const move = ({ hand, bone }) =>
  [hand, bone].forEach((holder) => (holder.position = holder.position.add(new Vector3(0, 0, 0.2))));

/** How far the farthest of `places` is from a vertex of the scene's sheet, whatever its vertices' order. */
function missOf(scene, places) {
  render(scene, 20);
  const points = scene.meshes
    .filter(({ name, geometry }) => geometry && name.startsWith("Sheet"))
    .flatMap((mesh) => pointsOf(drawn(mesh)));
  return Math.max(...places.map((place) => smallest(points.map((point) => apart(point, place)))));
}

test.each([
  ["a node", "hand", {}],
  ["a bone", "bone", {}],
  ["a node, through a proxy", "hand", { proxy: 0.25 }],
])("a hold on %s is saved, and gives the same motion", async (_, holder, options) => {
  const [tuned, fresh] = [pinned((built) => built[holder], options), build()];
  tuned.cloth.grab([0, 0, 0]).release();
  const saved = serializeDrape(tuned.scene);
  await parseDrapeAsync(fresh.scene, JSON.stringify(saved));
  expect(serializeDrape(fresh.scene)).toEqual(saved);
  [tuned, fresh].forEach(move);
  expect(gapBetween(motionOf(tuned.scene, ["Sheet"]), motionOf(fresh.scene, ["Sheet"]))).toBe(0);
  expect(missOf(fresh.scene, tuned.carried)).toBeLessThan(options.proxy ? 0.125 : 1e-5); // half an edge of the proxy
});

test("a hold keeps its place on a holder that has moved since, and one that was released is not saved", async () => {
  const [tuned, fresh] = [pinned(({ hand }) => hand), build()];
  [tuned, fresh].forEach(move);
  await parseDrapeAsync(fresh.scene, serializeDrape(tuned.scene));
  expect(missOf(fresh.scene, tuned.carried)).toBeLessThan(1e-5);
  tuned.hold.release();
  tuned.cloth.grab([0, 0, 0]);
  expect(serializeDrape(tuned.scene).behaviors[0].holds).toBeUndefined();
});

test.each([
  [false, false],
  [true, false],
  [false, true],
])("a hold travels in glTF (to right-handed: %s; split: %s)", async (rightHanded, isSplit) => {
  const tuned = pinned(({ hand, sheet }) => {
    if (isSplit) {
      const half = sheet.getTotalIndices() / 2;
      sheet.subMeshes = [];
      for (const first of [half, 0]) SubMesh.CreateFromIndices(0, first, half, sheet);
    }
    return hand;
  });
  tuned.scene.getMeshByName("Arm").dispose();
  move(tuned);
  const loaded = await imported(await exported(tuned.scene), { rightHanded });
  expect(
    missOf(
      loaded,
      tuned.carried.map(([x, y, z]) => [rightHanded ? -x : x, y, z]),
    ),
  ).toBeLessThan(1e-5);
});

test("a container's cloth is held though frames passed before it was added, and a holder that is left out is reported", async () => {
  const [tuned, scene] = [pinned(({ hand }) => hand), makeScene()];
  tuned.scene.getMeshByName("Arm").dispose();
  move(tuned);
  const container = await LoadAssetContainerAsync(await exported(tuned.scene), scene, loading());
  render(scene, 2);
  container.addAllToScene();
  expect(missOf(scene, tuned.carried)).toBeLessThan(1e-5);
  await exported(tuned.scene, { shouldExportNode: (node) => node !== tuned.hand });
  expect(logged).toContainEqual(expect.stringMatching(/"Sheet" is pinned to "Hand", which is left out/));
});

test.each([
  ["INVALID_FILE", (hold) => hold.places.pop()],
  ["INVALID_FILE", (hold) => (hold.node = 9)],
  ["INDEX_OUT_OF_RANGE", (hold) => (hold.vertices[0] = SIDE * SIDE)],
  ["MESH_CHANGED", (hold) => (hold.bone = 0)],
])("a damaged hold is refused with %s, and the cloth that was there is still held", async (code, damage) => {
  const tuned = pinned(({ hand }) => hand),
    saved = serializeDrape(tuned.scene);
  damage(saved.behaviors[0].holds[0]);
  await expectRejection(parseDrapeAsync(tuned.scene, saved), code);
  move(tuned);
  expect(missOf(tuned.scene, tuned.carried)).toBeLessThan(1e-5);
});

test("pinToPlaces refuses places that are too few or not finite", () => {
  const { cloth, hand } = pinned((built) => built.hand);
  for (const places of [[0, 0], [0, NaN, 0], undefined]) {
    expectDrapeError(() => pinToPlaces(cloth, [0], hand, places), "INVALID_ARGUMENT", "three finite numbers");
  }
});
