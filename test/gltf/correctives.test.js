import { readFileSync } from "node:fs";
import { Animation } from "@babylonjs/core/Animations/animation.js";
import { applyClippingFix, fixClippingAsync, parseDrapeAsync } from "babylon-drape";
import { addSlider, sleevedArm } from "../components/clipping/support.js";
import { furthest } from "../support/geometry.js";
import { drawn, makeScene } from "../support/scene.js";
import { errorsIn, exported, imported, jsonOf } from "./support.js";

function shapeAt(scene, name, share) {
  const [clip] = scene.animationGroups;
  clip.start().goToFrame(clip.from + share * (clip.to - clip.from));
  const shape = drawn(scene.getMeshByName(name));
  clip.stop();
  return shape;
}

describe.each([true, false])("from a scene with rightHanded %s", (rightHanded) => {
  let arm, bytes, authored;
  beforeAll(async () => {
    arm = sleevedArm({ scene: makeScene({ rightHanded, kept: true }) });
    const [wide] = ["wide", "long"].map((name) => addSlider(arm.sleeve, name, ([x, y, z]) => [1.1 * x, y, 1.1 * z]));
    const track = new Animation("widen", "influence", 30, Animation.ANIMATIONTYPE_FLOAT);
    track.setKeys([0, 10.3, 30].map((frame, i) => ({ frame, value: (i % 2) / 4 })));
    arm.clip.addTargetedAnimation(track, wide);
    authored = Float32Array.from(arm.sleeve.getVerticesData("matricesWeights"));
    await fixClippingAsync([arm.body, arm.sleeve], { animationGroups: [arm.clip], minMorphWeight: 0 });
    arm.bend(1);
    bytes = await exported(arm.scene);
  });

  test("the file is valid and at rest, and the scene's clip is as it was", async () => {
    expect(await errorsIn(bytes)).toEqual([]);
    expect(
      jsonOf(bytes)
        .meshes.flatMap(({ weights }) => weights ?? [])
        .filter(Boolean),
    ).toEqual([]);
    expect(arm.clip.targetedAnimations).toHaveLength(2);
  });

  // A viewer blends influences between keys, which the pose does not quite do.
  test.each([
    ["a viewer without the extension", false, 1e-4],
    ["a load with it", true, 1e-5],
  ])("%s shows the fix all through the clip", async (_, enabled, tolerance) => {
    const scene = await imported(bytes, { rightHanded, enabled });
    for (const share of [0, 0.34, 0.61, 1])
      expect(furthest(shapeAt(scene, "Sleeve", share), shapeAt(arm.scene, "Sleeve", share))).toBeLessThan(tolerance);
  });

  test("a load has the clip's own tracks, and the authored weights under the fix", async () => {
    const scene = await imported(bytes, { rightHanded });
    const morphs = scene.animationGroups[0].targetedAnimations.filter(({ target }) => "influence" in target);
    expect(morphs.map(({ target }) => target.name)).toEqual(["wide"]);
    const sleeve = scene.getMeshByName("Sleeve");
    sleeve.removeBehavior(sleeve.getBehaviorByName("ClippingFix"));
    expect(Float32Array.from(sleeve.getVerticesData("matricesWeights"))).toEqual(authored);
  });
});

// The release that wrote version 1 made these files, and noted the shapes that it drew.
describe("version 1", () => {
  const fixture = (name) => readFileSync(new URL(`../fixtures/${name}`, import.meta.url));
  const { fix, saved, shapes } = JSON.parse(fixture("arm-v1.json"));
  const load = (name) => imported(new Uint8Array(fixture(name)), { rightHanded: true });
  test.each([
    ["a saved fix", "arm.glb", (scene) => applyClippingFix(scene.meshes, fix)],
    ["a saved scene", "arm.glb", (scene) => parseDrapeAsync(scene, saved)],
    ["a glTF file", "arm-v1.glb", () => {}],
  ])("%s gives the shapes that it gave", async (_, file, apply) => {
    const scene = await load(file);
    await apply(scene);
    for (const { name, share, positions } of shapes)
      expect(furthest(shapeAt(scene, name, share), positions)).toBeLessThan(2e-6);
    scene.getMeshByName("Sleeve").setEnabled(false);
    expect(furthest(shapeAt(scene, "Body", 0), shapes[0].positions)).toBeGreaterThan(0.003);
  });
});
