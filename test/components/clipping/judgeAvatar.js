// Counts poke-through pixels on a shared avatar before and after the fix, and prints them as JSON. It runs outside jest,
// on dist/, since the judge is far slower inside it.
//   node test/components/clipping/judgeAvatar.js quick|full mh_female_layered Body Jeans Top Coat
import { pathToFileURL } from "node:url";
import { fixClippingAsync } from "../../../dist/index.js";
import { sharedPath } from "../../support/shared.js";

const judge = (file) => import(pathToFileURL(sharedPath(`judge/${file}.mjs`)).href);
const { addModel, newScene, shown } = await judge("scene"), { pokes } = await judge("pokes");

const GIVEN = ["Walk_Loop", "Jog_Fwd_Loop", "Crouch_Fwd_Loop", "Idle_Loop"];
const UNSEEN = ["Sprint_Loop", "Dance_Loop", "Sitting_Enter", "Jump_Land"];

const [mode, file, ...names] = process.argv.slice(2), full = mode === "full";
const scene = newScene(), model = await addModel(scene, sharedPath(`models/avatars/${file}.glb`));
const layers = names.map((name) => scene.getMeshByName(name)), clipOf = (name) =>
  model.animationGroups.find((clip) => clip.name === name);
const count = () => pokes(layers.map(shown)).pokes;

function meanOver(clips) {
  const counts = clips.slice(0, full ? undefined : 1).map(clipOf).flatMap((clip) => (full ? [0.13, 0.58] : [0.58]).map((share) => {
    clip.start().goToFrame(clip.from + share * (clip.to - clip.from));
    const pixels = count();
    clip.stop();
    for (const skeleton of model.skeletons) skeleton.returnToRest();
    return pixels;
  }));
  return counts.reduce((sum, pixels) => sum + pixels) / counts.length;
}
const measure = () => ({ rest: count(), given: meanOver(GIVEN), unseen: meanOver(UNSEEN) });

/** No garment of these avatars covers the top of the head, the fingertips or the toes. */
function bareSkin([body]) {
  const isBare = (joint) =>
    /^(ball|(index|middle|ring|pinky)_03)/.test(body.skeleton.bones.find((bone) => bone.getIndex() === joint).name);
  const joints = body.getVerticesData("matricesIndices"), base = body.getVerticesData("position");
  const crown = body.getBoundingInfo().maximum.y - 0.15, { positions } = shown(body);
  return positions.filter((_, i, __, vertex = Math.floor(i / 3)) => base[3 * vertex + 1] > crown || isBare(joints[4 * vertex]));
}

const before = measure(), bare = bareSkin(layers);
await fixClippingAsync(layers, { animationGroups: GIVEN.map(clipOf) });
const after = measure(), bareMoved = bareSkin(layers).filter((value, i) => value !== bare[i]).length;
console.log(JSON.stringify({ before, after, bare: bare.length, bareMoved }));
