import { Bone } from "@babylonjs/core/Bones/bone.js";
import { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { Matrix, Quaternion } from "@babylonjs/core/Maths/math.vector.js";
import {
  ClothBehavior,
  fixClippingAsync,
  parseDrapeAsync,
  serializeDrape,
  SpringBoneBehavior,
  wearAsync,
} from "babylon-drape";
import { exportDrapeGlbAsync } from "../../../src/gltf/index.js";
import { bytesOf, errorsIn, imported } from "../../gltf/support.js";
import { expectFiniteBuffers, heldBy, meshState } from "../../robustness/state.js";
import { expectRejection } from "../../support/errors.js";
import { apart, furthest, greatest, mapPoints, pointOf, pointsOf, shifts, smallest } from "../../support/geometry.js";
import { isLong } from "../../support/long.js";
import { useNodeWorkers } from "../../support/nodeWorker.js";
import { drawn, makeScene, meshOf, render } from "../../support/scene.js";
import { ball } from "../../support/shapes.js";
import { lathe } from "../../support/tailoring.js";
import { heightsOver, jointOf, median, person, shareOf, tailor, unrigged, withSkirtBones } from "./support.js";

const workers = useNodeWorkers();

function setUp(build = { fat: 0.02, morph: 0.01, scaling: [1, 0.9, 1] }) {
  const scene = makeScene();
  const [clothes, wearer] = [tailor(scene, { heading: 1 }), person(scene, build)];
  return { scene, ...clothes, clothes, wearer, on: wearer.root };
}
const stateOf = (mesh) => [meshState(mesh), mesh.parent?.uniqueId, mesh.computeWorldMatrix(true).asArray().join()];
const skirtOf = (scene, hem) =>
  meshOf(
    "Skirt",
    lathe([
      [0.15, 1.07],
      [0.2, 0.92],
      [hem, 0.55],
    ]),
    scene,
  );

test("a second garment goes over the first, and closes in again when that comes off", async () => {
  const { scene, on } = setUp();
  const [full, narrow] = [skirtOf(scene, 0.36), skirtOf(scene, 0.22)];
  const alone = await wearAsync(narrow, { on });
  const shape = drawn(narrow);
  alone.dispose();
  const [inner, outer] = await Promise.all([wearAsync(full, { on }), wearAsync(narrow, { on })]);
  expect(shareOf(heightsOver(narrow, full, 0.05), (height) => height < 0)).toBeLessThan(0.03);
  expect(furthest(drawn(narrow), shape)).toBeGreaterThan(0.1);
  inner.dispose();
  await outer.whenReadyAsync();
  expect(furthest(drawn(narrow), shape)).toBeLessThan(1e-5);
});

test("garments come off in any order as they were, and changes of outfit leak nothing", async () => {
  const { scene, clothes, dress, wearer, on } = setUp();
  withSkirtBones(clothes);
  const garments = [skirtOf(scene, 0.25), dress, skirtOf(scene, 0.3)];
  const measure = async () => [
    render(scene, 1), // Babylon lets go of a disposed skeleton in the next frame
    [...garments, wearer.body].map(stateOf),
    await heldBy(scene),
    [scene.skeletons, scene.transformNodes, scene.meshes, wearer.skeleton.bones].map(({ length }) => length),
  ];
  const before = await measure();
  for (let change = 0; change < (isLong ? 100 : 3); change++) {
    const worn = [];
    for (const garment of garments) worn.push(await wearAsync(garment, { on }));
    for (const i of [
      [0, 1, 2],
      [2, 1, 0],
      [1, 2, 0],
    ][change % 3])
      worn[i].dispose();
    worn[0].dispose();
  }
  expect(await measure()).toEqual(before);
});

test("a worn garment can move to another figure, and either may be disposed under it", async () => {
  const { scene, wearer, on } = setUp();
  const skirt = skirtOf(scene, 0.25);
  const [other, authored] = [person(scene, { at: [5, 0, 0] }), stateOf(skirt)];
  const first = await wearAsync(skirt, { on });
  const second = await wearAsync(skirt, { on: other.root });
  first.dispose();
  expect(skirt.skeleton).toBe(other.skeleton);
  expect(median(pointsOf(drawn(skirt)).map(([x]) => x))).toBeCloseTo(5, 1);
  second.dispose();
  expect(stateOf(skirt)).toEqual(authored);

  const before = await heldBy(scene);
  const copy = skirtOf(scene, 0.3);
  const worn = await wearAsync(copy, { on });
  copy.dispose();
  expect(await heldBy(scene)).toEqual(before);
  worn.dispose();
  await wearAsync(skirt, { on });
  wearer.root.dispose();
  render(scene, 1);
});

test.each([true, false])(
  "a garment's own bones come along, and follow the hips (nodes drive the wearer: %s)",
  async (isLinked) => {
    const { clothes, dress, wearer, on } = setUp({ scaling: [0.7, 0.7, 0.7], at: [0, 0, 4] });
    const { moved } = withSkirtBones(clothes);
    const gapOf = (positions, joint) => smallest(moved.map((vertex) => apart(pointOf(positions, vertex), joint)));
    const authoredGap = gapOf(drawn(dress), jointOf(clothes, "skirt1"));
    if (!isLinked) for (const bone of wearer.skeleton.bones) bone.linkTransformNode(null);
    const { report } = await wearAsync(dress, { on });
    expect(report.garments[0].bones).toEqual(["skirt0", "skirt1", "skirt2"]);
    const turn = (skeleton, name, pitch) => {
      const bone = skeleton.bones.find((one) => one.name === name);
      (bone.getTransformNode() ?? bone).rotationQuaternion = Quaternion.RotationYawPitchRoll(0, pitch, 0);
    };
    const [rest, heights] = [drawn(dress), heightsOver(dress, wearer.body)];
    turn(wearer.skeleton, "pelvis", 0.8);
    expect(
      furthest(
        heightsOver(dress, wearer.body).flatMap((h) => [h, 0, 0]),
        heights.flatMap((h) => [h, 0, 0]),
      ),
    ).toBeLessThan(0.005);
    turn(wearer.skeleton, "pelvis", 0);
    dress.skeleton.prepare(true);

    // The joint was 0.27 m under the hips, and she is 0.7 of the height.
    const joint = dress.skeleton.bones
      .find(({ name }) => name === "skirt1")
      .getAbsolutePosition(dress)
      .asArray();
    expect(Math.abs(joint[1] - 0.7 * 0.7)).toBeLessThan(0.03);
    expect(Math.abs(gapOf(rest, joint) - 0.7 * authoredGap)).toBeLessThan(0.01);
    turn(dress.skeleton, "skirt0", 0.5);
    const moves = shifts(rest, drawn(dress));
    expect(smallest(moved.map((vertex) => moves[vertex]))).toBeGreaterThan(0.03);
    expect(greatest(moves.filter((_, vertex) => !moved.includes(vertex)))).toBeLessThan(1e-4);
  },
);

test("a garment's springs come along with their tuning, swing on the new wearer, and leave with it", async () => {
  const { scene, clothes, dress, on } = setUp({ scaling: [0.7, 0.7, 0.7] });
  const { moved } = withSkirtBones(clothes);
  clothes.root.addBehavior(new SpringBoneBehavior({ roots: ["skirt0"], stiffness: 0.5, drag: 0.3 }));
  const worn = await wearAsync(dress, { on });
  const [chain] = dress.getBehaviorByName("SpringBone").inspect().chains;
  expect([chain.stiffness[0], chain.drag[0]]).toEqual([expect.closeTo(0.7 * 0.5, 2), 0.3]);
  render(scene, 3);
  const rest = drawn(dress);
  render(scene, 10, () => (on.position.x += 0.03));
  const lags = shifts(
    rest,
    mapPoints(drawn(dress), ([x, y, z]) => [x - on.position.x, y, z]),
  );
  expect(greatest(moved.map((vertex) => lags[vertex]))).toBeGreaterThan(0.02);
  expect(greatest(lags.filter((_, vertex) => !moved.includes(vertex)))).toBeLessThan(1e-4);
  worn.dispose();
  expect(dress.behaviors).toEqual([]);
  render(scene, 1);
});

test("a worker gives the same fit, progress rises to 1, and an abort changes nothing", async () => {
  const { shirt, on } = setUp();
  const [authored, progress, stop] = [stateOf(shirt), [], new AbortController()];
  await expectRejection(
    wearAsync(shirt, { on, signal: stop.signal, onProgress: () => stop.abort() }),
    "ABORTED",
    "Shirt",
  );
  expect(stateOf(shirt)).toEqual(authored);
  await wearAsync(shirt, { on, onProgress: (done) => progress.push(done) });
  expect(progress).toEqual([...progress.slice(0, -1).sort((a, b) => a - b), 1]);
  const here = drawn(shirt);
  await wearAsync(shirt, { on, worker: true });
  expect(workers[0].sent.job).toBe(1);
  expect(drawn(shirt)).toEqual(here);
});

test("a coat and a fish cannot be matched, and bad input changes nothing", async () => {
  const { scene, jacket, on } = setUp();
  const fish = meshOf("Fish", ball(0.3, [0, 0, 0], 8), scene);
  fish.skeleton = new Skeleton("Fish", "Fish", scene);
  ["head", "spine", "tail"].forEach(
    (name, i) => new Bone(name, fish.skeleton, fish.skeleton.bones[i - 1], Matrix.Translation(0, 0, -0.1)),
  );
  fish.setVerticesData("matricesIndices", new Float32Array(4 * fish.getTotalVertices()), false, 4);
  fish.setVerticesData("matricesWeights", new Float32Array(4 * fish.getTotalVertices()).fill(0.25), false, 4);
  const authored = [jacket, fish].map(stateOf);
  await expectRejection(
    wearAsync(jacket, { on: fish }),
    "INVALID_MESH",
    "Fish",
    "no hips, leftUpperLeg",
    "rightLowerArm",
  );
  await expectRejection(
    wearAsync([jacket, Object.assign(fish, { name: "Trout" })], { on }),
    "INVALID_MESH",
    "Trout",
    "leftUpperArm",
  );
  fish.name = "Fish";
  await expectRejection(wearAsync(jacket, { on: unrigged(jacket) }), "INVALID_MESH", "hips, head");
  await expectRejection(wearAsync(jacket), "INVALID_OPTION", "on is missing");
  await expectRejection(wearAsync(jacket, { on, clearance: -1 }), "INVALID_OPTION", "clearance");
  await expectRejection(wearAsync([], { on }), "INVALID_ARGUMENT", "Give a mesh");
  await expectRejection(wearAsync(on, { on }), "INVALID_ARGUMENT", "Figure");
  await expectRejection(wearAsync(jacket.createInstance("Spare"), { on }), "INVALID_MESH", "Spare");
  await expectRejection(wearAsync(jacket, { on: person(makeScene()).root }), "INVALID_ARGUMENT", "another scene");
  expect([jacket, fish].map(stateOf)).toEqual(authored);
});

test("cloth, a clipping fix, saving and export work on a worn garment", async () => {
  const dressed = async () => {
    const made = setUp({ fat: 0.02, morph: 0.01 });
    withSkirtBones(made.clothes);
    const worn = await wearAsync(made.dress, { on: made.on });
    made.root.dispose();
    made.skeleton.dispose();
    return { ...made, worn };
  };
  const { scene, dress, wearer, worn } = await dressed();
  const rest = drawn(dress);
  await fixClippingAsync([wearer.body, dress], { poses: 2 });
  const cloth = new ClothBehavior();
  dress.addBehavior(cloth);
  render(scene, 15);
  const moves = shifts(rest, drawn(dress));
  expect(greatest(moves.filter((_, i) => rest[3 * i + 1] < 0.7))).toBeGreaterThan(0.002);
  expect(greatest(moves.filter((_, i) => rest[3 * i + 1] > 1.2))).toBeLessThan(0.01);

  const again = await dressed();
  const restored = await parseDrapeAsync(again.scene, JSON.stringify(serializeDrape(scene)));
  expect(restored.find(({ name }) => name === "Cloth").attachedNode).toBe(again.dress);

  const bytes = await bytesOf(await exportDrapeGlbAsync(scene));
  expect(await errorsIn(bytes)).toEqual([]);
  const loaded = await imported(bytes);
  const copy = (loaded.scene ?? loaded).getMeshByName("Dress");
  expect(copy.morphTargetManager.getTargetByName("heavy")).not.toBeNull();
  expect(copy.skeleton.bones.map(({ name }) => name)).toContain("skirt1");
  copy.getBehaviorByName("Cloth").enabled = false;
  expect(furthest(drawn(copy), rest)).toBeLessThan(0.01);

  worn.dispose();
  render(scene, 2);
  expectFiniteBuffers(scene);
});
