// wearAsync, from reading the meshes to drawing the result, beside ten rounds of the closest-point queries that it is built on.
import { NullEngine } from "@babylonjs/core/Engines/nullEngine.js";
import { LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { VertexData } from "@babylonjs/core/Meshes/mesh.vertexData.js";
import { Scene } from "@babylonjs/core/scene.js";
import "@babylonjs/loaders/glTF/2.0/index.js";
import { wearAsync } from "babylon-drape";
import { subdivide } from "babylon-drape/kernel";
import { stock } from "./bvh/three.js";
import { fastestOf, time, timeAsync } from "./harness/timing.js";

const [WARDROBE, MALE, SUPERHERO] = ["mh_female_layered", "mh_male_suit_8weights", "quaternius_male_peasant"].map(
  (name) => `avatars/${name}.glb`,
);
const ROUNDS = 10;

async function stage({ readModel }, wearerFile, bodyName) {
  const scene = new Scene(new NullEngine());
  const load = async (path, name) => {
    const options = {
      pluginExtension: ".glb",
      pluginOptions: { gltf: { skipMaterials: true, animationStartMode: 0 } },
    };
    const model = await LoadAssetContainerAsync(await readModel(path), scene, options);
    model.addAllToScene();
    return model.meshes.find((mesh) => mesh.name === name);
  };
  return { scene, coat: await load(WARDROBE, "Coat"), body: await load(wearerFile, bodyName) };
}

const wearOnce = (garment, body) => async () => {
  const { ms, result: worn } = await timeAsync(() => wearAsync(garment, { on: body }));
  const positions = Float32Array.from(garment.getVerticesData("position"));
  worn.dispose();
  const inside = worn.report.garments[0].poorFits.reduce((sum, { vertices }) => sum + vertices.length, 0);
  return {
    ms,
    result: { positions, faults: inside > positions.length / 300 ? [`${inside} vertices fit poorly`] : [] },
  };
};

function againstPeer(name, title, file, bodyName) {
  async function run(context) {
    const { coat, body } = await stage(context, file, bodyName);
    // The peer gets the fitted coat, whose closest points are the cheapest to find.
    const { positions: queries } = (await wearOnce(coat, body)()).result;
    const [ours, peer] = await fastestOf([
      wearOnce(coat, body),
      () => {
        const mesh = {
          positions: Float32Array.from(body.getVerticesData("position")),
          indices: Uint32Array.from(body.getIndices()),
        };
        return time(() => {
          const tree = stock.build(mesh);
          for (let round = 0; round < ROUNDS; round++) tree.closestPoints(queries);
        });
      },
    ]);
    return { ours: ours.ms, peer: peer.ms, against: "three-mesh-bvh", faults: ours.result.faults };
  }
  return { name, title, atMost: 2, models: [WARDROBE, file], run };
}

/** The coat with each triangle cut into twelve quads, on its own skeleton. */
function refined(coat) {
  const [positions, joints, weights] = ["position", "matricesIndices", "matricesWeights"].map((kind) =>
    coat.getVerticesData(kind),
  );
  const skin = { joints: Uint16Array.from(joints), weights: Float32Array.from(weights) };
  const fine = subdivide(
    { positions: Float32Array.from(positions), indices: Uint32Array.from(coat.getIndices()), skin },
    2,
  );
  const indices = Array.from(
    { length: 1.5 * fine.indices.length },
    (_, i) => fine.indices[4 * Math.floor(i / 6) + [0, 1, 2, 0, 2, 3][i % 6]],
  );
  const normals = [];
  VertexData.ComputeNormals(fine.positions, indices, normals, { useRightHandedSystem: true });
  const mesh = new Mesh("Fine coat", coat.getScene(), coat.parent);
  const data = {
    positions: fine.positions,
    indices,
    normals,
    matricesIndices: Float32Array.from(fine.skin.joints),
    matricesWeights: fine.skin.weights,
  };
  Object.assign(new VertexData(), data).applyToMesh(mesh);
  return Object.assign(mesh, { skeleton: coat.skeleton });
}

async function growth(context) {
  const { coat, body } = await stage(context, MALE, "Body");
  const fine = refined(coat);
  const [small, large] = await fastestOf([wearOnce(coat, body), wearOnce(fine, body)]);
  const size = fine.getTotalVertices() / coat.getTotalVertices();
  const note = `${fine.getTotalVertices()} vertices, ${size.toFixed(1)} times as many`;
  return {
    figure: large.ms / small.ms / size,
    ours: large.ms,
    peer: small.ms,
    against: "itself",
    note,
    faults: large.result.faults,
  };
}

export const rows = [
  againstPeer(
    "wear-male",
    "A coat of 4,747 vertices onto a man with two morphs, over a tree and ten searches",
    MALE,
    "Body",
  ),
  againstPeer("wear-superhero", "The same onto another rig and pose", SUPERHERO, "SuperHero_Male"),
  {
    name: "wear-growth",
    title: "The coat at twenty times the vertices, time per vertex",
    atMost: 1.2,
    models: [WARDROBE, MALE],
    run: growth,
  },
];
