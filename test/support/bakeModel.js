// Bakes a real model's garment to bones, and prints its measurements as JSON. Like wearModel.js, it runs on dist/.
//   node test/support/bakeModel.js FILE GARMENT CLIP[,CLIP…] [SHOWN_CLIP[,SHOWN_CLIP…]]
import { pathToFileURL } from "node:url";
import { bakeToBonesAsync, ClothBehavior } from "babylon-drape";
import { sharedPath } from "./shared.js";
import { label, wear } from "./wearing.js";

const { addModel, newScene } = await import(pathToFileURL(sharedPath("judge/scene.mjs")).href);
const [file, name, clipNames, shown = "Idle_Loop,Dance_Loop"] = process.argv.slice(2);

const { meshes: all, animationGroups: clips } = await addModel(newScene(), sharedPath(`models/${file}`));
const meshes = all
  .filter((mesh) => mesh.getTotalVertices() > 0)
  .map((mesh) => label(mesh, { isGarment: mesh.name === name }));
let baked;
const around = async () => {
  const cloth = new ClothBehavior();
  meshes.find((mesh) => mesh.name === name).addBehavior(cloth, true);
  baked = await bakeToBonesAsync(cloth, {
    animationGroups: clips.filter((clip) => shown.split(",").includes(clip.name)),
  });
};
const results = await wear({ roots: [all[0]], meshes, clips, around }, clipNames.split(","));
const { springs, error, springError } = baked;
const report = { bones: springs.inspect().joints.length, error, springError, results };
console.log(JSON.stringify(report, (_, value) => (Number.isNaN(value) ? "NaN" : value)));
