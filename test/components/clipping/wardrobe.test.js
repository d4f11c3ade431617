import { StandardMaterial } from "@babylonjs/core/Materials/standardMaterial.js";
import "@babylonjs/core/Meshes/instancedMesh.js";
import { ClippingFixBehavior, ClothBehavior, fixClippingAsync } from "babylon-drape";
import { wasmBytesInUse } from "../../../src/kernel/core.js";
import { expectRejection } from "../../support/errors.js";
import { pointsOf } from "../../support/geometry.js";
import {
  addMesh,
  addSlider,
  ARM,
  CLEARANCE,
  crossings,
  largestMove,
  limbAndSleeve,
  localPointsOf,
  moves,
  sceneForTubes,
  tube,
  waisted,
  waistOf,
} from "./support.js";

/** Each garment is tighter at the waist than the one under it. */
function outfit() {
  const scene = sceneForTubes(),
    body = addMesh(scene, "Body", tube(ARM, 0.4, -0.4, 41, 33));
  const garments = ["Vest", "Shirt", "Coat"].map((name, i) =>
    addMesh(
      scene,
      name,
      tube(waisted(0.11 + 0.01 * i, 0.097 - 0.003 * i), 0.2 + 0.02 * i, -0.2 - 0.02 * i, 21, 29 - 2 * i),
    ),
  );
  return { scene, body, garments, layers: [body, ...garments] };
}

test.each(["inner", "outer"])(
  "no two layers cross in any subset of the garments, when the %s one moves",
  async (move) => {
    const { scene, body, garments, layers } = outfit();
    await fixClippingAsync(layers, { move });
    for (let subset = 0; subset < 8; subset++) {
      garments.forEach((garment, i) => (garment.isVisible = Boolean(subset & (1 << i))));
      scene.render();
      const worn = layers.filter(({ isVisible }) => isVisible);
      worn.forEach((inner, i) =>
        worn
          .slice(i + 1)
          .forEach((outer) => expect([subset, inner.name, crossings(inner, outer)]).toEqual([subset, inner.name, 0])),
      );
      // The outermost is untouched, and each layer under it takes one clearance, and up to 1.5 mm for its flat faces.
      if (move === "inner") {
        expect(waistOf(body)).toBeGreaterThan(waistOf(worn.at(-1)) - (worn.length - 1) * (CLEARANCE + 0.0015) - 1e-6);
      }
      expect(largestMove(move === "inner" ? worn.at(-1) : body)).toBe(0);
    }
  },
);

test.each([
  ["hidden", (mesh) => (mesh.isVisible = false)],
  ["faded out", (mesh) => (mesh.visibility = 0)],
  ["disabled", (mesh) => mesh.setEnabled(false)],
  ["disposed", (mesh) => mesh.dispose()],
])("the body is exactly itself once the garment is %s", async (_, takeOff) => {
  const { scene, body, sleeve } = limbAndSleeve(),
    before = localPointsOf(body);
  await fixClippingAsync([body, sleeve]);
  expect(localPointsOf(body)).not.toEqual(before);
  takeOff(sleeve);
  scene.render();
  expect(localPointsOf(body)).toEqual(before);
});

test("garments listed as one layer come off one by one", async () => {
  const scene = sceneForTubes(),
    body = addMesh(scene, "Body", tube(ARM, 0.4, -0.4));
  const [glove, boot] = [tube(0.098, 0.3, 0.1, 11), tube(0.098, -0.1, -0.3, 11)].map((shape, i) =>
    addMesh(scene, `Part ${i}`, shape),
  );
  await fixClippingAsync([body, [glove, boot]]);
  glove.setEnabled(false);
  expect([largestMove(body, ([, y]) => y > 0), crossings(body, boot)]).toEqual([0, 0]);
});

test("the fix joins the mesh's own morph targets, and leaves no trace when removed", async () => {
  const { scene, body, sleeve } = limbAndSleeve();
  const own = addSlider(body, "long", ([x, y, z]) => [x, y > 0.3 ? y + 0.1 : y, z]),
    manager = body.morphTargetManager;
  manager.numMaxInfluencers = 1;
  const state = () => [body.getVerticesData("position"), own.getPositions()].map((data) => [...data]),
    before = state();
  await fixClippingAsync([body, sleeve]);
  expect([manager.numTargets, manager.numMaxInfluencers, manager.supportsNormals]).toEqual([2, 2, true]);
  expect(state()).toEqual(before);

  const behavior = body.getBehaviorByName("ClippingFix"),
    fixed = localPointsOf(body);
  behavior.enabled = false;
  expect(largestMove(body)).toBe(0);
  behavior.enabled = true;
  expect(localPointsOf(body)).toEqual(fixed);
  body.removeBehavior(behavior);
  expect(body.morphTargetManager).toBe(manager);
  expect([manager.numTargets, manager.numMaxInfluencers, wasmBytesInUse()]).toEqual([1, 1, 0]);
  scene.render();
  scene.dispose();
});

