// What keeps many cloths cheap: pausing off screen, detail by size, the budget, and workers.
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { MeshBuilder } from "@babylonjs/core/Meshes/meshBuilder.js";
import { jest } from "@jest/globals";
import { ClothBehavior, ColliderBehavior, configureDrape, configureWorkers } from "babylon-drape";
import { createFigure } from "../../examples/figure/figure.js";
import { apart, average, centreOf, greatest, pointOf, pointsOf, shifts, smallest } from "../support/geometry.js";
import { useNodeWorkers } from "../support/nodeWorker.js";
import { drawn, makeScene, meshOf, render, twinOf } from "../support/scene.js";
import { firstIndices, square } from "../support/shapes.js";

function sheetIn(scene, options, data = square(9, 1)) {
  const [mesh, cloth] = [meshOf("sheet", data, scene), new ClothBehavior(options)];
  mesh.addBehavior(cloth);
  return { mesh, cloth };
}

function runnerIn(scene, options, motion = "run") {
  const figure = createFigure(scene);
  const [skinned, cloth, rest] = [twinOf(figure.dress), new ClothBehavior(options), drawn(figure.dress)];
  figure.dress.addBehavior(cloth);
  figure.performer.play(motion);
  const strays = (where = () => true) =>
    shifts(drawn(figure.dress), drawn(skinned)).filter((_, i) => where(pointOf(rest, i)));
  return { ...figure, cloth, strays };
}

afterEach(() => jest.restoreAllMocks());

describe("off screen", () => {
  const fall = (options, prepare = () => {}) => {
    const scene = makeScene();
    const { mesh } = sheetIn(scene, { damping: 0, airDrag: 0, lod: true, ...options });
    prepare(mesh, scene);
    const dropAfter = (frames, towards) => {
      scene.activeCamera.setTarget(new Vector3(0, 0, towards));
      render(scene, frames);
      return -centreOf(drawn(mesh))[1];
    };
    return [dropAfter(11, 0), dropAfter(10, -100), dropAfter(11, 0)];
  };
  const after = (frames) => (9.81 * (0.016 * frames) ** 2) / 2;

  test("cloth pauses, and goes on at the speed it had", () => {
    fall({}).forEach((drop, i) => expect(drop).toBeCloseTo(after([10, 10, 20][i]), 2));
  });

  test.each([
    ["by default, where there is no canvas", { lod: "auto" }, undefined],
    ["if its mesh is always active", {}, (mesh) => (mesh.alwaysSelectAsActiveMesh = true)],
    [
      "if a body with mass may lean on it",
      {},
      (_, scene) =>
        MeshBuilder.CreateSphere("ball", {}, scene)
          .translate(Vector3.Right(), 3)
          .addBehavior(new ColliderBehavior({ mass: 1 })),
    ],
  ])("it does not %s", (_, options, prepare) => {
    expect(fall(options, prepare)[1]).toBeCloseTo(after(20), 2);
  });

  test("a garment whose wearer walks into view is there with her", () => {
    const scene = makeScene();
    const { root, dress, cloth, strays } = runnerIn(scene, { lod: true }, "walk");
    dress.alwaysSelectAsActiveMesh = false;
    let x = 30;
    scene.onAfterAnimationsObservable.add(() => (root.position.x = x));
    render(scene, 10);
    expect(cloth.stats.asleep).toBe(true);
    render(scene, 60, () => (x -= 0.48));
    expect(cloth.stats.asleep).toBe(false);
    expect(greatest(strays(([, y]) => y > 1.08))).toBeLessThan(1e-4);
  });
});

test("with distance a garment fades to the GPU's skinning, and back, without a jump", () => {
  const scene = makeScene();
  const { dress, cloth, strays } = runnerIn(scene, { lod: true });
  render(scene, 40);
  const levels = [];
  const swingsFrom = (z) => {
    scene.activeCamera.position.z = z;
    return Array.from({ length: 70 }, () => (scene.render(), levels.push(cloth.stats.quality), greatest(strays())));
  };
  const leaving = swingsFrom(-200);
  expect([leaving[0] > 0.05, leaving.at(-1), dress.numBoneInfluencers]).toEqual([true, 0, 4]);
  expect(leaving.findLast((swing) => swing > 0)).toBeLessThan(0.03);
  const coming = swingsFrom(-5);
  expect(coming.find((swing) => swing > 0)).toBeLessThan(0.03);
  expect(coming.at(-1)).toBeGreaterThan(0.05);
  expect(greatest(levels.slice(1).map((level, i) => Math.abs(level - levels[i])))).toBeLessThan(0.05);
});

test("a copy of a figure, turned and moved, shares its measurements and moves as the original does", () => {
  const scene = makeScene();
  const { root, dress } = createFigure(scene);
  const copy = root.clone("copy");
  copy.position.x = 3;
  copy.rotation.y = 1;
  const dresses = [dress, copy.getChildMeshes().find(({ source }) => source === dress)];
  const cloths = dresses.map((mesh) => mesh.addBehavior(new ClothBehavior({ proxy: "auto" })).behaviors[0]);
  render(scene, 30);
  expect(cloths[1].work.cloth.garment.outfit.avatar.anatomy).toBe(cloths[0].work.cloth.garment.outfit.avatar.anatomy);
  expect(average(shifts(...cloths.map((cloth) => cloth.bake().positions)))).toBeLessThan(0.002);
});

