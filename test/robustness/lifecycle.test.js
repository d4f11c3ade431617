// Behaviors come and go in any order, and leave nothing behind.
import { jest } from "@jest/globals";
import {
  ClothBehavior,
  ColliderBehavior,
  DrapeError,
  fixClippingAsync,
  ReprojectBehavior,
  ShrinkwrapBehavior,
  SurfaceDeformBehavior,
} from "babylon-drape";
import { wasmBytesInUse } from "babylon-drape/kernel";
import { Surface } from "../../src/components/mesh/surface.js";
import { seededRandom } from "../support/geometry.js";
import { isLong } from "../support/long.js";
import { render } from "../support/scene.js";
import { add, stage, WITH_MORPHS } from "./jobs.js";
import { logged } from "../support/log.js";
import { expectFiniteBuffers, heldBy, meshState, nextTask, solidMeshes } from "./state.js";

const NAMES = ["Body", "Skirt", "Shirt", "Cape", "Sheet", "Bolster"];
const SEQUENCES = isLong ? 400 : 24;
/** Of each kind. The six kinds make over 1,000 even in a short run. */
const CYCLE_COUNT = isLong ? 1000 : 170;

/** Lets a refusal pass, and nothing else. */
async function tolerate(action) {
  try {
    await action();
  } catch (error) {
    if (!(error instanceof DrapeError)) throw error;
  }
}

/** An application that does anything at any time. Each action is `[weight, function]`. */
function actionsOn({ scene, part }, random, mayDispose) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const meshes = NAMES.map(part);
  const mesh = () => pick(meshes);
  const living = () => pick(meshes.filter((one) => !one.isDisposed()));
  const makers = [
    () =>
      new ClothBehavior({
        pins: pick(["auto", "top"]),
        colliders: pick(["auto", [mesh()], [scene.skeletons[0] ?? mesh()]]),
      }),
    () =>
      new ClothBehavior({
        proxy: pick([0.1, "auto"]),
        selfCollision: random() < 0.3,
        lod: true,
        lodSize: pick([0.15, 5]),
      }),
    () => new ColliderBehavior(),
    () => new ShrinkwrapBehavior({ target: mesh(), live: random() < 0.5, offset: 0.01 }),
    () => new SurfaceDeformBehavior({ target: mesh() }),
    () => new ReprojectBehavior({ source: mesh(), levels: pick([0, 1]) }),
  ];
  const [made, searches, loads] = [[], [], []];
  const attached = () =>
    pick(meshes.flatMap((one) => one.behaviors.map((behavior) => ({ node: one, behavior })))) ?? {};
  const actions = {
    add: [6, () => living()?.addBehavior(made[made.push(pick(makers)()) - 1], random() < 0.3)],
    readd: [
      2,
      () => {
        const behavior = pick(made.filter((one) => !meshes.some(({ behaviors }) => behaviors.includes(one))));
        if (behavior) living()?.addBehavior(behavior);
      },
    ],
    remove: [3, ({ node, behavior } = attached()) => node?.removeBehavior(behavior)],
    toggle: [3, ({ behavior } = attached()) => behavior && (behavior.enabled = !behavior.enabled)],
    retune: [
      2,
      ({ behavior } = attached()) => {
        const changes = {
          pins: "left",
          fabric: "silk",
          offset: 0.02,
          target: mesh(),
          live: true,
          levels: 1,
          lodSize: pick([0, 5]),
          shape: "mesh",
        };
        const name = pick(Object.keys(changes).filter((key) => key in (behavior?.parameters ?? {})));
        if (name) behavior[name] = changes[name];
      },
    ],
    fix: [
      1,
      () =>
        void searches.push(
          tolerate(() =>
            fixClippingAsync([meshes[0], pick(meshes.slice(1, 4))], { poses: 0, hideCovered: random() < 0.5 }),
          ),
        ),
    ],
    hide: [1, () => living()?.setEnabled(random() < 0.5)],
    startLoading: [1, () => scene.addPendingData(loads[loads.push({}) - 1])],
    endLoading: [2, () => loads.splice(0).forEach((load) => scene.removePendingData(load))],
    render: [6, () => render(scene, 2)],
    wait: [4, nextTask],
    disposeMesh: [Number(mayDispose), () => living()?.dispose()],
    disposeSkeleton: [0.3 * mayDispose, () => scene.skeletons[0]?.dispose()],
  };
  const total = Object.values(actions).reduce((sum, [weight]) => sum + weight, 0);
  return {
    next() {
      let left = total * random();
      const [name, [, act]] = Object.entries(actions).find(([, [weight]]) => (left -= weight) < 0);
      return { name, act };
    },
    async finish() {
      actions.endLoading[1]();
      await Promise.all(searches);
    },
    removeAll() {
      while (attached().node) actions.remove[1]();
    },
  };
}