test("a clone that shares the morph targets is not dented", async () => {
  const { scene, body, sleeve } = limbAndSleeve();
  addSlider(body, "long", ([x, y, z]) => [x, 1.1 * y, z]);
  const clone = body.clone("Clone");
  await fixClippingAsync([body, sleeve]);
  expect([largestMove(clone), crossings(body, sleeve)]).toEqual([0, 0]);
  body.removeBehavior(body.behaviors[0]);
  expect(body.morphTargetManager).toBe(clone.morphTargetManager);
  scene.dispose();
});

test("adding a garment reuses what is known, and ends where one search of all of them does", async () => {
  const [stepwise, atOnce] = [outfit(), outfit()];
  const first = await fixClippingAsync(stepwise.layers.slice(0, 3));
  const target = stepwise.body.morphTargetManager.getTarget(0);
  const second = await fixClippingAsync(stepwise.layers),
    whole = await fixClippingAsync(atOnce.layers);
  expect(second.computed + second.reused).toBe(whole.computed);
  // Only the three measurements of what is left are out of date.
  expect(second.reused).toBe(first.computed - 3);
  expect(stepwise.body.morphTargetManager.getTarget(0)).toBe(target);
  const [these, those] = [stepwise, atOnce].map(({ layers }) => layers.flatMap(moves));
  expect(Math.max(...these.map((move, i) => Math.abs(move - those[i])))).toBeLessThan(1e-6);
  expect((await fixClippingAsync(stepwise.layers)).computed).toBe(0);
});

test("a search of other garments keeps the fix for those it was not given", async () => {
  const {
    body,
    garments: [vest, shirt],
  } = outfit();
  await fixClippingAsync([body, vest]);
  await fixClippingAsync([body, shirt]);
  shirt.setEnabled(false);
  expect(crossings(body, vest)).toBe(0);
});

test("excluded vertices stay, through a rerun too, until they are let go", async () => {
  const { body, sleeve } = limbAndSleeve();
  const front = pointsOf(body.getVerticesData("position")).flatMap(([, , z], vertex) => (z > 0.05 ? [vertex] : []));
  await fixClippingAsync([body, sleeve], { exclude: [{ mesh: body, vertices: front }] });
  const { regions } = await fixClippingAsync([body, sleeve], { clearance: 0.004 });
  expect(largestMove(body, ([, , z]) => z > 0.05)).toBe(0);
  expect(largestMove(body)).toBeGreaterThan(0.005);

  body.behaviors[0].excluded = [];
  await fixClippingAsync([body, sleeve]);
  body.behaviors[0].excluded = [40 * 49];
  expect(moves(body)[40 * 49 + 48]).toBe(0); // its twin across the seam
  body.behaviors[0].excluded = [];
  await fixClippingAsync([body, sleeve]);
  expect(crossings(body, sleeve)).toBe(0);
  await fixClippingAsync([body, sleeve], { exclude: regions });
  expect(Math.max(...moves(body).filter((_, vertex) => regions[0].vertices.includes(vertex)))).toBe(0);
});

test("a Behavior attached beforehand, even disabled, is the one that gets the fix", async () => {
  const { body, sleeve } = limbAndSleeve(),
    behavior = new ClippingFixBehavior({ enabled: false });
  body.addBehavior(behavior);
  await fixClippingAsync([body, sleeve]);
  expect([body.behaviors.length, body.morphTargetManager]).toEqual([1, null]);
  behavior.enabled = true;
  expect(crossings(body, sleeve)).toBe(0);
});

test.each(["before", "after"])(
  "a garment that becomes cloth %s the search is fixed, and comes back whole",
  async (when) => {
    const {
        scene,
        garments: [vest, , coat],
      } = outfit(),
      authored = localPointsOf(vest);
    const cloth = new ClothBehavior({ pins: () => true, colliders: [] });
    if (when === "before") vest.addBehavior(cloth);
    await fixClippingAsync([vest, coat]);
    if (when === "after") vest.addBehavior(cloth);
    const settle = () => [0, 1, 2].forEach(() => scene.render());
    settle();
    expect(crossings(vest, coat)).toBe(0);
    coat.setEnabled(false);
    settle();
    expect(waistOf(vest)).toBeCloseTo(0.097, 4);
    vest.removeBehavior(cloth);
    expect(localPointsOf(vest)).toEqual(authored);
    coat.setEnabled(true);
    expect(crossings(vest, coat)).toBe(0);
  },
);

