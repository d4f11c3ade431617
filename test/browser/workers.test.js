import { build } from "esbuild";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describeInBrowser, serve } from "./harness.js";

const PAGE = `
import { runOnWorker, runOnWorkerOrHere } from "./src/components/workers/jobs.ts";
import { bindSurface, finishWork } from "./src/kernel/core.ts";
const sheet = (y) => ({ positions: Float32Array.of(0, y, 0, 0, y, 1, 1, y, 0, 1, y, 1), indices: [0, 1, 2, 2, 1, 3] });
const args = [sheet(0.1), sheet(0)];
const weightsOf = ({ weights }) => Array.from(weights);
globalThis.inPage = () => weightsOf(finishWork(bindSurface(...args)));
globalThis.onWorker = () => runOnWorker("bindSurface", args, "Test").then(weightsOf, (error) => error.code);
globalThis.anywhere = () => runOnWorkerOrHere("bindSurface", bindSurface, args, "Test").then(weightsOf);
`;

describeInBrowser("the worker pool", (newPage) => {
  let folder, server;
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "drape-workers-"));
    await build({
      stdin: { contents: PAGE, resolveDir: "." },
      bundle: true,
      splitting: true,
      format: "esm",
      outdir: folder,
    });
    const html = '<link rel="icon" href="data:,"><script type="module" src="stdin.js"></script>';
    writeFileSync(join(folder, "index.html"), html);
    writeFileSync(
      join(folder, "strict.html"),
      `<meta http-equiv="Content-Security-Policy" content="worker-src 'none'">${html}`,
    );
    server = await serve(folder);
  });
  afterAll(async () => {
    await server?.close();
    rmSync(folder, { recursive: true });
  });

  test("its script is fetched at the first job, which gives the page's result", async () => {
    const page = await newPage();
    await page.goto(server.url);
    const isFetched = () =>
      page.evaluate(() => performance.getEntriesByType("resource").some(({ name }) => /workerSource/.test(name)));
    const expected = await page.evaluate("inPage()");
    expect(await isFetched()).toBe(false);
    expect(await page.evaluate("onWorker()")).toEqual(expected);
    expect([await isFetched(), page.workers().length]).toEqual([true, 1]);
  });

  test("under a policy that forbids workers, the page does the work", async () => {
    const page = await newPage();
    await page.goto(`${server.url}strict.html`);
    expect(await page.evaluate("anywhere()")).toEqual(await page.evaluate("inPage()"));
    expect(await page.evaluate("onWorker()")).toBe("WORKER_UNAVAILABLE");
    expect(page.problems.splice(0)).toEqual([expect.stringMatching(/Content Security Policy/)]);
  });
});
