import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { bakeToBonesAsync, ClothBehavior, drapeAvatarAsync, drapeBehaviorsOf } from "babylon-drape";
import { wasmBytesInUse } from "babylon-drape/kernel";
import { errorsIn, exported, imported, jsonOf } from "../../gltf/support.js";
import { expectRejection } from "../../support/errors.js";
import { centreOf, crossingCount, furthest } from "../../support/geometry.js";
import { isLong } from "../../support/long.js";
import { drawn, drawnMesh, makeScene, meshOf, render, twinOf } from "../../support/scene.js";
import { curtain } from "../../support/shapes.js";
import { runScript } from "../../support/runScript.js";
import { testWithShared } from "../../support/shared.js";
import { placeOf } from "../../support/springFigure.js";
import { dressWeights, lathe, mannequin } from "../../support/tailoring.js";
import { loadInThree } from "../../support/threeVrm.js";
import { faultsOf, label, wear } from "../../support/wearing.js";

const SKIRT = [
  [0.125, 1.08],
  [0.2, 0.95],
  [0.26, 0.68],
  [0.31, 0.38],
];

function clothOn(mesh, options) {
  const cloth = new ClothBehavior(options);
  mesh.addBehavior(cloth, true);
  return cloth;
}

function skirted() {
  const figure = mannequin();
  return { ...figure, skirt: figure.put("skirt", lathe(SKIRT, { columns: 33, rows: 13 }), dressWeights) };
}

test("a baked skirt swings in a clip that it was not shown, covers a kick, travels in a file, and is undone", async () => {
  const { scene, root, skeleton, body, shoes, skirt, clips } = skirted();
  const [boneCount, { geometry }, rest, twin] = [skeleton.bones.length, skirt, drawn(skirt), twinOf(skirt)];
  const progress = [];
  let [baked, cloth] = [];
  const around = async () => {
    cloth = clothOn(skirt);
    baked = await bakeToBonesAsync(cloth, {
      bones: 36,
      animationGroups: [],
      onProgress: (done) => progress.push(done),
    });
  };
  const meshes = [label(body, {}), label(shoes, {}), label(skirt, { isGarment: true })];
  const [result] = await wear({ roots: [root], meshes, clips: Object.values(clips), around }, ["run"]);
  expect(faultsOf(result)).toEqual([]);
  expect(baked.error).toBeLessThan(0.01);
  expect(baked.springs.attachedNode).toBe(root);
  expect(skeleton.bones.length - boneCount).toBeLessThanOrEqual(36);
  expect([skirt.numBoneInfluencers, drapeBehaviorsOf(scene).all]).toEqual([4, [baked.springs]]);
  expect([progress.at(-1), progress]).toEqual([1, [...progress].sort((a, b) => a - b)]);

  skeleton.returnToRest();
  baked.springs.reset();
  render(scene, 30);
  const [thigh, calf] = ["thigh_l", "calf_l"].map((name) => scene.getTransformNodeByName(name));
  const straight = thigh.rotationQuaternion.clone();
  for (let frame = 1; frame <= 25; frame++) {
    const angle = (Math.PI / 2) * Math.min(1, (0.016 * frame) / 0.15);
    thigh.rotationQuaternion = Quaternion.RotationAxis(Vector3.Right(), -angle).multiply(straight);
    calf.rotationQuaternion = Quaternion.RotationAxis(Vector3.Right(), angle);
    scene.render();
    const bone = { positions: [thigh, calf, thigh].flatMap(placeOf), indices: [0, 1, 2] };
    if (frame % 5 === 0) expect(crossingCount(bone, drawnMesh(skirt))).toBe(0);
  }

  const bytes = await exported(scene);
  expect(await errorsIn(bytes)).toEqual([]);
  expect((await loadInThree(jsonOf(bytes))).manager.joints.size).toBe(skeleton.bones.length - boneCount);
  const again = await imported(bytes);
  skeleton.returnToRest();
  for (const one of [scene, again]) {
    Object.assign(drapeBehaviorsOf(one).all[0], { wind: [8, 0, 0], gustiness: 0 }).reset();
    render(one, 60);
  }
  expect(furthest(drawn(skirt), rest)).toBeGreaterThan(0.03);
  expect(furthest(drawn(again.getMeshByName("skirt")), drawn(skirt))).toBeLessThan(0.005);

  baked.dispose();
  expect([skeleton.bones.length, drapeBehaviorsOf(scene).all]).toEqual([boneCount, [cloth]]);
  skirt.removeBehavior(cloth);
  expect([skirt.geometry === geometry, furthest(drawn(skirt), drawn(twin))]).toEqual([true, 0]);
});

test("a curtain with no skeleton gets one, stays on its rail, and blows in the wind", async () => {
  const scene = makeScene();
  const mesh = meshOf("curtain", curtain(9, 1), scene);
  mesh.position.set(3, 2, 1);
  const rest = drawn(mesh);
  const { springs, dispose } = await bakeToBonesAsync(clothOn(mesh, { pins: "top" }), { bones: 9 });
  expect(springs.inspect().joints.length).toBeLessThanOrEqual(9);
  render(scene, 30);
  expect(furthest(drawn(mesh), rest)).toBeLessThan(0.005);
  springs.wind = [0, 0, 8];
  render(scene, 60);
  expect(centreOf(drawn(mesh))[2] - centreOf(rest)[2]).toBeGreaterThan(0.03);
  expect(furthest(drawn(mesh).slice(0, 27), rest.slice(0, 27))).toBeLessThan(1e-5);
  dispose();
  expect([mesh.skeleton, scene.skeletons, scene.transformNodes]).toEqual([null, [], []]);
});

