// What a clipping fix adds to a frame of one avatar, beside what cloth adds to a frame of another. Each avatar and a bare
// twin of it take turns to play a clip, and the best showing of each counts.
//   node bench/clippingFrame.js layered.glb dress.glb Jog_Fwd_Loop
import { ArcRotateCamera } from "@babylonjs/core/Cameras/arcRotateCamera.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import "@babylonjs/core/Materials/standardMaterial.js";
import { drapeAvatarAsync } from "../dist/index.js";
import { loadModel } from "./harness/model.js";

const [ROUNDS, FRAMES, ALLOWED] = [12, 60, 0.1];

const [layered, dress, clip] = process.argv.slice(2);
if (!clip) {
  console.error("Usage: node bench/clippingFrame.js layered.glb dress.glb ClipName");
  process.exit(2);
}

async function playing(file, options) {
  const { scene, model } = await loadModel(file);
  scene.useConstantAnimationDeltaTime = true;
  new ArcRotateCamera("camera", 1, 1.5, 3, Vector3.Up(), scene);
  if (options) await drapeAvatarAsync(model.rootNodes[0], { ...options, animationGroups: model.animationGroups });
  model.animationGroups.find(({ name }) => name === clip).start(true);
  return scene;
}

const scenes = [
  await playing(layered),
  await playing(layered, { cloth: false }),
  await playing(dress),
  await playing(dress, { clipping: false }),
];
const best = scenes.map(() => Infinity);
for (let round = 0; round < ROUNDS; round++) {
  for (const [i, scene] of scenes.entries()) {
    await new Promise((resolve) => setTimeout(resolve));
    const start = process.cpuUsage();
    for (let frame = 0; frame < FRAMES; frame++) scene.render();
    const { user, system } = process.cpuUsage(start);
    best[i] = Math.min(best[i], (user + system) / 1000 / FRAMES);
  }
}
const [fix, cloth] = [best[1] - best[0], best[3] - best[2]];
console.log(
  `fix ${fix.toFixed(3)} ms, cloth ${cloth.toFixed(3)} ms: ${(fix / cloth).toFixed(3)} × (at most ${ALLOWED})`,
);
process.exit(fix / cloth > ALLOWED ? 1 : 0);
