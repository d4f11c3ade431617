import { readFileSync } from "node:fs";
import { AssetContainer } from "@babylonjs/core/assetContainer.js";
import { ImportMeshAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import "@babylonjs/core/Meshes/instancedMesh.js";
import {
  copyDrapeAsync,
  drapeAsCode,
  drapeAvatarAsync,
  parseDrapeAsync,
  serializeDrape,
  SpringBoneBehavior,
} from "babylon-drape";
import { jsonOf, loading, withJson } from "../../gltf/support.js";
import { apart, crossingCount, furthest, greatest, minus } from "../../support/geometry.js";
import { isLong } from "../../support/long.js";
import { drawn, drawnMesh, makeScene, render, renderFor } from "../../support/scene.js";
import { sharedPath, testWithShared } from "../../support/shared.js";
import { addOddments, addSkirt, addStrand, placeOf, rigged } from "../../support/springFigure.js";
import { dressWeights, facesOf, lathe } from "../../support/tailoring.js";

const { min, PI, sin } = Math;

function springsOn(root, options) {
  const springs = new SpringBoneBehavior(options);
  root.addBehavior(springs, true);
  return springs;
}

const rootsOf = (springs) => new Set(springs.inspect().chains.map(({ joints }) => joints[0].uniqueId));
const idsOf = (nodes) => new Set(nodes.map(({ uniqueId }) => uniqueId));

function numberBones({ bones }) {
  bones.forEach((bone, i) => (bone.name = bone.getTransformNode().name = `bone${i}`));
}

test.each([
  ["named", 1, 0],
  ["numbered", 1, 0],
  ["numbered", 0.01, 2],
])(
  "of %s bones at scale %d, it finds hair, tail, ears, ribbon and skirt, and leaves the rest pose alone",
  (names, scale, tilt) => {
    const figure = rigged();
    const { scene, root, skeleton } = figure;
    const swinging = [...addOddments(figure), ...addSkirt(figure).nodes.map(([first]) => first)];
    if (names === "numbered") numberBones(skeleton);
    root.scaling.setAll(scale);
    const rest = skeleton.bones.map((bone) => placeOf(bone.getTransformNode()));
    const springs = springsOn(root);
    render(scene, 30);
    expect(rootsOf(springs)).toEqual(idsOf(swinging));
    expect(greatest(skeleton.bones.map((bone, i) => apart(placeOf(bone.getTransformNode()), rest[i])))).toBeLessThan(
      1e-3 * scale,
    );
    root.rotation.x = tilt;
    expect(springs.inspect().chains.filter(({ neighbours }) => neighbours.length === 2)).toHaveLength(8);
  },
);

test("a figure at any size swings alike, and keeps its meshes skinned on the GPU", () => {
  const tips = [0.1, 1, 3].map((scale) => {
    const figure = rigged();
    const tail = addStrand(figure, "tail", "pelvis", [0, 0.95, -0.12], [0, 0.85, -0.6], 0.03, 5);
    const mesh = figure.scene.getMeshByName("tail");
    const { geometry } = mesh;
    figure.root.scaling.setAll(scale);
    springsOn(figure.root);
    render(figure.scene, 20, (frame) => (figure.root.position.x = 0.3 * scale * sin(frame / 6)));
    expect([mesh.geometry === geometry, mesh.numBoneInfluencers]).toEqual([true, 4]);
    return minus(placeOf(tail.at(-1)), placeOf(figure.root)).map((side) => side / scale);
  });
  expect(Math.abs(tips[1][0])).toBeGreaterThan(0.03);
  for (const tip of tips) expect(apart(tip, tips[1])).toBeLessThan(1e-3);
});

testWithShared("with her spring data stripped, Godette's own bones are found, by their names or without", async () => {
  const bytes = new Uint8Array(readFileSync(sharedPath("models/strangers/godette.vrm")));
  const { nodes, extensions } = jsonOf(bytes);
  const authored = extensions.VRM.secondaryAnimation.boneGroups.flatMap(({ bones }) => bones);
  for (const nameOf of [(i) => nodes[i].name, (i) => `node ${i}`]) {
    const stripped = withJson(bytes, (json) => {
      delete json.extensions.VRM.secondaryAnimation;
      json.nodes.forEach((node, i) => (node.name = nameOf(i)));
    });
    const { meshes } = await ImportMeshAsync(stripped, makeScene(), loading());
    const { chains } = springsOn(meshes[0]).inspect();
    const expected = authored.map((i) => [i, ...nodes[i].children].map(nameOf));
    expect(chains.map(({ joints }) => joints.map(({ name }) => name)).sort()).toEqual(expected.sort());
  }
});

describe("a thigh that is raised 90° in 0.15 s", () => {
  /** How many times the middle of the thigh goes through the skirt's drawn faces, at worst. */
  function kick({ chains, turn, heading, rate = 60, surfaces = true, isRaisedFirst = false }) {
    const figure = rigged();
    const { scene, root, nodeOf } = figure;
    const { mesh } = addSkirt(figure, { chains, turn, hem: 0.35 });
    const [thigh, calf] = ["thigh_r", "calf_r"].map(nodeOf);
    const rest = thigh.rotationQuaternion.clone();
    const raise = (share) => {
      const turned = Quaternion.RotationAxis(new Vector3(-Math.cos(heading), 0, sin(heading)), (share * PI) / 2);
      thigh.rotationQuaternion = turned.multiply(rest);
      calf.rotationQuaternion = Quaternion.RotationAxis(Vector3.Right(), (share * PI) / 2);
    };
    if (isRaisedFirst) raise(1);
    springsOn(root, { surfaces });
    let worst = 0;
    for (let frame = 1; frame <= 0.5 * rate; frame++) {
      raise(isRaisedFirst ? 1 : min(1, frame / rate / 0.15));
      renderFor(scene, 1000 / rate);
      if (frame % (rate / 6)) continue;
      const bone = { positions: [...placeOf(thigh), ...placeOf(calf), ...placeOf(thigh)], indices: [0, 1, 2] };
      worst = Math.max(worst, crossingCount(bone, drawnMesh(mesh)));
    }
    return worst;
  }
  const sweep = isLong
    ? [6, 8, 12].flatMap((chains) =>
        [0, 0.25, 0.5, 0.75].flatMap((turn) => [0, 0.5, 1].map((heading) => ({ chains, turn, heading }))),
      )
    : [
        { chains: 6, turn: 0, heading: 0 },
        { chains: 8, turn: 0.25, heading: 0.6 },
      ];
  test.each([
    ...sweep,
    { chains: 6, turn: 0, heading: 0, rate: 30 },
    { chains: 12, turn: 0.5, heading: 0, rate: 144 },
    { chains: 8, turn: 0, heading: 0, isRaisedFirst: true },
  ])("stays under a skirt of %j", (options) => expect(kick(options)).toBe(0));

  test("goes between the same bones when they are not joined", () => {
    expect(kick({ chains: 6, turn: 0, heading: 0, surfaces: false })).toBeGreaterThan(0);
  });
});

test("drapeAvatarAsync swings a garment by its own bones, and gives cloth to one that has none", async () => {
  for (const springs of [true, false]) {
    const figure = rigged();
    addSkirt(figure);
    const cape = lathe(
      [
        [0.17, 1.4],
        [0.26, 1.25],
        [0.36, 0.9],
        [0.42, 0.5],
      ],
      { arc: 0.4 },
    );
    figure.put(
      "cape",
      facesOf(cape, () => true),
      (x, y, z) => dressWeights(x, Math.max(y, 1.3), z),
    );
    const { behaviors, report, dispose } = await drapeAvatarAsync(figure.root, { clipping: false, springs });
    const added = behaviors.map(({ name, attachedNode }) => `${name} ${attachedNode.name}`).sort();
    expect(added).toEqual(["Cloth cape", springs ? "SpringBone Figure" : "Cloth skirt"]);
    expect(report.chains).toHaveLength(springs ? 8 : 0);
    expect(`${report}`.includes("its own bones")).toBe(springs);
    dispose();
    expect(figure.root.behaviors).toEqual([]);
  }
});

function tailed(scene) {
  const figure = rigged(scene);
  const tail = addStrand(figure, "tail", "pelvis", [0, 0.95, -0.12], [0, 0.85, -0.6], 0.03, 5);
  return { ...figure, tail };
}

const OPTIONS = { stiffness: [3, 0.4], wind: [4, 0, 0], gustiness: 0 };

test("saved springs come back on a figure that is made afresh, by names that repeat", async () => {
  const [one, other] = [tailed(), tailed()];
  for (const { tail } of [one, other]) for (const node of tail) node.name = "<tail>";
  const springs = springsOn(one.root, { roots: [one.skeleton.bones.at(-4)], ...OPTIONS });
  await parseDrapeAsync(other.scene, JSON.stringify(serializeDrape(one.scene)));
  for (const { scene } of [one, other]) render(scene, 30);
  expect(placeOf(one.tail[1])[0]).toBeCloseTo(0, 5);
  expect(placeOf(one.tail[4])[0]).toBeGreaterThan(0.03);
  expect(apart(placeOf(one.tail[4]), placeOf(other.tail[4]))).toBeLessThan(1e-6);
  expect(drapeAsCode(springs)).toContain('roots: [{ name: "\\u{3c}tail>", index: 1 }]');
});

test.each(["by itself", "by copyDrapeAsync"])(
  "a copy that is made in mid-swing gets springs of its own %s",
  async (how) => {
    const { scene, root, skeleton, tail } = tailed();
    const mesh = scene.getMeshByName("tail");
    const rest = drawn(mesh);
    const springs = springsOn(root, { chains: [{ joints: tail.map(({ name }) => name) }], ...OPTIONS });
    render(scene, 100);
    const container = Object.assign(new AssetContainer(scene), {
      transformNodes: [root, ...root.getChildTransformNodes(false, (node) => !node.getTotalVertices)],
      meshes: root.getChildMeshes(),
      skeletons: [skeleton],
    });
    const entries = container.instantiateModelsToScene();
    if (how !== "by itself") await copyDrapeAsync(container, entries);
    render(scene, 100);
    const copy = entries.rootNodes[0].getChildMeshes().find(({ name }) => name.endsWith("tail"));
    expect(furthest(drawn(mesh), rest)).toBeGreaterThan(0.1);
    expect(furthest(drawn(copy), drawn(mesh))).toBeLessThan(1e-3);
    entries.rootNodes[0].getBehaviorByName("SpringBone").enabled = false;
    render(scene, 1);
    expect(furthest(drawn(copy), rest)).toBeLessThan(1e-5);
    expect(springs.enabled && furthest(drawn(mesh), rest)).toBeGreaterThan(0.1);
  },
);

test("springs fade to the animation when the figure is far or off screen, and come back", () => {
  const { scene, root, tail } = tailed();
  for (const mesh of root.getChildMeshes()) mesh.alwaysSelectAsActiveMesh = false;
  springsOn(root, { ...OPTIONS, lod: true });
  const swingAt = (z) => {
    root.position.z = z;
    render(scene, 80);
    return placeOf(tail[4])[0];
  };
  const near = swingAt(0);
  expect(near).toBeGreaterThan(0.03);
  for (const z of [500, -50]) {
    expect(swingAt(z)).toBeCloseTo(0, 4);
    expect(swingAt(0)).toBeCloseTo(near, 2);
  }
});
