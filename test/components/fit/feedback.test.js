// What a fit tells of itself, and doing its work on a worker.
import { CreateBox } from "@babylonjs/core/Meshes/Builders/boxBuilder.js";
import { CreateGround } from "@babylonjs/core/Meshes/Builders/groundBuilder.js";
import {
  configureDrape,
  configureWorkers,
  ReprojectBehavior,
  ShrinkwrapBehavior,
  SurfaceDeformBehavior,
  transferSkinWeightsAsync,
} from "babylon-drape";
import { nextTask } from "../../robustness/state.js";
import { expectRejection } from "../../support/errors.js";
import { pointsOf } from "../../support/geometry.js";
import { logged } from "../../support/log.js";
import { useNodeWorkers } from "../../support/nodeWorker.js";
import { drawn, makeScene } from "../../support/scene.js";
import { added, elbow, skin, sphere, stateOf, tube } from "./support.js";

const ground = (scene, width, subdivisions = 8) =>
  CreateGround(`ground ${width}`, { width, height: 2, subdivisions }, scene);
const flagsWhere = (mesh, isSet) => pointsOf(drawn(mesh)).map((p) => Number(isSet(p)));
test.each([false, true])(
  "a wrap (live: %s) misses where it overhangs its target, and skips what has no weight",
  async (live) => {
    const scene = makeScene();
    const [sheet, target] = [ground(scene, 2), ground(scene, 1.1)];
    target.position.y = -1;
    const [overhanging, weights] = [
      flagsWhere(sheet, ([x, , z]) => Math.abs(x) > 0.55 && z > 0),
      flagsWhere(sheet, ([, , z]) => z > 0),
    ];
    const wrap = new ShrinkwrapBehavior({ target, method: "project", direction: [0, -1, 0], weights, live });
    expect([wrap.hits, wrap.misses, wrap.progress]).toEqual([undefined, undefined, undefined]);
    await added(sheet, wrap);
    expect([[...wrap.misses], wrap.hits]).toEqual([overhanging, 5 * 4]);
    expect(wrap.misses).toBe(wrap.misses);
    target.position.x = 10;
    if (live) scene.render();
    else wrap.rebind();
    expect(wrap.progress === undefined).toBe(live);
    await wrap.whenReadyAsync();
    expect([[...wrap.misses], wrap.hits, wrap.progress]).toEqual([weights, 0, undefined]);
  },
);

test.each([
  ["most", 1.6, 17 * 17],
  ["too little", 0.6, 9 * 9],
])("a reprojection that covers %s of its cage names the drawn vertices that missed", async (_, width, count) => {
  const scene = makeScene();
  const [cage, source] = [ground(scene, 2), ground(scene, width)];
  source.position.y = 0.01;
  const { misses } = await added(cage, new ReprojectBehavior({ source, levels: 1, maxDistance: 0.05 }));
  expect([misses.length, logged.splice(0).length]).toEqual([count, width < 1 ? 1 : 0]);
  expect([...misses]).toEqual(flagsWhere(cage, ([x]) => Math.abs(x) > width / 2));
});

test("weights that are set again and again show along the way, and the last ones win", async () => {
  const scene = makeScene();
  const [mesh, target] = [sphere(scene, 2, 64), sphere(scene, 1, 64)];
  const weights = new Float32Array(mesh.getTotalVertices());
  const wrap = await added(mesh, new ShrinkwrapBehavior({ target, weights, smoothing: 5 }));
  const radius = () => Math.hypot(...mesh.getVerticesData("position").slice(0, 3));
  for (let stroke = 0; radius() > 1.99; stroke++) {
    expect(stroke).toBeLessThan(1000);
    wrap.weights = weights.fill(0.25);
    await nextTask();
  }
  wrap.weights = weights.fill(0.3);
  wrap.weights = weights.fill(0.5);
  await wrap.whenReadyAsync();
  expect(radius()).toBeCloseTo(1.5, 2);
});

describe.each([
  [
    "ShrinkwrapBehavior",
    (target, options) => new ShrinkwrapBehavior({ target, offset: 0.01, smoothing: 2, ...options }),
  ],
  ["SurfaceDeformBehavior", (target, options) => new SurfaceDeformBehavior({ target, ...options })],
  ["ReprojectBehavior", (source, options) => new ReprojectBehavior({ source, levels: 3, maxDistance: 1, ...options })],
])("%s with worker: true", (_, make) => {
  const workers = useNodeWorkers();

  async function fitted(options, meanwhile) {
    const scene = makeScene();
    const [mesh, target] = [CreateBox("box", { size: 2 }, scene), sphere(scene, 1, 12)];
    const behavior = make(target, options);
    mesh.addBehavior(behavior, true);
    await meanwhile?.(behavior, mesh);
    await behavior.whenReadyAsync();
    target.scaling.y = 2;
    scene.render();
    return JSON.stringify([stateOf(mesh).buffers, behavior.report, behavior.hits, behavior.misses]);
  }

  async function untilPosted() {
    while (!workers[0]?.sent.start) await nextTask();
  }

  test("gives the same bits as the page, with progress that rises to 1", async () => {
    const progress = [];
    expect(await fitted({ worker: true, onProgress: (done) => progress.push(done) })).toBe(await fitted());
    expect([workers.map(({ sent }) => sent.job), progress.at(-1), progress]).toEqual([
      [1],
      1,
      progress.toSorted((a, b) => a - b),
    ]);
  });

  test("carries on in the page if its worker dies, or none can start", async () => {
    const expected = await fitted();
    expect(await fitted({ worker: true }, () => untilPosted().then(() => workers[0].crash()))).toBe(expected);
    configureWorkers();
    expect(await fitted({ worker: true })).toBe(expected);
    expect(logged.splice(0)).toEqual([expect.stringContaining("crashed"), expect.stringContaining("no Worker")]);
  });

  test("can be aborted, or removed, while it waits", async () => {
    const controller = new AbortController();
    await expectRejection(
      fitted({ worker: true, signal: controller.signal }, () => controller.abort()),
      "ABORTED",
    );
    await expectRejection(
      fitted({ worker: true }, (behavior, mesh) => {
        const ready = behavior.whenReadyAsync();
        mesh.removeBehavior(behavior);
        return ready;
      }),
      "ABORTED",
    );
  });
});

test("in a scene of centimetres, an offset is still in metres", async () => {
  const scene = makeScene();
  configureDrape(scene, { unitsPerMetre: 100 });
  const [sheet, target] = [ground(scene, 2), ground(scene, 4)];
  sheet.position.y = 30;
  await added(sheet, new ShrinkwrapBehavior({ target, offset: 0.05, live: true }));
  target.position.y = 10;
  scene.render();
  for (const [, y] of pointsOf(drawn(sheet))) expect(y).toBeCloseTo(15, 3);
});

describe("transferSkinWeightsAsync with worker: true", () => {
  const workers = useNodeWorkers();

  test("gives the same rig as the page", async () => {
    const rigs = [];
    for (const worker of [true, false]) {
      const scene = makeScene();
      const [arm, sleeve] = [skin(tube(scene, 0.1, 2), elbow(scene).skeleton), tube(scene, 0.12, 1.5)];
      await transferSkinWeightsAsync(arm, sleeve, { worker });
      rigs.push(stateOf(sleeve).buffers);
    }
    expect([rigs[0], workers[0].sent.job]).toEqual([rigs[1], 1]);
  });
});
