import { readFileSync } from "node:fs";
import { ImportMeshAsync, LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { humanoidOf } from "../../src/components/avatar/humanoidOf.js";
import "../../src/gltf/loader.js";
import { makeScene } from "../support/scene.js";
import { sharedPath, testWithShared } from "../support/shared.js";

// Babylon's glTF loader is not imported here: a .vrm must bring it in by itself.
const VRM = { pluginExtension: ".vrm", pluginOptions: { gltf: { skipMaterials: true, animationStartMode: 0 } } };

const BONES = [
  "hips",
  "head",
  ...["UpperLeg", "LowerLeg", "UpperArm", "LowerArm", "ThumbMetacarpal", "ThumbProximal"].flatMap((part) => [
    `left${part}`,
    `right${part}`,
  ]),
];
const OLD_NAMES = { Metacarpal: "Proximal", Proximal: "Intermediate" };
const TABLES = {
  "1.0": { VRMC_vrm: { humanoid: { humanBones: Object.fromEntries(BONES.map((name, node) => [name, { node }])) } } },
  "0.x": {
    VRM: {
      humanoid: {
        humanBones: BONES.map((name, node) => ({
          bone: name.replace(/Metacarpal|Proximal/, (joint) => OLD_NAMES[joint]),
          node,
        })),
      },
    },
  },
};
const EXPECTED = Object.fromEntries(BONES.map((name, node) => [name, `node${node}`]));

/** A triangle on a chain of bones, which only the table can make a humanoid. */
function vrmWith(extensions) {
  const nodes = BONES.map((_, i) => ({
    name: `node${i}`,
    translation: [0, 1, 0],
    ...(i + 1 < BONES.length && { children: [i + 1] }),
  }));
  const text = JSON.stringify({
    asset: { version: "2.0" },
    extensions,
    extensionsUsed: Object.keys(extensions),
    scene: 0,
    scenes: [{ nodes: [0, nodes.length] }],
    nodes: [...nodes, { mesh: 0, skin: 0 }],
    skins: [{ joints: BONES.map((_, i) => i) }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3" }],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{ byteLength: 36 }],
  });
  const json = Buffer.from(text.padEnd((text.length + 3) & ~3));
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  return new Uint8Array(
    Buffer.concat([
      Buffer.from("glTF"),
      words(2, 64 + json.length, json.length),
      Buffer.from("JSON"),
      json,
      words(36),
      Buffer.from("BIN\0"),
      Buffer.alloc(36),
    ]),
  );
}

function namesIn(skeleton) {
  const humanoid = humanoidOf(skeleton);
  return humanoid && Object.fromEntries(Object.entries(humanoid).map(([role, { name }]) => [role, name]));
}

const skeletonIn = async (bytes) => (await ImportMeshAsync(bytes, makeScene(), VRM)).skeletons[0];

test.each(Object.keys(TABLES))("a VRM %s table gives the bones by 1.0's names, in copies too", async (version) => {
  const container = await LoadAssetContainerAsync(vrmWith(TABLES[version]), makeScene(), VRM);
  const [skeleton] = container.skeletons,
    [copy] = container.instantiateModelsToScene().skeletons;
  for (const one of [skeleton, skeleton.clone("clone"), copy]) expect(namesIn(one)).toEqual(EXPECTED);
  expect(humanoidOf(copy).hips.getTransformNode()).not.toBe(humanoidOf(skeleton).hips.getTransformNode());
});

test("a URL that ends in .vrm loads with no plugin named", async () => {
  const scene = makeScene(),
    { buffer } = vrmWith(TABLES["1.0"]);
  // Node has no XMLHttpRequest.
  scene._loadFile = (_, onSuccess) => {
    setTimeout(() => onSuccess(buffer));
    return { abort() {}, onCompleteObservable: { add() {} } };
  };
  const { skeletons } = await ImportMeshAsync("models/avatar.vrm?v=2", scene, { pluginOptions: VRM.pluginOptions });
  expect(namesIn(skeletons[0])).toEqual(EXPECTED);
});

test("entries that make no sense are passed over", async () => {
  const { humanBones } = TABLES["1.0"].VRMC_vrm.humanoid;
  const nonsense = { jaw: { node: 999 }, neck: null, chest: { node: "length" }, tail: { node: 0 } };
  const bytes = vrmWith({ VRMC_vrm: { humanoid: { humanBones: { ...humanBones, ...nonsense } } } });
  expect(namesIn(await skeletonIn(bytes))).toEqual(EXPECTED);
});

test("a file whose table is missing, broken or has no limbs still loads, and is judged by its bones", async () => {
  const tables = [null, { humanoid: { humanBones: 3 } }, { humanoid: { humanBones: [{ bone: "hips", node: 0 }] } }];
  for (const VRM of tables) expect(namesIn(await skeletonIn(vrmWith({ VRM })))).toBeNull();
});

for (const file of ["godette.vrm", "cool_loops.vrm"]) {
  testWithShared(`${file} has the bones of its own table`, async () => {
    const bytes = readFileSync(sharedPath(`models/strangers/${file}`));
    const { nodes, extensions } = JSON.parse(bytes.subarray(20, 20 + bytes.readUInt32LE(12)).toString());
    const table = extensions.VRM.humanoid.humanBones.filter(({ bone, node }) => nodes[node] && !bone.includes("Thumb"));
    expect(namesIn(await skeletonIn(new Uint8Array(bytes)))).toMatchObject(
      Object.fromEntries(table.map(({ bone, node }) => [bone, nodes[node].name])),
    );
  });
}
