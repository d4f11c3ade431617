// Builds dist/: one module per source file, so that a bundler keeps only what a page imports, and the global script.
import { build } from "esbuild";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { createRequire } from "node:module";

/** Beside Babylon's own global build, every deep import is a member of BABYLON. */
const babylonAsGlobal = {
  name: "babylon-as-global",
  setup(bundler) {
    bundler.onResolve({ filter: /^@babylonjs\// }, () => ({ path: "BABYLON", namespace: "global" }));
    bundler.onLoad({ filter: /./, namespace: "global" }, () => ({
      contents: `
        if (typeof BABYLON === "undefined") throw new Error("babylon-drape: BABYLON is missing. Load babylon.js first.");
        module.exports = BABYLON;`,
    }));
  },
};

rmSync("dist", { recursive: true, force: true });
const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
execFileSync(process.execPath, [tsc, "--project", "tsconfig.build.json"], { stdio: ["ignore", 2, 2] });
await build({
  stdin: { contents: 'export * from "./index.js"; export * as kernel from "./kernel/index.js";', resolveDir: "dist" },
  outfile: "dist/babylon-drape.global.js",
  bundle: true,
  minify: true,
  format: "iife",
  globalName: "DRAPE",
  footer: { js: "globalThis.DRAPE = DRAPE;" }, // the Playground and some loaders run a script inside a function
  target: "es2022",
  plugins: [babylonAsGlobal],
});
