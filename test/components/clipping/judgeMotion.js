// Counts poke-through pixels on a shared avatar in clips that the fix was not given, before and after it, and prints them
// as JSON, by outfit. Hands are set aside: a face is left out of every layer if its first corner, as authored, follows
// mostly a hand or a bone below one. It runs outside jest, on dist/, since the judge is far slower inside it.
//   node test/components/clipping/judgeMotion.js mh_female_layered Body Jeans Top Coat [--subsets] [--cloth] [--forearms]
// --subsets tries every outfit, --cloth dresses it with drapeAvatarAsync, and --forearms sets aside the forearms too.
// --clips A,B tries other clips.
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { drapeAvatarAsync, fixClippingAsync, humanoidOf } from "../../../dist/index.js";
import { sharedPath } from "../../support/shared.js";

const judge = (file) => import(pathToFileURL(sharedPath(`judge/${file}.mjs`)).href);
const { addModel, newScene, play, shown } = await judge("scene");
const { pokes } = await judge("pokes");

const flag = { type: "boolean" };
const { values, positionals } = parseArgs({
  options: { subsets: flag, cloth: flag, forearms: flag, clips: { type: "string" } },
  allowPositionals: true,
});
const [file, ...names] = positionals;
const GIVEN = ["Walk_Loop", "Dance_Loop"];
const UNSEEN = values.clips?.split(",") ?? [
  "Jog_Fwd_Loop",
  "Sprint_Loop",
  "Sitting_Enter",
  "Jump_Land",
  "Sword_Attack",
  "Roll",
];

const scene = newScene();
const model = await addModel(scene, sharedPath(`models/avatars/${file}.glb`));
const layers = names.map((name) => scene.getMeshByName(name));
const clipOf = (name) => model.animationGroups.find((clip) => clip.name === name);

const facesKept = layers.map((mesh) => {
  const humanoid = humanoidOf(mesh.skeleton);
  const tops = ["left", "right"].map((side) => humanoid[side + (values.forearms ? "LowerArm" : "Hand")]);
  const isAside = (bone) => bone && (tops.includes(bone) || isAside(bone.getParent()));
  const aside = new Set(mesh.skeleton.bones.filter(isAside).map((bone) => bone.getIndex()));
  const [joints, weights] = ["matricesIndices", "matricesWeights"].map((kind) => mesh.getVerticesData(kind));
  const mainJointOf = (vertex) => {
    const own = [...weights.slice(4 * vertex, 4 * vertex + 4)];
    return joints[4 * vertex + own.indexOf(Math.max(...own))];
  };
  return shown(mesh).indices.filter((_, i, all) => !aside.has(mainJointOf(all[i - (i % 3)])));
});

const whole = 2 ** (layers.length - 1) - 1;
const outfits = Array.from({ length: values.subsets ? whole : 1 }, (_, i) =>
  [...layers.keys()].filter((layer) => layer === 0 || (whole - i) & (1 << (layer - 1))),
);

/** At three moments of each clip. */
function count(outfit) {
  layers.forEach((mesh, i) => mesh.setEnabled(outfit.includes(i)));
  const look = () => pokes(outfit.map((i) => ({ ...shown(layers[i]), indices: facesKept[i] }))).pokes;
  const counts = UNSEEN.map((name) => [
    name,
    play(scene, clipOf(name), { frames: 57, every: 19 }, look).reduce((a, b) => a + b),
  ]);
  for (const mesh of layers) mesh.setEnabled(true);
  return Object.fromEntries(counts);
}

const before = outfits.map(count);
for (const skeleton of model.skeletons) skeleton.returnToRest();
const options = { animationGroups: GIVEN.map(clipOf) };
await (values.cloth ? drapeAvatarAsync(model.rootNodes[0], options) : fixClippingAsync(layers, options));
const total = (counts) => Object.values(counts).reduce((a, b) => a + b);
const results = outfits.map((outfit, i) => {
  const after = count(outfit);
  return {
    outfit: outfit.map((layer) => names[layer]).join(" "),
    left: total(after) / total(before[i]),
    before: before[i],
    after,
  };
});
console.log(JSON.stringify(results));
