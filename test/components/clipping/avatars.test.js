import { isLong } from "../../support/long.js";
import { runScript } from "../../support/runScript.js";
import { testWithShared } from "../../support/shared.js";
import { CLEARANCE } from "./support.js";

const run = (script, ...args) => runScript(`test/components/clipping/${script}`, args);
const judge = (...args) => run("judgeAvatar.js", "quick", ...args);
/** Of a skinned position in float32, in metres. */
const ROUNDING = 1e-6;
const SHARES_LEFT = { rest: 0.005, given: 0.02, unseen: 0.05 };
/** The suit starts with 34 pixels at rest, against the others' thousands. */
const SUIT_SHARES_LEFT = { rest: 0.4, given: 0.05, unseen: 0.05 };

/** Only the edge of a tight hem may press skin that stays in view, by about the clearance, and what is just under it by 1 cm. */
function expectNoDents(dents) {
  for (const { inView, glimpsed } of Object.values(dents)) {
    expect(inView).toBeLessThanOrEqual(2 * CLEARANCE);
    expect(glimpsed).toBeLessThanOrEqual(0.01);
  }
}

for (const [file, ...layers] of [
  ["mh_female_layered", "Body", "Jeans", "Top", "Coat"],
  ["mh_female_skirt", "Body", "Skirt", "Blouse"],
  ["quaternius_male_peasant", "SuperHero_Male", "Male_Peasant_Legs", "Male_Peasant_Body"],
  ["mh_male_suit_8weights", "Body", "Trousers", "Shirt", "Jacket"],
]) {
  testWithShared(
    `${file} loses its poke-through at rest, walking and in an unseen sprint, and skin that shows stays`,
    async () => {
      const { before, after, bare, bareMoved, dents } = await judge(file, ...layers);
      const shares = layers.includes("Jacket") ? SUIT_SHARES_LEFT : SHARES_LEFT;
      for (const [when, share] of Object.entries(shares)) expect(after[when]).toBeLessThan(share * before[when]);
      expect(bare).toBeGreaterThan(1000);
      expect(bareMoved).toBe(0);
      expectNoDents(dents);
    },
  );
}

testWithShared("a dress that fits keeps its shape, and the skin round it", async () => {
  const { after, dents, garmentMoves } = await judge("mh_female_dress", "Body", "Dress");
  expect(after.rest).toBe(0);
  expect(garmentMoves[0]).toBeLessThan(ROUNDING);
  expectNoDents(dents);
});

testWithShared("a collar that is meant to lie over the top of a cape is left as it is", async () => {
  const { before, after, dents, garmentMoves } = await judge("kaykit_rogue_hooded", "Rogue_Body", "Rogue_Cape");
  for (const when of Object.keys(before)) expect(after[when]).toBeLessThanOrEqual(1.01 * before[when]);
  expect(garmentMoves[0]).toBeLessThan(ROUNDING);
  expectNoDents(dents);
});

testWithShared("a tunic keeps its cut, though the sleeves pass through its armholes", async () => {
  const { garmentMoves } = await judge("quaternius_male_ranger", "Male_Ranger_Arms_primitive0", "Male_Ranger_Body");
  expect(garmentMoves[0]).toBeLessThan(ROUNDING);
});

testWithShared("a mage whose parts sink into each other is no worse for a fix", async () => {
  const { before, after } = await judge("kaykit_mage", "Mage_Body", "Mage_Cape", "Mage_Head", "Mage_Hat");
  // The counter's pixels are 4 mm wide, and a few change sides at any small move.
  for (const when of Object.keys(before)) expect(after[when]).toBeLessThan(before[when] + 25);
});

for (const [most, file, ...args] of isLong
  ? [
      [0.02, "mh_female_layered", "Body", "Jeans", "Top", "Coat"],
      [0.02, "mh_female_skirt", "Body", "Skirt", "Blouse"],
      [0.02, "quaternius_male_peasant", "SuperHero_Male", "Male_Peasant_Legs", "Male_Peasant_Body"],
      [0.1, "mh_male_suit_8weights", "Body", "Trousers", "Shirt", "Jacket"],
      [0.012, "mh_female_layered", "Body", "Jeans", "Top", "Coat", "--cloth"],
    ]
  : []) {
  testWithShared(`${file} ${args.at(-1)} keeps at most ${most} of its poke-through in six unseen clips`, async () => {
    const [{ left }] = await run("judgeMotion.js", file, ...args);
    expect(left).toBeLessThan(most);
  });
}

// Nearly all that shows on a jacket without trousers is a thigh or an arm against it, which swelling only adds to.
for (const flags of isLong ? [[], ["--forearms"]] : []) {
  testWithShared(
    `no outfit of the suit is worse for the fix ${flags}`,
    async () => {
      const layers = ["Body", "Trousers", "Shirt", "Jacket"];
      const outfits = await run("judgeMotion.js", "mh_male_suit_8weights", ...layers, "--subsets", ...flags);
      expect(outfits.filter(({ left }) => left > 1)).toEqual([]);
    },
    900_000,
  );
}