test.each([false, true])(
  "a baked curtain loads where it hung, and blows alike (right-handed: %s)",
  async (rightHanded) => {
    const scene = makeScene({ rightHanded });
    const mesh = meshOf("curtain", curtain(9, 1), scene);
    mesh.parent = Object.assign(new TransformNode("room", scene), { position: new Vector3(-1, 0.5, 0) });
    mesh.position.set(3, 2, 1);
    mesh.rotation.y = 0.7;
    const rest = drawn(mesh);
    await bakeToBonesAsync(clothOn(mesh, { pins: "top" }), { bones: 9 });
    const bytes = await exported(scene);
    expect(await errorsIn(bytes)).toEqual([]);
    expect([mesh.parent.name, mesh.position.asArray(), mesh.rotation.y]).toEqual(["room", [3, 2, 1], 0.7]);
    const again = await imported(bytes, { rightHanded });
    expect(furthest(drawn(again.getMeshByName("curtain")), rest)).toBeLessThan(0.005);
    for (const one of [scene, again]) {
      Object.assign(drapeBehaviorsOf(one).all[0], { wind: [5, 0, 6], gustiness: 0 }).reset();
      render(one, 60);
    }
    expect(furthest(drawn(mesh), rest)).toBeGreaterThan(0.03);
    expect(furthest(drawn(again.getMeshByName("curtain")), drawn(mesh))).toBeLessThan(0.005);
  },
);

test("a bake that is refused or aborted leaves the figure as it was", async () => {
  const { scene, root, skeleton, skirt } = skirted();
  const loose = meshOf("sheet", curtain(4, 1), scene);
  const cloth = clothOn(skirt);
  await expectRejection(bakeToBonesAsync(skirt), "INVALID_ARGUMENT", "ClothBehavior");
  await expectRejection(bakeToBonesAsync(new ClothBehavior()), "INVALID_STATE", "not running");
  await expectRejection(bakeToBonesAsync(cloth, { bones: 0 }), "INVALID_OPTION", "bones");
  await expectRejection(bakeToBonesAsync(clothOn(loose)), "INVALID_MESH", '"sheet"', "pins");
  loose.dispose();
  scene.render();
  const state = () => [
    skeleton.bones.map((bone) => placeOf(bone.getTransformNode())),
    placeOf(root),
    drapeBehaviorsOf(scene).all.length,
  ];
  const before = state();
  const controller = new AbortController();
  const onProgress = (done) => done > 0.15 && controller.abort();
  await expectRejection(
    bakeToBonesAsync(cloth, { animationGroups: [], signal: controller.signal, onProgress }),
    "ABORTED",
  );
  expect([state(), scene.animationsEnabled]).toEqual([before, true]);
  skirt.removeBehavior(cloth);
  expect(wasmBytesInUse()).toBe(0);
});

test("a garment keeps its clipping fix through a bake", async () => {
  const { scene, root, body, put } = mannequin();
  const dress = put("dress", lathe([[0.135, 1.33], [0.12, 1.2], [0.11, 1.08], ...SKIRT.slice(1)]), dressWeights);
  const { behaviors } = await drapeAvatarAsync(root, { animationGroups: [] });
  const fix = behaviors.find(({ name }) => name === "ClippingFix");
  // A fix leaves room for cloth. A baked garment is skinned, so it gets the fix that it has with its cloth off.
  const cloth = dress.getBehaviorByName("Cloth");
  cloth.enabled = false;
  scene.render();
  const fixed = drawn(body);
  cloth.enabled = true;
  await bakeToBonesAsync(cloth, { bones: 6, animationGroups: [] });
  await fix.whenReadyAsync();
  scene.render();
  expect(furthest(drawn(body), fixed)).toBeLessThan(1e-6);
  fix.enabled = false;
  expect(furthest(drawn(body), fixed)).toBeGreaterThan(0.001);
});

const GARMENTS = [
  ["mh_female_dress", "Dress"],
  ["mh_female_wide_dress", "Dress"],
  ["mh_female_layered", "Coat"],
];
for (const [file, garment] of GARMENTS.slice(0, isLong ? 3 : 1)) {
  testWithShared(`${file}, baked to 48 bones, looks right in clips that the bake was not shown`, async () => {
    const clips = isLong ? "Walk_Loop,Jog_Fwd_Loop,Sprint_Loop" : "Jog_Fwd_Loop";
    const args = [`avatars/${file}.glb`, garment, clips];
    const { bones, error, results } = await runScript("test/support/bakeModel.js", args);
    expect(bones).toBeLessThanOrEqual(48);
    expect(error).toBeLessThan(0.01);
    expect(results.flatMap((result) => faultsOf(result))).toEqual([]);
  });
}
