import { build } from "esbuild";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchChromium } from "../../scripts/chromium.js";
import { serveIsolated } from "../../scripts/serve.js";
import { machine, modelNames, MODELS, ROOT, suitePath } from "./inNode.js";

/** Jolt starts its threads from its own URL, so it cannot be bundled. */
const UNBUNDLED = { "jolt-physics/wasm-multithread": "/jolt-physics/dist/jolt-physics.multithread.wasm.js" };

const pageOf = (suite) => `<link rel="icon" href="data:,">
<script type="importmap">${JSON.stringify({ imports: UNBUNDLED })}</script>
<script type="module" src="${suite}/stdin.js"></script>`;

const scriptOf = (suite) => `
import { runRow } from "./bench/harness/rows.js";
import { rows } from ${JSON.stringify(suitePath(suite))};
const read = async (path) => new Uint8Array(await (await fetch("/" + path)).arrayBuffer());
globalThis.runNamed = (name, context) =>
  runRow(rows.find((row) => row.name === name), { ...context, isBrowser: true, readModel: read, readPackageFile: read });`;

/** Runs rows in Chromium, a fresh page for each. The page is isolated, which gives it shared memory and a fine clock. */
export async function inChromium({ search }) {
  const browser = await launchChromium();
  const folder = mkdtempSync(join(tmpdir(), "drape-bench-"));
  const server = await serveIsolated(folder, MODELS, join(ROOT, "node_modules"));
  const bundled = new Set();

  async function bundle(suite) {
    await build({
      stdin: { contents: scriptOf(suite), resolveDir: ROOT },
      outdir: join(folder, suite),
      bundle: true,
      splitting: true, // or esbuild never initialises some modules that Babylon also imports lazily
      format: "esm",
      external: [...Object.keys(UNBUNDLED), "node:*", "fs", "path"], // Ammo asks for the last two only in Node
      logLevel: "error",
    });
    writeFileSync(join(folder, `${suite}.html`), pageOf(suite));
    bundled.add(suite);
  }

  async function run(suite, name) {
    if (!bundled.has(suite)) await bundle(suite);
    const page = await browser.newPage();
    try {
      page.on("pageerror", (error) => console.error(error));
      await page.goto(`${server.url}${suite}.html`);
      await page.waitForFunction("globalThis.runNamed");
      return await page.evaluate((args) => globalThis.runNamed(...args), [name, { search, models: modelNames() }]);
    } finally {
      await page.close();
    }
  }

  return {
    key: "Chromium",
    description: `Chromium ${browser.version().split(".")[0]} on ${machine()}`,
    run,
    async close() {
      await browser.close();
      await server.close();
      rmSync(folder, { recursive: true });
    },
  };
}
