// Counts poke-through pixels on a shared avatar before and after the fix, and prints them as JSON. It runs outside jest,
// on dist/, since the judge is far slower inside it.
//   node test/components/clipping/judgeAvatar.js quick|full mh_female_layered Body Jeans Top Coat [share of each clip...]
import { pathToFileURL } from "node:url";
import { fixClippingAsync } from "../../../dist/index.js";
import { sharedPath } from "../../support/shared.js";
import { dentsOf } from "./sight.js";

const judge = (file) => import(pathToFileURL(sharedPath(`judge/${file}.mjs`)).href);
const { addModel, newScene, shown } = await judge("scene"),
  { pokes } = await judge("pokes");

const [mode, file, ...rest] = process.argv.slice(2),
  full = mode === "full";
const names = rest.filter(isNaN),
  given = rest.map(Number).filter(Number.isFinite);
const SHARES = given.length > 0 ? given : full ? [0.13, 0.58] : [0.58];
const CLIPS = file.startsWith("kaykit")
  ? { given: ["Walking_A", "Running_A", "Idle"], unseen: ["Dodge_Left", "Jump_Full_Long"] }
  : {
      given: ["Walk_Loop", "Jog_Fwd_Loop", "Crouch_Fwd_Loop", "Idle_Loop"],
      unseen: ["Sprint_Loop", "Dance_Loop", "Sitting_Enter", "Jump_Land"],
      ...(full && { violent: ["Roll", "Sword_Attack"] }),
    };

const scene = newScene(),
  model = await addModel(scene, sharedPath(`models/avatars/${file}.glb`));
const layers = names.map((name) => scene.getMeshByName(name));
const clipOf = (name) => model.animationGroups.find((clip) => clip.name === name);

function shapesAt(clip, share) {
  clip.start().goToFrame(clip.from + share * (clip.to - clip.from));
  const shapes = layers.map(shown);
  clip.stop();
  for (const skeleton of model.skeletons) skeleton.returnToRest();
  return shapes;
}

/** For the rest pose and each set of clips, the layers as they are drawn in each pose. */
const shapes = () => ({
  rest: [layers.map(shown)],
  ...Object.fromEntries(
    Object.entries(CLIPS).map(([set, clips]) => [
      set,
      clips.slice(0, full ? undefined : 1).flatMap((name) => SHARES.map((share) => shapesAt(clipOf(name), share))),
    ]),
  ),
});

const meanPokes = (sets) =>
  Object.fromEntries(
    Object.entries(sets).map(([set, poses]) => [
      set,
      poses.reduce((sum, pose) => sum + pokes(pose).pokes, 0) / poses.length,
    ]),
  );

/** No garment of these avatars covers the top of the head, the fingertips or the toes. */
function bareSkin([body]) {
  const isBare = (joint) =>
    /^(ball|(index|middle|ring|pinky)_03)/.test(body.skeleton.bones.find((bone) => bone.getIndex() === joint).name);
  const joints = body.getVerticesData("matricesIndices"),
    base = body.getVerticesData("position");
  const crown = body.getBoundingInfo().maximum.y - 0.15,
    { positions } = shown(body);
  return positions.filter(
    (_, i, __, vertex = Math.floor(i / 3)) => base[3 * vertex + 1] > crown || isBare(joints[4 * vertex]),
  );
}

const authored = shapes(),
  bare = bareSkin(layers);
await fixClippingAsync(layers, { animationGroups: CLIPS.given.map(clipOf) });
const fixed = shapes(),
  bareMoved = bareSkin(layers).filter((value, i) => value !== bare[i]).length;
const dents = { rest: dentsOf(authored.rest[0], fixed.rest[0]), walking: dentsOf(authored.given[0], fixed.given[0]) };
const garmentMoves = fixed.rest[0]
  .slice(1)
  .map(({ positions }, i) =>
    positions.reduce((most, value, k) => Math.max(most, Math.abs(value - authored.rest[0][i + 1].positions[k])), 0),
  );
console.log(
  JSON.stringify({
    before: meanPokes(authored),
    after: meanPokes(fixed),
    bare: bare.length,
    bareMoved,
    dents,
    garmentMoves,
  }),
);
