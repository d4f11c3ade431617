// Tuning, after tools that weld, simplify, reorder, quantize, flatten, prune and join.
import { StandardMaterial } from "@babylonjs/core/Materials/standardMaterial.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/KHR_texture_transform.js";
import { ClothBehavior } from "babylon-drape";
import { behaviorOn, buildStudio, listOf, motionOf, NAMES, painted, tune } from "../components/saving/studio.js";
import "../robustness/gltf.js"; // the decoders
import { apart, greatest, pointsOf, smallest } from "../support/geometry.js";
import { optimised, OPTIMISERS } from "../support/optimisers.js";
import { drawn, makeScene, meshOf, render } from "../support/scene.js";
import { ball, curtain } from "../support/shapes.js";
import { errorsIn, exported, imported, jsonOf, withJson } from "./support.js";

/** gltfpack leaves each name on a parent of its mesh. */
function withNames(scene) {
  for (const mesh of scene.meshes.filter(({ name }) => /^node\d+$/.test(name))) {
    mesh.name = (scene.transformNodes.find(({ name }) => name === mesh.name) ?? mesh).parent.name;
  }
  return scene;
}

/** How far a point of `other` can be from all of `one`. */
const gapTo = (one, other) =>
  greatest(pointsOf(other).map((point) => smallest(pointsOf(one).map((own) => apart(own, point)))));

test.each(OPTIMISERS)("after %s, every Behavior has its options, its painting and its motion", async (tool) => {
  const tuned = buildStudio();
  // The studio's cage has quads' corners as a list of triangles, and so has no outside.
  const quads = tuned.getMeshByName("Cage").getIndices();
  tuned
    .getMeshByName("Cage")
    .setIndices([0, 4, 8, 12, 16, 20].flatMap((i) => [0, 1, 2, 0, 2, 3].map((k) => quads[i + k])));
  await tune(tuned);
  // One material and one set of attributes, so that nothing else keeps the meshes from being joined.
  const material = new StandardMaterial("Shared", tuned);
  for (const mesh of tuned.meshes) mesh.material = material;
  const bytes = await exported(tuned);
  const smaller = optimised(tool, bytes);
  expect(await errorsIn(smaller)).toEqual([]);
  const [plain, loaded] = [await imported(bytes), withNames(await imported(smaller))];
  expect(listOf(loaded)).toEqual(listOf(tuned));
  expect(behaviorOn(loaded, "Banner").maxDistance).toEqual(painted());
  const [before, after] = [motionOf(plain), motionOf(loaded)];
  // Quantizing moves a vertex by 0.1 mm, and the fix dents the Body by 8 mm. A fluttering flag amplifies any difference.
  NAMES.forEach((name, i) =>
    expect([name, gapTo(before[i], after[i]) < (["Body", "Sleeve"].includes(name) ? 0.001 : 0.02)]).toEqual([
      name,
      true,
    ]),
  );
});

function flagOnHook() {
  const scene = makeScene({ rightHanded: true });
  const flag = meshOf("Flag", curtain(9, 1), scene);
  flag.setVerticesData(
    "uv",
    pointsOf(flag.getVerticesData("position")).flatMap(([x, y]) => [x + 0.5, -y]),
  );
  const cloth = new ClothBehavior({ pins: [4] });
  flag.addBehavior(cloth);
  const hook = new TransformNode("Hook", scene);
  hook.position.set(-0.5, 0, 0);
  cloth.pinTo([0], hook);
  meshOf("Ball", ball(0.2, [2, 0, 0], 6), scene);
  return scene;
}

test("a flat sheet that is simplified to its corners gets its vertices back, with their UVs, and a pruned hook its place", async () => {
  const bytes = optimised(
    "gltf-transform",
    await exported(flagOnHook(), { exportUnusedUVs: true }),
    "--prune-attributes",
    "false",
    "--simplify-lock-border",
    "false",
  );
  const viewer = await imported(bytes, { rightHanded: true, enabled: false });
  expect([viewer.getMeshByName("Flag").getTotalVertices() < 10, viewer.getNodeByName("Hook")]).toEqual([true, null]);
  const scene = await imported(bytes, { rightHanded: true });
  const flag = scene.getMeshByName("Flag");
  const uvs = flag.getVerticesData("uv");
  const rest = pointsOf(curtain(9, 1).positions);
  expect(greatest(rest.map(([x, y], i) => Math.hypot(uvs[2 * i] - x - 0.5, uvs[2 * i + 1] + y)))).toBeLessThan(1e-3);
  scene.getNodeByName("Hook").position.z += 0.05;
  render(scene, 10);
  const points = pointsOf(drawn(flag));
  expect(apart(points[0], [-0.5, 0, 0.05])).toBeLessThan(1e-3);
  expect(apart(points[4], [0, 0, 0])).toBeLessThan(1e-3);
});

test("a cloth that was joined to another mesh is cut out again", async () => {
  const scene = flagOnHook();
  scene.getMeshByName("Flag").removeVerticesData("uv");
  const unmarked = withJson(await exported(scene), ({ meshes }) => {
    for (const primitive of meshes.flatMap(({ primitives }) => primitives))
      primitive.attributes = { POSITION: primitive.attributes.POSITION, NORMAL: primitive.attributes.NORMAL };
  });
  const bytes = optimised("gltf-transform", unmarked);
  expect(jsonOf(bytes).meshes.flatMap(({ primitives }) => primitives).length).toBe(1);
  const loaded = await imported(bytes, { rightHanded: true });
  render(loaded, 30);
  const [flag, other] = [true, false].map((isCloth) =>
    loaded.meshes.find((mesh) => mesh.geometry && mesh.behaviors.length > 0 === isCloth),
  );
  expect(flag.getTotalIndices()).toBe(curtain(9, 1).indices.length);
  expect(apart(pointsOf(drawn(flag))[4], [0, 0, 0])).toBeLessThan(1e-3);
  expect([flag.getTotalVertices(), flag.behaviors[0].name]).toEqual([81, "Cloth"]);
  const still = pointsOf(drawn(other));
  expect(
    greatest(Array.from(other.getIndices(), (vertex) => Math.abs(apart(still[vertex], [2, 0, 0]) - 0.2))),
  ).toBeLessThan(1e-3);
});

test("loading names a mesh that is gone, and restores the rest", async () => {
  const tuned = await tune(buildStudio());
  const bytes = withJson(await exported(tuned), ({ nodes }) => delete nodes.find(({ name }) => name === "Banner").mesh);
  const errors = [];
  const loaded = await imported(bytes, { onError: (error) => errors.push([error.code, error.message]) });
  expect(errors).toEqual([["MESH_CHANGED", expect.stringContaining('"Banner" is gone')]]);
  expect(listOf(loaded)).toEqual(listOf(tuned).filter((one) => one !== "Cloth Banner"));
});

test("loading says which pins went when a cloth was simplified on purpose", async () => {
  const scene = makeScene({ rightHanded: true });
  const shape = ball(0.5);
  meshOf("Balloon", shape, scene).addBehavior(
    new ClothBehavior({ pins: [...pointsOf(shape.positions).keys()].slice(0, 200) }),
  );
  const errors = [];
  const loaded = await imported(optimised("gltfpack", await exported(scene), "-si", "0.7"), {
    onError: (error) => errors.push(error.message),
  });
  expect(errors).toEqual([expect.stringMatching(/has lost its pins at \d+ vertices/)]);
  expect(listOf(loaded).length).toBe(1);
});
