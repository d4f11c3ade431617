import { execFileSync } from "node:child_process";
import { testWithShared } from "../support/shared.js";

const HUMAN = ["Walk_Loop", "Sprint_Loop", "Dance_Loop", "Roll"];
const CARTOON = ["Walking_A", "Running_A", "2H_Melee_Attack_Spin", "Dodge_Left"];

for (const [file, mesh, clips, rightHanded = false] of [
  ["avatars/mh_female_dress.glb", "Dress", HUMAN],
  ["avatars/mh_female_skirt.glb", "Skirt", HUMAN],
  ["avatars/mh_female_layered.glb", "Coat", HUMAN],
  ["avatars/kaykit_mage.glb", "Mage_Cape", CARTOON],
  ["avatars/kaykit_rogue_hooded.glb", "Rogue_Cape", CARTOON],
  ["avatars/mh_female_wide_dress.glb", "Dress", ["Walk_Loop"]],
  ["gltf/quantized/mh_female_skirt_quantized.glb", "Skirt", ["Sprint_Loop"], true],
]) {
  testWithShared(`${mesh} of ${file} swings, stays out of the body, keeps its length and settles`, () => {
    const env = { ...process.env, RIGHT_HANDED: rightHanded ? "1" : "0" };
    const results = JSON.parse(execFileSync(process.execPath, ["test/support/judgeGarment.js", file, mesh, ...clips], { env }));
    expect(results.map(({ clip }) => clip)).toEqual(clips);
    for (const result of results) {
      expect(result.swing).toBeGreaterThanOrEqual(0.03);
      expect(result.crossings).toBeLessThanOrEqual(result.skinnedCrossings);
      expect(result.stretch).toBeLessThan(Math.max(0.03, result.skinnedStretch));
      expect(result.seam).toBe(0);
      expect(result.speedAtRest).toBeLessThan(0.01);
    }
  });
}
