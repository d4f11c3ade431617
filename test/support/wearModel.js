// Wears a real model with some habits, and prints the measurements as JSON. It runs as a process of its own, on dist/,
// because measuring is many times slower inside jest.
//   node test/support/wearModel.js FILE GARMENT_PATTERN CLIP[,CLIP…] [HABIT…]
// FAR=1 measures far cloth.
import { pathToFileURL } from "node:url";
import { HABITS } from "./habits.js";
import { sharedPath } from "./shared.js";
import { label, wear } from "./wearing.js";

const { addModel, newScene } = await import(pathToFileURL(sharedPath("judge/scene.mjs")).href);
const [file, pattern, clipNames, ...habits] = process.argv.slice(2);

const results = {};
for (const habit of habits.length > 0 ? habits : ["as it came"]) {
  const scene = newScene({ rightHanded: process.env.RIGHT_HANDED === "1" });
  const load = async () => {
    const { meshes, animationGroups } = await addModel(scene, sharedPath(`models/${file}`));
    const labelled = meshes
      .filter((mesh) => mesh.getTotalVertices() > 0)
      .map((mesh) =>
        label(mesh, { isGarment: new RegExp(pattern).test(mesh.name), isSkin: /^(Body|Eyes|Hair)$/.test(mesh.name) }),
      );
    return { root: meshes[0], meshes: labelled, clips: animationGroups };
  };
  const options = { settles: habit === "as it came", isFar: process.env.FAR === "1" };
  results[habit] = await wear(await HABITS[habit](load), clipNames.split(","), options);
  scene.dispose();
}
// JSON has no NaN; as null it fails no comparison, so it goes as text.
console.log(JSON.stringify(results, (_, value) => (Number.isNaN(value) ? "NaN" : value)));
