import { readFileSync } from "node:fs";
import { ImportMeshAsync, LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { SpringBoneBehavior } from "babylon-drape";
import { apart, furthest, greatest, seededRandom } from "../support/geometry.js";
import { logged } from "../support/log.js";
import { isLong } from "../support/long.js";
import { drawn, makeScene, render, renderFor } from "../support/scene.js";
import { sharedPath, testWithShared } from "../support/shared.js";
import { addSkirt, addStrand, placeOf, rigged } from "../support/springFigure.js";
import { loadInThree, sideBySide } from "../support/threeVrm.js";
import { errorsIn, exported, imported, jsonOf, loading } from "./support.js";

const { cos, sin } = Math;
const OPTIONS = { pluginOptions: { gltf: { skipMaterials: true, animationStartMode: 0 } } };
const STAGES = [
  { rightHanded: false, scale: 1 },
  { rightHanded: true, scale: 1 },
  { rightHanded: false, scale: 2 },
  { rightHanded: true, scale: 0.5 },
];

const sourceOf = (file) => (ArrayBuffer.isView(file) ? [file, ".glb"] : [`data:${JSON.stringify(file)}`, ".gltf"]);

/** Shakes a model, or plays its clip, in Babylon and in three. Gives the worst error and the widest swing. */
async function compare(file, { rightHanded, scale }, { clip, frames = 120, options = OPTIONS } = {}) {
  const scene = makeScene({ rightHanded });
  const [source, pluginExtension] = sourceOf(file);
  const model = await LoadAssetContainerAsync(source, scene, { ...options, pluginExtension });
  model.addAllToScene();
  const holder = new TransformNode("holder", scene);
  model.meshes[0].parent = holder;
  holder.scaling.setAll(scale);
  const step = await sideBySide(pluginExtension === ".glb" ? jsonOf(file) : file, holder);
  model.animationGroups.find(({ name }) => name === clip)?.start(true);
  const results = [];
  for (let frame = 1; frame <= frames; frame++) {
    const t = frame / 60;
    holder.position.set(0.6 * sin(4 * t), 0.15 * (1 - cos(6 * t)), 0.3 * sin(2.7 * t));
    holder.rotation.y = sin(2 * t);
    renderFor(scene, 1000 / 60);
    results.push(step(1 / 60));
  }
  return { error: greatest(results.map(({ error }) => error)), swing: greatest(results.map(({ swing }) => swing)) };
}

function expectAlike({ error, swing }) {
  expect(swing).toBeGreaterThan(0.2);
  expect(error).toBeLessThan(0.02);
}

/** Hips with three lines of four nodes, turned every way. The last line has a branch. */
function tree(random) {
  const some = (size) => [0, 1, 2].map(() => size * (2 * random() - 1));
  const turn = () => ((q) => q.map((side) => side / Math.hypot(...q)))([...some(0.3), 1]);
  const nodes = [{ name: "hips", translation: [0, 1, 0], rotation: turn(), children: [1, 5, 9] }];
  for (let i = 1; i <= 13; i++) {
    const [x, , z] = some(0.05);
    const children = i === 10 ? [11, 13] : i % 4 && i < 13 ? [i + 1] : undefined;
    nodes.push({
      name: `node${i}`,
      translation: [x, -0.08 - 0.1 * random(), z],
      rotation: turn(),
      ...(children && { children }),
    });
  }
  return { asset: { version: "2.0" }, scenes: [{ nodes: [0] }], scene: 0, nodes, some };
}

function version1(seed) {
  const random = seededRandom(seed);
  const { some, ...json } = tree(random);
  const jointOf = (node) => ({
    node,
    stiffness: 0.2 + 2 * random(),
    dragForce: 0.1 + 0.5 * random(),
    hitRadius: 0.03 * random(),
    gravityPower: 0.3 * random(),
    gravityDir: some(1),
  });
  const extended = (shape) => ({
    node: 0,
    shape: { sphere: { offset: [9, 9, 9], radius: 0 } },
    extensions: { VRMC_springBone_extended_collider: { specVersion: "1.0", shape } },
  });
  const VRMC_springBone = {
    specVersion: "1.0",
    colliders: [
      { node: 0, shape: { sphere: { offset: [0.15, -0.3, 0.05], radius: 0.1 } } },
      { node: 0, shape: { capsule: { offset: [-0.2, -0.2, -0.1], tail: [-0.15, -0.5, 0.2], radius: 0.08 } } },
      extended({ plane: { offset: [0, 0, -0.15], normal: [0.2, 0.1, 1] } }),
      extended({ capsule: { offset: [0, 0, 0], tail: [0, -0.6, 0], radius: 0.25, inside: true } }),
      { node: 6, shape: { sphere: { offset: [0, -0.05, 0], radius: 0.04 } } },
    ],
    colliderGroups: [{ colliders: [0, 1] }, { colliders: [2, 3] }, { colliders: [4] }],
    springs: [
      { name: "plait", joints: [1, 2, 3, 4].map(jointOf), colliderGroups: [0, 2] },
      { name: "tail", joints: [5, 6, 7, 8].map(jointOf), colliderGroups: [1] },
      { name: "ribbon", joints: [9, 10, 11, 12].map(jointOf), colliderGroups: [0], center: 0 },
    ],
  };
  return {
    ...json,
    extensionsUsed: ["VRMC_springBone", "VRMC_springBone_extended_collider"],
    extensions: { VRMC_springBone },
  };
}

function version0(seed) {
  const random = seededRandom(seed);
  const { some, ...json } = tree(random);
  const [x, y, z] = some(1);
  const group = {
    stiffiness: 0.5 + random(),
    dragForce: 0.3,
    hitRadius: 0.02,
    gravityPower: 0.2,
    gravityDir: { x, y, z },
  };
  const secondaryAnimation = {
    colliderGroups: [{ node: 0, colliders: [{ offset: { x: 0.1, y: -0.35, z: 0.15 }, radius: 0.12 }] }],
    boneGroups: [
      { ...group, comment: "plait", bones: [1, 9], center: -1, colliderGroups: [0] },
      { ...group, comment: "tail", bones: [5], center: 0, colliderGroups: [] },
    ],
  };
  return { ...json, extensionsUsed: ["VRM"], extensions: { VRM: { secondaryAnimation } } };
}

test.each(STAGES)("generated springs of both versions move as in three-vrm, in %j", async (stage) => {
  for (let seed = 1; seed <= (isLong ? 20 : 2); seed++)
    for (const make of [version1, version0])
      expectAlike(await compare(make(seed + 100 * STAGES.indexOf(stage)), stage));
  expect(logged).toEqual([]);
});

testWithShared(
  "pixiv's samples and Godette move as in three-vrm, in both handednesses and under a scaled root",
  async () => {
    const read = (path) => readFileSync(sharedPath(`models/${path}`));
    for (const [i, stage] of STAGES.entries()) {
      for (const kind of ["sphere", "plane", "inside"]) {
        const json = JSON.parse(read(`springs/${kind}-collider.gltf`));
        for (const buffer of json.buffers)
          buffer.uri = `data:application/octet-stream;base64,${read(`springs/${buffer.uri}`).toString("base64")}`;
        expectAlike(await compare(json, stage));
      }
      const clip = ["Sprint_Loop", "Sword_Attack", "Walk_Loop", "Dance_Loop"][i];
      expectAlike(await compare(new Uint8Array(read("strangers/godette.vrm")), stage, { clip }));
    }
  },
);

describe("a damaged spring is named and left out, and the others run", () => {
  const [current, old] = [({ VRMC_springBone }) => VRMC_springBone, ({ VRM }) => VRM.secondaryAnimation];
  test.each([
    ["a cycle", version1, (all) => (current(all).springs[1].joints[3].node = 5), '"tail"', "not under"],
    ["a missing node", version1, (all) => (current(all).springs[1].joints[2].node = 99), '"tail"', "99"],
    ["NaN", version1, (all) => (current(all).springs[1].joints[0].stiffness = NaN), '"tail"', "stiffness"],
    [
      "a joint in two chains",
      version1,
      (all) => (current(all).springs[1].joints = [{ node: 2 }, { node: 3 }]),
      '"tail"',
      '"node2"',
    ],
    ["a missing center", version1, (all) => (current(all).springs[1].center = -4), '"tail"', "-4"],
    ["no list of joints", version1, (all) => (current(all).springs[1].joints = 7), '"tail"', "list"],
    ["a missing root in 0.x", version0, (all) => (old(all).boneGroups[1].bones = [99]), '"tail"', "99"],
    ["NaN in 0.x", version0, (all) => (old(all).boneGroups[1].gravityDir = { x: NaN }), '"tail"', "gravityDir"],
    ["a root under another in 0.x", version0, (all) => (old(all).boneGroups[1].bones = [3]), '"tail"', '"node3"'],
  ])("%s", async (_, make, harm, ...words) => {
    const json = make(1);
    harm(json.extensions);
    const scene = makeScene();
    const { meshes } = await ImportMeshAsync(sourceOf(json)[0], scene, { ...OPTIONS, pluginExtension: ".gltf" });
    const turning = meshes[0]
      .getBehaviorByName("SpringBone")
      .inspect()
      .joints.map(({ name }) => name);
    expect(turning).toEqual(expect.arrayContaining(["node1", "node9"]));
    expect(turning).not.toContain("node5");
    expect(logged).toHaveLength(1);
    for (const word of words) expect(logged[0]).toContain(word);
  });
});

test.each([false, true])(
  "a file's springs come through an export from a right-handed (%s) scene",
  async (rightHanded) => {
    for (const make of [version1, version0]) {
      const json = make(3);
      const scene = makeScene({ rightHanded });
      await ImportMeshAsync(sourceOf(json)[0], scene, { ...OPTIONS, pluginExtension: ".gltf" });
      render(scene, 20); // they are exported in mid-swing
      const bytes = await exported(scene);
      expect(await errorsIn(bytes)).toEqual([]);
      const [before, after] = await Promise.all([json, jsonOf(bytes)].map((one) => loadInThree(one)));
      for (let frame = 1; frame <= 40; frame++) {
        for (const { root, manager } of [before, after]) {
          root.position.x = 0.3 * sin(frame / 8);
          root.updateMatrixWorld(true);
          manager.update(1 / 60);
          root.updateMatrixWorld(true);
        }
      }
      const places = [before, after].map(({ root }) =>
        json.nodes.map(({ name }) => root.getObjectByName(name).matrixWorld.elements.slice(12, 15)),
      );
      // A leaf of 0.x has gained a node for its tail. It carries nothing, so the other nodes tell.
      expect(greatest(places[0].map((place, i) => apart(place, places[1][i])))).toBeLessThan(1e-3);
    }
  },
);

test.each([false, true])(
  "found springs are exported for other players, and come back whole (right-handed: %s)",
  async (rightHanded) => {
    const figure = rigged(makeScene({ rightHanded }));
    const { scene, root } = figure;
    const tail = addStrand(figure, "tail", "pelvis", [0.05, 0.95, -0.12], [0.2, 0.85, -0.6], 0.03, 5);
    addSkirt(figure, { chains: 6 });
    const rest = drawn(scene.getMeshByName("tail"));
    const springs = new SpringBoneBehavior({ wind: [3, 0, 0], gustiness: 0, stiffness: [2, 1] });
    root.addBehavior(springs, true);
    render(scene, 60);
    const bytes = await exported(scene);
    expect(await errorsIn(bytes)).toEqual([]);

    const { manager, root: inThree } = await loadInThree(jsonOf(bytes));
    const tip = inThree.getObjectByName(tail.at(-1).name);
    const still = tip.getWorldPosition(tip.position.clone());
    for (let frame = 0; frame < 30; frame++) manager.update(1 / 60);
    expect(manager.joints.size).toBe(5 + 6 * 3);
    expect(tip.getWorldPosition(tip.position.clone()).distanceTo(still)).toBeLessThan(2e-3);
    const asOthers = loading({ enabled: false });
    expect((await compare(bytes, STAGES[0], { options: asOthers, frames: 30 })).swing).toBeGreaterThan(0.2);

    const again = await imported(bytes, { rightHanded });
    expect(furthest(drawn(again.getMeshByName("tail")), rest)).toBeLessThan(1e-4);
    render(again, 60);
    const [copy] = again.rootNodes
      .flatMap((node) => [node, ...node.getDescendants()])
      .flatMap(({ behaviors }) => behaviors);
    expect(copy.stiffness).toEqual([2, 1]);
    expect(apart(placeOf(again.getTransformNodeByName(tail.at(-1).name)), placeOf(tail.at(-1)))).toBeLessThan(2e-3);
  },
);