test.each(Array.from({ length: SEQUENCES }, (_, seed) => seed))(
  "random sequence %i gives everything back",
  async (seed) => {
    const figure = await stage(WITH_MORPHS);
    const { scene } = figure;
    render(scene, 1);
    const [states, held] = [new Map(solidMeshes(scene).map((mesh) => [mesh, meshState(mesh)])), await heldBy(scene)];
    const [disposesMeshes, disposesScene] = [seed % 2 === 1, seed % 4 >= 2];
    const application = actionsOn(figure, seededRandom(seed), disposesMeshes);
    for (let step = 0; step < 60; step++) {
      const { name, act } = application.next();
      await tolerate(act);
      if (name === "render") expectFiniteBuffers(scene);
    }
    if (disposesScene) scene.dispose();
    await application.finish();
    if (!disposesScene) application.removeAll();
    await nextTask();
    expect(logged.filter((message) => !/Behavior|fixClipping/.test(message))).toEqual([]);
    expect(wasmBytesInUse()).toBe(held.wasm);
    if (disposesScene) return;
    render(scene, 1);
    for (const mesh of solidMeshes(scene)) expect(meshState(mesh)).toEqual(states.get(mesh));
    if (!disposesMeshes) expect(await heldBy(scene)).toEqual(held);
    else expect(scene.geometries.length).toBe(solidMeshes(scene).length);
  },
);

describe.each([
  ["a shrinkwrap", (target) => new ShrinkwrapBehavior({ target, clearFaces: true })],
  ["a surface deform", (target) => new SurfaceDeformBehavior({ target })],
  ["a reprojection", (source) => new ReprojectBehavior({ source, levels: 1 })],
])("%s", (_, make) => {
  afterEach(() => jest.restoreAllMocks());

  test.each(["Shirt", "Body"])(
    "ends with a DrapeError, and frees its memory, at whichever step the %s is disposed",
    async (name) => {
      let now = 0;
      jest.spyOn(performance, "now").mockImplementation(() => (now += 100)); // each step fills a slice
      for (let lastStep = 1, wasCut = true; wasCut; lastStep += Math.ceil(lastStep / 4)) {
        const { part } = await stage(WITH_MORPHS);
        const [shirt, victim, behavior] = [part("Shirt"), part(name), make(part("Body"))];
        let step = 0;
        behavior.onProgress = (done) => done < 1 && ++step === lastStep && victim.dispose();
        await tolerate(() => add(shirt, behavior));
        wasCut = victim.isDisposed();
        expect(wasCut || lastStep > 1).toBe(true);
        shirt.removeBehavior(behavior);
        await nextTask();
        expect(wasmBytesInUse()).toBe(0);
      }
    },
  );
});

test("copies of a mesh are read once, and a mesh whose buffers change is read again", async () => {
  const { part } = await stage();
  const read = (mesh) => new Surface([mesh], "test", 1e6);
  const [body, copy] = [part("Body"), part("Body").clone("copy")];
  copy.position.x = 5;
  const first = read(body);
  expect(read(copy).welded.triangles).toBe(first.welded.triangles);
  expect(read(copy).influences).toBe(first.influences);
  body.setVerticesData(
    "position",
    body.getVerticesData("position").map((value) => 2 * value),
  );
  expect(read(body).bounds.diagonal).toBeCloseTo(2 * first.bounds.diagonal, 5);
  body.setIndices(body.getIndices().slice(0, 30));
  expect(read(body).welded.triangles).toHaveLength(30);
});

describe("many cycles of adding and removing leave wasm memory, observers and the mesh's bits as they were", () => {
  const CYCLES = {
    "cloth and a collider": () => [
      ["Sheet", new ClothBehavior({ pins: "top" })],
      ["Bolster", new ColliderBehavior()],
    ],
    "a garment": () => [["Cape", new ClothBehavior()]],
    "a live shrinkwrap": (part) => [["Sheet", new ShrinkwrapBehavior({ target: part("Bolster"), live: true })]],
    "a surface deform": (part) => [["Cape", new SurfaceDeformBehavior({ target: part("Sheet") })]],
    "a reprojection": (part) => [["Cape", new ReprojectBehavior({ source: part("Cape").clone("scan"), levels: 1 })]],
    "a clipping fix": async (part) => {
      await fixClippingAsync([part("Body"), part("Shirt")], { poses: 0, hideCovered: true });
      const [fix] = part("Body").behaviors;
      part("Body").removeBehavior(fix);
      return [["Body", fix]];
    },
  };

  test.each(Object.entries(CYCLES))("%s", async (_, make) => {
    const { scene, part } = await stage(WITH_MORPHS);
    const pairs = (await make(part)).map(([name, behavior]) => [part(name), behavior]);
    render(scene, 1);
    const before = [solidMeshes(scene).map(meshState), await heldBy(scene)];
    for (let cycle = 0; cycle < CYCLE_COUNT; cycle++) {
      for (const [mesh, behavior] of pairs) await add(mesh, behavior);
      if (cycle % 10 === 0) render(scene, 2);
      if (cycle === 0) expect([solidMeshes(scene).map(meshState), await heldBy(scene)]).not.toEqual(before);
      for (const [mesh, behavior] of pairs) mesh.removeBehavior(behavior);
    }
    expect([solidMeshes(scene).map(meshState), await heldBy(scene)]).toEqual(before);
  });
});