test("a budget is met by taking from the farthest, and what is no longer needed is given back", () => {
  const scene = makeScene();
  const cloths = [0, 10, 20, 30].map((z) => {
    const { mesh, cloth } = sheetIn(scene, { pins: firstIndices(3), wind: [3, 0, 0] }, square(3, 1));
    mesh.position.z = z;
    return cloth;
  });
  // A clock by which a cloth costs 1 ms at the least, and 3 at full quality.
  const levels = () => cloths.map((cloth) => cloth.work.cloth.detail.level);
  const cost = () =>
    levels().reduce((sum, level) => sum + (level > 0 ? 1 + 2 * Math.max(0, (level - 0.3) / 0.7) : 0), 0);
  let [now, frame] = [0, -1];
  jest.spyOn(performance, "now").mockImplementation(() => {
    if (frame !== cloths[0].work.cloth.updatedAt) [now, frame] = [now + cost(), cloths[0].work.cloth.updatedAt];
    return now;
  });
  const settledAt = (budget) => {
    configureDrape(scene, { budget });
    render(scene, 500);
    return average(Array.from({ length: 100 }, () => (scene.render(), cost())));
  };
  expect(Math.abs(settledAt(8) - 7.2)).toBeLessThanOrEqual(0.8);
  expect(smallest(levels())).toBeGreaterThan(0.3);
  expect(settledAt(2.4)).toBeLessThanOrEqual(2.4);
  expect(levels().map((level) => level > 0)).toEqual([true, true, false, false]);
  expect(settledAt(20)).toBe(12);
});

describe.each([
  ["shared memory", true],
  ["transfers", false],
])("on a worker, with %s", (_, isolated) => {
  const workers = useNodeWorkers({ size: 1 });
  beforeEach(() => (globalThis.crossOriginIsolated = isolated));
  afterEach(() => delete globalThis.crossOriginIsolated);
  const pause = () => new Promise((resolve) => setTimeout(resolve, 1));

  /** Renders, and waits for each frame's answer as a page with time to spare would. */
  async function play(scene, cloth, frames, each = () => {}) {
    for (let frame = 1; frame <= frames; frame++) {
      scene.render();
      each(frame);
      const { backend: remote, isOnWorker } = cloth.work.cloth.simulation;
      while (isOnWorker && remote.isAway && (!isolated || Atomics.load(remote.frame.words, 0))) await pause();
    }
  }

  async function handOver(scene, cloth) {
    while (!cloth.stats.onWorker) await (scene.render(), pause());
  }

  test("pins meet their bones in every drawn frame, and the skirt swings as it does in the page", async () => {
    const swings = [];
    for (const worker of [false, true]) {
      const scene = makeScene();
      const { cloth, strays, root } = runnerIn(scene, { worker });
      if (worker) await handOver(scene, cloth);
      await play(scene, cloth, 40);
      const hem = [];
      await play(scene, cloth, 90, (frame) => {
        expect(greatest(strays(([, y]) => y > 1.08))).toBeLessThan(1e-4);
        hem.push(average(strays(([, y]) => y < 0.65)));
        if (frame === 45) root.position.x += 50;
      });
      swings.push(average(hem));
    }
    expect(swings[0]).toBeGreaterThan(0.03);
    expect(Math.abs(swings[1] / swings[0] - 1)).toBeLessThan(0.25);
  });

  test("it follows colliders and options, and carries on in the page from where it was if the worker dies", async () => {
    const scene = makeScene();
    const { mesh, cloth } = sheetIn(scene, { worker: true, gravity: [0, 0, 0], friction: 1 }, square(17, 0.8, 0.3));
    await handOver(scene, cloth);
    MeshBuilder.CreateSphere("ball", { diameter: 0.5 }, scene).addBehavior(new ColliderBehavior());
    Object.assign(cloth, { gravity: [0, -9.81, 0], thickness: 0.02 });
    await play(scene, cloth, 150);
    const draped = drawn(mesh);
    expect(cloth.stats.onWorker).toBe(true);
    expect(smallest(pointsOf(draped).map((p) => apart(p, [0, 0, 0])))).toBeCloseTo(0.27, 2);
    workers[0].crash();
    render(scene, 2);
    expect(cloth.stats.onWorker).toBe(false);
    expect(greatest(shifts(draped, drawn(mesh)))).toBeLessThan(0.02);
    cloth.colliders = [];
    render(scene, 60);
    expect(centreOf(drawn(mesh))[1]).toBeLessThan(-0.5);
  });
});

test("where no worker starts, cloth runs in the page", async () => {
  configureWorkers({
    createWorker: () => {
      throw new Error("refused");
    },
  });
  const scene = makeScene();
  const { mesh } = sheetIn(scene, { worker: true, damping: 0, airDrag: 0 });
  for (let frame = 0; frame <= 25; frame++) await (scene.render(), new Promise((resolve) => setTimeout(resolve, 5)));
  configureWorkers();
  expect(centreOf(drawn(mesh))[1]).toBeCloseTo((-9.81 * 0.4 ** 2) / 2, 2);
});
