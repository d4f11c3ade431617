// Times fixClippingAsync beside the least that a fix built on three-mesh-bvh would have to do: a tree for each layer, and
// each inner vertex's closest point on each outer layer. They take turns, and the best showing of each counts.
//   node bench/clipping.js avatar.glb Body Jeans Top Coat
import { cpus, loadavg } from "node:os";
import { BufferAttribute, BufferGeometry, Vector3 } from "three";
import { MeshBVH } from "three-mesh-bvh";
import { fixClippingAsync } from "../dist/index.js";
import { loadModel } from "./harness/model.js";

const ROUNDS = 5;

const [file, ...names] = process.argv.slice(2);
if (names.length < 2) {
  console.error("Usage: node bench/clipping.js avatar.glb InnermostMesh OuterMesh...");
  process.exit(2);
}

/** Loads afresh for each run, since a second fix of the same meshes would reuse the first. */
async function time(run) {
  const { scene, model } = await loadModel(file);
  const layers = names.map((name) => scene.getMeshByName(name));
  if (layers.includes(null)) throw new Error(`${file} has no mesh named ${names[layers.indexOf(null)]}.`);
  const start = performance.now();
  await run(layers, model.animationGroups);
  const milliseconds = performance.now() - start;
  scene.getEngine().dispose();
  return milliseconds;
}

function peer(layers) {
  const positions = layers.map((mesh) => Float32Array.from(mesh.getVerticesData("position")));
  const trees = layers.map((mesh, i) => {
    const geometry = new BufferGeometry().setAttribute("position", new BufferAttribute(positions[i], 3));
    return new MeshBVH(geometry.setIndex(new BufferAttribute(Uint32Array.from(mesh.getIndices()), 1)));
  });
  const point = new Vector3(),
    hit = {};
  positions.forEach((inner, i) => {
    for (const tree of trees.slice(i + 1)) {
      for (let at = 0; at < inner.length; at += 3) tree.closestPointToPoint(point.fromArray(inner, at), hit);
    }
  });
}

const contenders = [
  { name: "three-mesh-bvh, trees and closest points", run: peer },
  { name: "fix, rest pose", allowed: 1, run: (layers) => fixClippingAsync(layers, { poses: 0 }) },
  {
    name: "fix, default poses and the morphs",
    allowed: 4,
    run: (layers, animationGroups) => fixClippingAsync(layers, { animationGroups }),
  },
];
const best = contenders.map(() => Infinity);
for (let round = 0; round < ROUNDS; round++) {
  for (const [i, { run }] of contenders.entries()) best[i] = Math.min(best[i], await time(run));
}

console.log(
  `${cpus()[0].model}, Node ${process.versions.node}, load ${loadavg()[0].toFixed(1)} on ${cpus().length} cores`,
);
contenders.forEach(({ name, allowed }, i) => {
  const ratio = best[i] / best[0];
  const verdict = allowed ? `  ${ratio.toFixed(2)} × the peer (at most ${allowed})` : "";
  console.log(`${name.padEnd(42)} ${best[i].toFixed(0).padStart(6)} ms${verdict}`);
  if (ratio > allowed) process.exitCode = 1;
});