describe("hideCovered", () => {
  /** Gives a function that lists the heights of the faces that the GPU has been told not to draw. */
  function watchHidden(mesh) {
    let uploaded = mesh.getIndices();
    mesh.getEngine().updateDynamicIndexBuffer = (_, indices) => (uploaded = indices);
    const points = pointsOf(mesh.getVerticesData("position"));
    return () =>
      [...uploaded].filter((index, i) => i % 3 === 0 && index === uploaded[i + 1]).map((index) => points[index][1]);
  }

  test("hides what is deep in a sleeve, not what a cuff shows, and gives it back", async () => {
    const scene = sceneForTubes(),
      body = addMesh(scene, "Body", tube(ARM, 0.4, -0.4, 81));
    // The lower cuff flares, and can be looked into as far up as y = -0.1.
    const sleeve = addMesh(
      scene,
      "Sleeve",
      tube((y) => 0.104 + 0.5 * Math.max(0, -0.1 - y), 0.3, -0.25, 56),
    );
    const hidden = watchHidden(body),
      indices = [...body.getIndices()];
    await fixClippingAsync([body, sleeve], { hideCovered: true });
    expect(hidden().length).toBeGreaterThan(0);
    expect(Math.min(...hidden())).toBeGreaterThan(-0.1);
    expect(Math.max(...hidden())).toBeLessThan(0.28);
    expect([...body.getIndices()]).toEqual(indices);

    sleeve.setEnabled(false);
    expect(hidden()).toEqual([]);
    sleeve.setEnabled(true);
    expect(hidden().length).toBeGreaterThan(0);
    body.removeBehavior(body.behaviors[0]);
    expect(hidden()).toEqual([]);
  });

  test.each([
    ["see-through", (sleeve) => (sleeve.material = Object.assign(new StandardMaterial("Sheer"), { alpha: 0.5 }))],
    ["cloth", (sleeve) => sleeve.addBehavior(new ClothBehavior({ pins: "top" }))],
  ])("a garment that turns %s hides nothing", async (_, change) => {
    const { scene, body, sleeve } = limbAndSleeve(),
      hidden = watchHidden(body);
    await fixClippingAsync([body, sleeve], { hideCovered: true });
    expect(hidden().length).toBeGreaterThan(0);
    change(sleeve);
    scene.render();
    expect(hidden()).toEqual([]);
    scene.dispose();
  });
});

describe("a search that does not finish", () => {
  test("reports progress that never falls, and ends at 1 if it does", async () => {
    const shares = [];
    await fixClippingAsync(outfit().layers, { onProgress: (done) => shares.push(done) });
    expect(shares).toEqual(shares.toSorted((a, b) => a - b));
    expect(shares.at(-1)).toBe(1);
  });

  test.each([0, 0.3, 1])("leaves the earlier fix as it was when aborted at %f", async (at) => {
    const { body, layers } = outfit(),
      controller = new AbortController();
    await fixClippingAsync(layers.slice(0, 2));
    const before = layers.map(localPointsOf),
      bytes = wasmBytesInUse();
    await expectRejection(
      fixClippingAsync(layers, { signal: controller.signal, onProgress: (done) => done >= at && controller.abort() }),
      "ABORTED",
    );
    expect(layers.map(localPointsOf)).toEqual(before);
    expect([body.morphTargetManager.numTargets, layers[1].behaviors, wasmBytesInUse()]).toEqual([1, [], bytes]);
  });

  test.each([
    ["DISPOSED", (mesh) => mesh.dispose()],
    ["MESH_CHANGED", (mesh) => mesh.setVerticesData("position", tube(0.2, 0.2, -0.2, 31, 37).positions)],
  ])("is refused with %s if a mesh goes or changes under it", async (code, spoil) => {
    const { body, sleeve } = limbAndSleeve();
    await expectRejection(
      fixClippingAsync([body, sleeve], { onProgress: (done) => done === 1 && spoil(sleeve) }),
      code,
      '"Sleeve"',
    );
    expect([body.morphTargetManager, body.behaviors]).toEqual([null, []]);
  });

  test("names what is wrong with its input", async () => {
    const { body, sleeve } = limbAndSleeve(),
      layers = [body, sleeve];
    await expectRejection(fixClippingAsync([body]), "INVALID_ARGUMENT", "2 or more");
    await expectRejection(fixClippingAsync([body, null]), "INVALID_ARGUMENT", "layer 1");
    await expectRejection(fixClippingAsync([body, []]), "INVALID_ARGUMENT", "empty");
    await expectRejection(fixClippingAsync([body, body]), "INVALID_ARGUMENT", '"Body"', "twice");
    await expectRejection(fixClippingAsync([body, limbAndSleeve().sleeve]), "INVALID_ARGUMENT", "another scene");
    await expectRejection(fixClippingAsync([body.createInstance("Copy"), sleeve]), "INVALID_MESH", '"Copy"', "clone");
    await expectRejection(fixClippingAsync(layers, { clearance: -1 }), "INVALID_OPTION", "clearance");
    await expectRejection(fixClippingAsync(layers, { clearance: 3 }), "INVALID_OPTION", "maxDepth");
    await expectRejection(fixClippingAsync(layers, { animationGroups: ["Walk"] }), "INVALID_OPTION", "AnimationGroups");
    await expectRejection(
      fixClippingAsync(layers, { exclude: [{ mesh: body, vertices: [1e6] }] }),
      "INDEX_OUT_OF_RANGE",
      '"Body"',
    );
    sleeve.setVerticesData(
      "position",
      sleeve.getVerticesData("position").map(() => NaN),
    );
    await expectRejection(fixClippingAsync(layers), "NON_FINITE", '"Sleeve"');
    expect([body.morphTargetManager, body.behaviors]).toEqual([null, []]);
  });
});
