import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { testWithShared } from "../../support/shared.js";

const script = fileURLToPath(new URL("judgeAvatar.js", import.meta.url));
const SHARES_LEFT = { rest: 0.005, given: 0.02, unseen: 0.05 };

for (const [file, ...layers] of [
  ["mh_female_layered", "Body", "Jeans", "Top", "Coat"],
  ["mh_female_skirt", "Body", "Skirt", "Blouse"],
  ["quaternius_male_peasant", "SuperHero_Male", "Male_Peasant_Legs", "Male_Peasant_Body"],
  ["mh_male_suit_8weights", "Body", "Trousers", "Shirt", "Jacket"],
]) {
  testWithShared(`${file} loses its poke-through at rest, walking and in an unseen sprint, and bare skin stays`, async () => {
    const { stdout } = await promisify(execFile)(process.execPath, [script, "quick", file, ...layers]);
    const { before, after, bare, bareMoved } = JSON.parse(stdout);
    for (const [when, share] of Object.entries(SHARES_LEFT)) expect(after[when]).toBeLessThan(Math.max(100, share * before[when]));
    expect(bare).toBeGreaterThan(1000);
    expect(bareMoved).toBe(0);
  });
}
