import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { configureDrape, configureWorkers, findClippingAsync, fixClippingAsync, guessLayerOrder } from "babylon-drape";
import { wasmBytesInUse } from "../../../src/kernel/core.js";
import { expectRejection } from "../../support/errors.js";
import { useNodeWorkers } from "../../support/nodeWorker.js";
import { addMesh, elbow, limbAndSleeve, localPointsOf, moves, tube } from "./support.js";

const factsOf = ({ regions, remaining }) =>
  [regions, remaining].map((list) =>
    list.map(({ vertices, depth, area, worstPose }) => [vertices, depth, area, worstPose.description]),
  );

async function fixElbow(options) {
  const { body, sleeve, clip } = elbow(),
    shares = [];
  const all = { animationGroups: [clip], poses: 6, onProgress: (done) => shares.push(done), ...options };
  const report = await fixClippingAsync([body, sleeve], all);
  expect([shares.toSorted((a, b) => a - b), shares.at(-1)]).toEqual([shares, 1]);
  return { body, sleeve, all, result: [factsOf(report), localPointsOf(body), localPointsOf(sleeve)] };
}

describe("worker: true", () => {
  const workers = useNodeWorkers({ size: 1 });

  test("gives the page's result to the bit, and hands its steps on to the next search", async () => {
    const [here, there] = [await fixElbow(), await fixElbow({ worker: true })];
    expect(workers[0].sent.job).toBe(1);
    expect(there.result).toEqual(here.result);
    expect((await fixClippingAsync([there.body, there.sleeve], there.all)).computed).toBe(0);
    const { body, sleeve } = limbAndSleeve();
    expect(factsOf(await findClippingAsync([body, sleeve], { worker: true }))).toEqual(
      factsOf(await findClippingAsync([body, sleeve])),
    );
  });

  test("carries on in the page if no worker starts", async () => {
    configureWorkers({
      createWorker() {
        throw new Error("forbidden by the test");
      },
    });
    expect((await fixElbow({ worker: true })).result).toEqual((await fixElbow()).result);
  });

  test("can be aborted, with nothing changed", async () => {
    const { body, sleeve } = elbow(),
      controller = new AbortController();
    const options = {
      worker: true,
      signal: controller.signal,
      onProgress: (done) => done > 0.03 && controller.abort(),
    };
    await expectRejection(fixClippingAsync([body, sleeve], options), "ABORTED");
    expect([workers[0].sent.job, body.behaviors, wasmBytesInUse()]).toEqual([1, [], 0]);
  });
});

test.each([100, 1000])(
  "a scene with %i units to the metre gets the same fix, and a report in metres",
  async (unitsPerMetre) => {
    const results = [];
    for (const units of [1, unitsPerMetre]) {
      const { scene, body, sleeve, clip } = elbow(),
        root = new TransformNode("Root", scene);
      configureDrape(scene, { unitsPerMetre: units });
      root.scaling.setAll(units);
      body.parent = sleeve.parent = root;
      expect(guessLayerOrder([sleeve, body])).toEqual([body, sleeve]);
      const {
        regions: [{ depth }],
      } = await fixClippingAsync([body, sleeve], { animationGroups: [clip], poses: 6 });
      results.push([depth, ...moves(body)]);
    }
    expect(Math.max(...results[0])).toBeGreaterThan(0.003);
    expect(Math.max(...results[0].map((value, i) => Math.abs(value - results[1][i])))).toBeLessThan(1e-4);
  },
);

test("past a limit it refuses before the search starts", async () => {
  const { scene, body, sleeve } = limbAndSleeve(),
    shares = [],
    onProgress = (done) => shares.push(done);
  await expectRejection(
    fixClippingAsync([body, sleeve], { poses: 1001, onProgress }),
    "INVALID_OPTION",
    "poses",
    "1000",
  );
  const rings = Array.from({ length: 33 }, (_, i) => addMesh(scene, `Ring ${i}`, tube(0.2, 0.1, 0, 2, 4)));
  await expectRejection(fixClippingAsync(rings, { onProgress }), "LIMIT_EXCEEDED", "33 layers", "32");
  const huge = addMesh(scene, "Huge", tube(0.2, 0.1, 0, 2, 4));
  huge.geometry.setVerticesData("position", new Float32Array(3 * 500_001));
  await expectRejection(fixClippingAsync([body, huge], { onProgress }), "LIMIT_EXCEEDED", '"Huge"', "500000");
  expect(shares).toEqual([]);
});
