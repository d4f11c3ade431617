// Plays clips on a real avatar with default cloth, and prints what ../shared/judge measures, as JSON.
// It runs as a process of its own, on dist/, because the judge is many times slower inside jest.
//   node test/support/judgeGarment.js FILE MESH CLIP...
import { pathToFileURL } from "node:url";
import { ClothBehavior } from "../../dist/index.js";
import { sharedPath } from "./shared.js";

const judge = (name) => import(pathToFileURL(sharedPath(`judge/${name}.mjs`)).href);
const { addModel, newScene, play, shown } = await judge("scene");
const { at, crossings, gaps, largest, mean, stretches } = await judge("geometry");

const [file, name, ...clips] = process.argv.slice(2);
const scene = newScene({ rightHanded: process.env.RIGHT_HANDED === "1" });
const model = await addModel(scene, sharedPath(`models/${file}`));
const garment = scene.getMeshByName(name);
const skinned = garment.clone("skinned");
scene.removeMesh(skinned);
// A cape's wearer is in several meshes.
const bodies = scene.meshes.filter((mesh) => (garment.skeleton ? mesh.name === "Body" : mesh.skeleton));
const rest = shown(skinned);
const firstAt = new Map();
const twins = Array.from(
  { length: rest.positions.length / 3 },
  (_, i) => firstAt.get(`${at(rest.positions, i)}`) ?? (firstAt.set(`${at(rest.positions, i)}`, i), i),
);
garment.addBehavior(new ClothBehavior());

function measure() {
  const [cloth, skin, body] = [shown(garment), shown(skinned), bodies.map(shown)];
  const crossed = (mesh) => body.reduce((sum, part) => sum + crossings(mesh, part), 0);
  return {
    crossings: crossed(cloth),
    skinnedCrossings: crossed(skin),
    stretch: mean(stretches(rest, cloth.positions)),
    skinnedStretch: mean(stretches(rest, skin.positions)),
    swing: largest(gaps(cloth.positions, skin.positions)),
    seam: largest(
      gaps(
        cloth.positions,
        twins.flatMap((twin) => at(cloth.positions, twin)),
      ),
    ),
  };
}

const results = clips.map((clip) => {
  const samples = play(
    scene,
    model.animationGroups.find((group) => group.name === clip),
    { frames: 132, every: 11 },
    measure,
  );
  const means = Object.keys(samples[0]).map((key) => [key, mean(samples.map((sample) => sample[key]))]);
  return { clip, ...Object.fromEntries(means) };
});
// JSON has no NaN; as null it fails every comparison in the test.
console.log(JSON.stringify(results));
