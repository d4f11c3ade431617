// Real avatars, dressed with no options. habits.test.js and avatar.test.js do the same on generated ones.
import { HABITS } from "../support/habits.js";
import { isLong } from "../support/long.js";
import { runScript } from "../support/runScript.js";
import { testWithShared } from "../support/shared.js";
import { faultsOf } from "../support/wearing.js";

const HUMAN = isLong ? ["Sprint_Loop", "Jog_Fwd_Loop", "Walk_Loop"] : ["Sprint_Loop", "Walk_Loop"];
const [KAYKIT, QUATERNIUS] = [
  ["Walking_A", "Running_A"],
  ["Walk", "Run"],
];
const OUR_OWN = [
  ["avatars/mh_female_dress.glb", "^Dress"],
  ["avatars/mh_female_skirt.glb", "^Skirt"],
  ["avatars/mh_female_layered.glb", "^Coat"],
  ["avatars/mh_female_wide_dress.glb", "^Dress"],
];

async function wear(file, pattern, clips, habit = "as it came", env = {}) {
  const { [habit]: results } = await runScript("test/support/wearModel.js", [file, pattern, clips.join(), habit], env);
  expect(results.map(({ clip }) => clip)).toEqual(clips);
  return results;
}

for (const [file, pattern] of OUR_OWN) {
  testWithShared(`the garment of ${file} looks right, stays off the legs, and comes to rest unaided`, async () => {
    const results = await wear(file, pattern, HUMAN);
    expect(results.flatMap((result) => faultsOf(result))).toEqual([]);
    // The rest of its crossings are in the part that is pinned. A sprint drives the thigh through the belly, and leaves no room.
    const [sprint, walk] = [results[0], results.at(-1)].map(({ throughLegs }) => throughLegs);
    expect(walk[0]).toBeLessThan(1);
    expect(sprint[0]).toBeLessThan(sprint[1] / 2);
    expect(results.at(-1).speedAtRest).toBeLessThan(0.01);
  });

  for (const habit of isLong || pattern === "^Skirt" ? Object.keys(HABITS).slice(1) : []) {
    testWithShared(`${file}, ${habit}, looks right`, async () => {
      const results = await wear(file, pattern, isLong ? HUMAN : ["Sprint_Loop"], habit);
      expect(results.flatMap((result) => faultsOf(result))).toEqual([]);
    });
  }
}

for (const [file, pattern, clips, options] of [
  ["avatars/kaykit_mage.glb", "Cape", KAYKIT],
  ["avatars/kaykit_rogue_hooded.glb", "Cape", KAYKIT],
  ["avatars/mh_male_suit_8weights.glb", "Jacket", ["Sprint_Loop"]],
  ["avatars/quaternius_male_ranger.glb", "Ranger_Body$", ["Sprint_Loop"], { isShort: true }],
  ["gltf/quantized/mh_female_skirt_quantized.glb", "Skirt", ["Sprint_Loop"]],
  ["strangers/doctor.glb", "primitive3", QUATERNIUS],
  ["strangers/witch.glb", "Legs_primitive[02]", QUATERNIUS],
  ["strangers/wizard.glb", "primitive[13]", QUATERNIUS, { isShort: true }],
]) {
  testWithShared(`the garment of ${file} looks right in a right-handed scene`, async () => {
    const results = await wear(file, pattern, clips, undefined, { RIGHT_HANDED: "1" });
    expect(results.flatMap((result) => faultsOf(result, options))).toEqual([]);
  });
}

for (const [file, pattern, clip] of [
  ["avatars/mh_female_layered.glb", "^Coat", "Sprint_Loop"],
  ["avatars/kaykit_mage.glb", "Cape", "Running_A"],
  ["strangers/witch.glb", "Legs_primitive[02]", "Run"],
]) {
  testWithShared(`as far cloth, the garment of ${file} moves, and is otherwise much like its twin`, async () => {
    const [result] = await wear(file, pattern, [clip], undefined, { FAR: "1" });
    // It meets no collider, so its crossings are its twin's, give or take a few edges.
    const through = [result.through[0], 1.1 * result.through[1] + 3];
    expect(faultsOf({ ...result, through }, { isShort: true })).toEqual([]);
  });
}

const [HUMAN_STUNTS, KAYKIT_STUNTS] = [
  ["Dance_Loop", "Roll"],
  ["2H_Melee_Attack_Spin", "Dodge_Left"],
];
for (const [file, mesh, clips] of [
  ["avatars/mh_female_dress.glb", "Dress", HUMAN_STUNTS],
  ["avatars/mh_female_skirt.glb", "Skirt", HUMAN_STUNTS],
  ["avatars/mh_female_layered.glb", "Coat", HUMAN_STUNTS],
  ["avatars/kaykit_mage.glb", "Mage_Cape", KAYKIT_STUNTS],
  ["avatars/kaykit_rogue_hooded.glb", "Rogue_Cape", KAYKIT_STUNTS],
]) {
  testWithShared(`${mesh} of ${file} keeps its length and its seams in violent clips`, async () => {
    const results = await runScript("test/support/judgeGarment.js", [file, mesh, ...clips]);
    expect(results.map(({ clip }) => clip)).toEqual(clips);
    for (const result of results) {
      expect(result.swing).toBeGreaterThanOrEqual(0.03);
      expect(result.crossings).toBeLessThanOrEqual(result.skinnedCrossings);
      expect(result.stretch).toBeLessThan(Math.max(0.03, result.skinnedStretch));
      expect(result.seam).toBe(0);
    }
  });
}

testWithShared("a figure of one mesh moves its smock, and never its face, hands or legs", async () => {
  const [result] = await wear("strangers/sophia.glb", ".", ["Sprint_Loop"]);
  expect(faultsOf(result, { isShort: true })).toEqual([]);
  // From the model: the smock lies between these heights, and within this distance of her middle.
  const { min, max } = result.movedBox;
  expect([min[1] > 0.74, max[1] < 1.55, Math.max(-min[0], max[0]) < 0.45]).toEqual([true, true, true]);
});

for (const [file, clip] of [
  ["soldier.glb", "Run"],
  ["kimono.glb", "Run"],
  ["godette.vrm", "Sprint_Loop"],
  ["cool_loops.vrm", "Sprint_Loop"],
]) {
  testWithShared(`nothing on strangers/${file} moves`, async () => {
    const [{ moved }] = await wear(`strangers/${file}`, ".", [clip]);
    expect(moved).toBe(0);
  });
}
