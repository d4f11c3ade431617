import { Logger } from "@babylonjs/core/Misc/logger.js";
import { jest } from "@jest/globals";
import { configureWorkers } from "babylon-drape";
import { bundleWorker } from "../../../scripts/bundle-worker.js";
import { hostOnWorker } from "../../../src/components/workers/hosting.js";
import { runOnWorker, runOnWorkerOrHere } from "../../../src/components/workers/jobs.js";
import { workerCount } from "../../../src/components/workers/pool.js";
import { WORKER_SOURCE } from "../../../src/components/workers/workerSource.generated.js";
import { bindSurface, finishWork } from "../../../src/kernel/core.js";
import { WASM_BASE64 } from "../../../src/kernel/wasm/binary.generated.js";
import { useNodeWorkers } from "../../support/nodeWorker.js";

let warn;
beforeEach(() => (warn = jest.spyOn(Logger, "Warn").mockImplementation(() => {})));
afterEach(() => {
  jest.restoreAllMocks();
  jest.useRealTimers();
});

const fakeTheWatchdog = () =>
  jest.useFakeTimers({ doNotFake: ["nextTick", "setImmediate", "setTimeout", "queueMicrotask", "performance"] });

async function adder() {
  const heard = { sums: [], losses: [] };
  let wake;
  const hear = (list) => (value) => wake?.(list.push(value));
  const listener = { onMessage: hear(heard.sums), onLost: hear(heard.losses) };
  const hosted = await hostOnWorker("adder", listener);
  const ask = (value) => new Promise((resolve) => hosted.post(value, void (wake = resolve)));
  wake = () => {};
  return { ...heard, hosted, ask };
}

describe("a pool of two", () => {
  let program;
  beforeAll(async () => (program = await bundleWorker("test/components/workers/program.js")));
  const workers = useNodeWorkers({ program: () => program });

  test("a job takes transferred buffers, and reports progress up to 1", async () => {
    const [values, progress] = [Float32Array.of(1, 2, 3), []];
    const result = await runOnWorker("doubled", [values], "Test", {
      transfer: [values.buffer],
      onProgress: (done) => progress.push(done),
    });
    expect([Array.from(result.values), values.length, progress.at(-1)]).toEqual([[2, 4, 6], 0, 1]);
  });

  test("an aborted job frees what it holds, and a job's DrapeError keeps its code", async () => {
    const controller = new AbortController();
    const job = runOnWorker("endless", [], "Test", { signal: controller.signal, onProgress: () => controller.abort() });
    await expect(job).rejects.toMatchObject({ code: "ABORTED" });
    await expect(runOnWorker("refused", [], "Test")).rejects.toMatchObject({
      code: "INVALID_MESH",
      message: "Not that mesh.",
    });
    expect(await runOnWorker("unfinished", [], "Test")).toBe(0);
    expect(workers).toHaveLength(1);
  });

  test("objects are spread over the workers, keep their own state, and answer beside a job that never ends", async () => {
    const adders = await Promise.all([adder(), adder(), adder(), adder()]);
    const endless = runOnWorker("endless", [], "Test");
    for (const [i, { ask }] of adders.entries()) for (const value of [i, 10]) await ask(value);
    expect(adders.map(({ sums }) => sums)).toEqual([
      [0, 10],
      [1, 11],
      [2, 12],
      [3, 13],
    ]);
    expect(workers.map(({ sent }) => sent.host)).toEqual([2, 2]);
    configureWorkers();
    await expect(endless).rejects.toMatchObject({ code: "WORKER_UNAVAILABLE" });
    expect(adders.map(({ losses }) => losses.length)).toEqual([1, 1, 1, 1]);
  });

  test("an object that throws is lost alone; a trap loses its whole worker, which is replaced", async () => {
    const [first, second, third, fourth] = await Promise.all([adder(), adder(), adder(), adder()]);
    await first.ask("throw");
    await third.ask(5);
    expect([first.losses, third.sums, third.losses]).toEqual([["Error: told to"], [5], []]);
    await second.ask("trap");
    expect([second.losses.length, fourth.losses.length, third.losses.length]).toEqual([1, 1, 0]);
    const fifth = await adder();
    await fifth.ask(7);
    expect([fifth.sums, workers.length]).toEqual([[7], 3]);
  });

  test("a worker that dies without a word is noticed, and one that answers is kept", async () => {
    fakeTheWatchdog();
    const [dead, alive] = await Promise.all([adder(), adder()]);
    await workers[0].kill();
    for (let second = 0; second < 4; second++) {
      jest.advanceTimersByTime(1000);
      await alive.ask(1);
    }
    expect([dead.losses, alive.losses]).toEqual([["it stopped answering"], []]);
  });

  test("a worker stops some seconds after its last client has left", async () => {
    fakeTheWatchdog();
    (await adder()).hosted.dispose();
    expect(await runOnWorker("unfinished", [], "Test")).toBe(0);
    expect(workerCount()).toBe(1);
    jest.advanceTimersByTime(3000);
    expect([workerCount(), workers[0].isTerminated, warn.mock.calls]).toEqual([0, true, []]);
  });
});

describe("the shipped program", () => {
  const workers = useNodeWorkers();
  const sheet = (y) => ({
    positions: Float32Array.of(0, y, 0, 0, y, 1, 1, y, 0, 1, y, 1),
    indices: [0, 1, 2, 2, 1, 3],
  });
  const args = [sheet(0.1), sheet(0)];
  const weightsOf = ({ weights }) => Array.from(weights);
  const bind = async () => weightsOf(await runOnWorkerOrHere("bindSurface", bindSurface, args, "Test"));
  const inPage = () => weightsOf(finishWork(bindSurface(...args)));

  test("it holds no second copy of the kernel, and gives the page's result", async () => {
    expect(WORKER_SOURCE).not.toContain(WASM_BASE64.slice(0, 64));
    expect(weightsOf(await runOnWorker("bindSurface", args, "Test"))).toEqual(inPage());
  });

  test("a job whose worker dies ends in the page", async () => {
    await bind();
    const job = bind();
    workers[0].crash();
    expect(await job).toEqual(inPage());
    expect(warn.mock.calls).toEqual([[expect.stringMatching(/was lost \(crashed by the test\)/)]]);
  });

  test.each([
    ["there is no Worker", {}, 1],
    ["starting one throws", { createWorker: () => JSON.parse("") }, 1],
    ["the pool's size is 0", { size: 0 }, 0],
  ])("if %s, work is done in the page, with at most one warning", async (_, options, warnings) => {
    configureWorkers(options);
    expect(await hostOnWorker("adder", {})).toBeUndefined();
    expect(await bind()).toEqual(inPage());
    expect([warn.mock.calls.length, workerCount()]).toEqual([warnings, 0]);
  });
});
