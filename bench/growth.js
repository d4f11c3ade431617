// Every tool on awkward input, beside itself on a tenth of that input.
import { Bone } from "@babylonjs/core/Bones/bone.js";
import { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { FreeCamera } from "@babylonjs/core/Cameras/freeCamera.js";
import { NullEngine } from "@babylonjs/core/Engines/nullEngine.js";
import "@babylonjs/core/Materials/standardMaterial.js";
import { Matrix, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { VertexData } from "@babylonjs/core/Meshes/mesh.vertexData.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import { Scene } from "@babylonjs/core/scene.js";
import { wasmBytesInUse } from "babylon-drape/kernel";
import { even, fan, slivers } from "./growth/shapes.js";
import { TOOLS } from "./growth/tools.js";
import { fastestOf, timeAsync } from "./harness/timing.js";

Logger.LogLevels = Logger.ErrorLogLevel;

const [TIMES, MOST_TIME, MOST_MEMORY] = [10, 15, 12];

/** Each gives a shape, its vertices and its bones, for a size of 1 or of TIMES. */
const INPUTS = {
  fan: ["a fan of 200 → 2,000 vertices", (size) => [fan, 200 * size, 2]],
  slivers: ["slivers of 200 → 2,000 vertices", (size) => [slivers, 200 * size, 2]],
  bones: ["a chain of 50 → 500 bones", (size) => [even, 900, 50 * size]],
};

/** Runs a tool once, in a scene of its own. `look` is called as it goes, and at the end. */
async function play(tool, [shape, vertexCount, boneCount], look = () => {}) {
  const scene = new Scene(new NullEngine());
  Object.assign(scene, { useConstantAnimationDeltaTime: true, useRightHandedSystem: true });
  new FreeCamera("camera", new Vector3(0, 1, -5), scene).layerMask = 0;
  const skeleton = new Skeleton("Chain", "chain", scene);
  const first = Matrix.Translation(-0.28, 0.96, 0);
  const step = Matrix.Translation(0.14 / boneCount, -0.48 / boneCount, 0);
  for (let i = 0, bone = null; i < boneCount; i++) bone = new Bone(`link ${i}`, skeleton, bone, bone ? step : first);
  const work = tool((name, out) => {
    const { positions, indices, top } = shape(vertexCount, out),
      normals = [];
    VertexData.ComputeNormals(positions, indices, normals, { useRightHandedSystem: true });
    const places = Array.from({ length: positions.length / 3 }, (_, vertex) => {
      const down = 1 + 0.28 * positions[3 * vertex] - 0.96 * positions[3 * vertex + 1];
      return (boneCount - 1) * Math.min(0.999, Math.max(0, 2 * down));
    });
    const matricesIndices = places.flatMap((place) => [Math.floor(place), Math.floor(place) + 1, 0, 0]);
    const matricesWeights = places.flatMap((place) => [1 - (place % 1), place % 1, 0, 0]);
    const mesh = Object.assign(new Mesh(name, scene), { skeleton, metadata: { top } });
    Object.assign(new VertexData(), { positions, indices, normals, matricesIndices, matricesWeights }).applyToMesh(
      mesh,
    );
    return mesh;
  });
  const timed = await timeAsync(() => work(look));
  look();
  scene.getEngine().dispose();
  return timed;
}

/** The most that is held at once, in the wasm's memory and, where they can be counted, in typed arrays. */
async function bytesOf(tool, input) {
  const held = () => {
    // The second collection waits for the first to free its buffers.
    for (let i = 0; i < 2; i++) globalThis.gc?.();
    return wasmBytesInUse() + (globalThis.process?.memoryUsage().arrayBuffers ?? 0);
  };
  const before = held();
  let [most, next] = [before, 0];
  await play(tool, input, (done = Infinity) => {
    if (done >= next) [most, next] = [Math.max(most, held()), done + 0.3];
  });
  return most - before;
}

async function memoryNote(tool, [small, large]) {
  const memory = (await bytesOf(tool, large)) / (await bytesOf(tool, small));
  return `${memory.toFixed(1)}× the memory${memory > MOST_MEMORY ? `, MISSED ≤ ${MOST_MEMORY}×` : ""}`;
}

/** A page cannot count its typed arrays, so it reports no memory. */
async function grow(tool, inputAt, { isBrowser }) {
  const inputs = [inputAt(1), inputAt(TIMES)];
  const [small, large] = await fastestOf(
    inputs.map((input) => () => play(tool, input)),
    { most: 6, seconds: 2 },
  );
  const note = isBrowser ? undefined : await memoryNote(tool, inputs);
  const faults = [small.result, large.result].filter(Boolean);
  return { ours: large.ms, peer: small.ms, against: "a tenth of it", note, faults };
}

export const rows = Object.entries(TOOLS).flatMap(([name, [title, tool]]) =>
  Object.entries(INPUTS).map(([kind, [input, inputAt]]) => ({
    name: `${name}-${kind}`,
    title: `${title}, ${input}`,
    atMost: MOST_TIME,
    isUnlisted: true,
    run: (context) => grow(tool, inputAt, context),
  })),
);
