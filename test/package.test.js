// The package as a user gets it: installed into an empty project, then run in Node and in pages.
import { ClothBehavior } from "babylon-drape";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { describeInBrowser, serve } from "./browser/harness.js";
import { figureGlb } from "./cli/support.js";
import { exported } from "./gltf/support.js";
import { writeGlobalBabylon } from "./package/globalBabylon.js";
import { testPipelines } from "./package/pipelines.js";
import { install, projectWith, run, runTool, scratch, tarball } from "./package/project.js";
import { isLong, testIfLong } from "./support/long.js";
import { makeScene, meshOf } from "./support/scene.js";
import { square } from "./support/shapes.js";

let folder;
beforeAll(() => (folder = projectWith("packed", tarball())));

const HUNG = { bottom: -1, oneKernel: true };
const resultInNode = (project) => JSON.parse(run(project, "node", "node.js").trim().split("\n").at(-1));

test("the tarball runs in Node under NullEngine", () => {
  expect(resultInNode(folder)).toEqual(HUNG);
});

test("in Node, its workers run on worker_threads", () => {
  expect(run(folder, "node", "nodeWorkers.js").trim().split("\n").at(-1)).toBe("on a worker");
});

test("its type declarations resolve", () => {
  const flags = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022"];
  expect(runTool(folder, "typescript/bin/tsc", ...flags, "typed.ts")).toBe("");
});

test("publint and are-the-types-wrong find nothing", () => {
  expect(runTool(folder, "publint/src/cli.js", "run", tarball(), "--strict")).toContain("All good");
  const flags = ["--profile", "esm-only", "--no-definitely-typed"];
  expect(runTool(folder, "@arethetypeswrong/cli/dist/index.js", tarball(), ...flags)).toMatch(/node16 \(from ESM\)/);
});

test("a page that imports only ClothBehavior gains at most 120 KB gzipped, wasm included", () => {
  const gain = Number(run(folder, "node", resolve("test/package/clothSize.js")));
  expect(gain).toBeGreaterThan(20_000); // the wasm alone is more
  expect(gain).toBeLessThanOrEqual(120 * 1024);
});

testIfLong(
  "an install from a git URL builds itself, and runs in Node and through npx",
  async () => {
    const repository = join(scratch, "repository");
    const files = run(".", "git", "ls-files", "--cached", "--others", "--exclude-standard").trim().split("\n");
    for (const file of files.filter(existsSync)) cpSync(file, join(repository, file));
    const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
    for (const command of [["init"], ["add", "--all"], ["commit", "--message=snapshot"]])
      run(repository, "git", ...identity, ...command);
    const project = projectWith("cloned", `git+${pathToFileURL(repository)}`);
    expect(resultInNode(project)).toEqual(HUNG);
    writeFileSync(join(project, "figure.glb"), await figureGlb());
    expect(run(project, "npx", "--no", "--", "babylon-drape", "inspect", "figure.glb")).toContain("A humanoid");
  },
  900_000,
);

test("a page that lacks the loader extension is told that a model came bare", () => {
  const lines = (...flags) => run(folder, "node", "bareLoad.js", resolve("test/fixtures/studio-v1.glb"), ...flags);
  expect(lines()).toMatch(/without its Behaviors.*babylon-drape\/gltf\/loader/);
  expect(lines("--with-loader")).not.toContain("without its Behaviors");
});

testPipelines(() => folder);

describeInBrowser("the tarball draws a hanging sheet", (newPage) => {
  async function expectSheet(root, file) {
    const server = await serve(root);
    try {
      const page = await newPage();
      await page.goto(server.url + file);
      // An unlit sheet is black; the rest is Babylon's default background.
      expect(await page.evaluate(() => globalThis.done)).toEqual({
        ...HUNG,
        middle: [0, 0, 0, 255],
        side: [51, 51, expect.any(Number), 255],
      });
    } finally {
      await server.close();
    }
  }

  test("bundled by webpack", async () => {
    runTool(
      folder,
      "webpack/bin/webpack.js",
      "--mode",
      "production",
      "--no-optimization-minimize",
      "--entry",
      "./page.js",
    );
    await expectSheet(folder, "webpack.html");
  });

  test("bundled by Vite", async () => {
    runTool(folder, "vite/bin/vite.js", "build", "--outDir", "vite");
    await expectSheet(join(folder, "vite"), "");
  });

  /** Writes babylon.global.js: Babylon's core, and then perhaps its loaders. */
  function writeBabylon({ withLoaders }) {
    const script = join(folder, "babylon.global.js");
    if (!isLong) return writeGlobalBabylon(script, { withLoaders });
    const { version } = JSON.parse(readFileSync(join(folder, "node_modules/@babylonjs/core/package.json"), "utf8"));
    install(scratch, "--prefix", join(scratch, "global"), `babylonjs@<=${version}`, `babylonjs-loaders@<=${version}`);
    const files = ["babylonjs/babylon.js", ...(withLoaders ? ["babylonjs-loaders/babylonjs.loaders.min.js"] : [])];
    const texts = files.map((file) => readFileSync(join(scratch, "global/node_modules", file)));
    return writeFileSync(script, texts.join("\n;"));
  }

  const babylon = isLong ? "the published babylon.js" : "a global BABYLON";

  test(`from a script tag, beside ${babylon} without its loaders`, async () => {
    writeBabylon({ withLoaders: false });
    await expectSheet(folder, "global.html");
  });

  test(`from a script tag, beside ${babylon} and its loaders, out of a tuned file`, async () => {
    const scene = makeScene();
    meshOf("sheet", square(9, 1), scene).addBehavior(new ClothBehavior({ pins: "top", fabric: "silk" }), true);
    writeFileSync(join(folder, "tuned.glb"), await exported(scene));
    scene.dispose();
    writeBabylon({ withLoaders: true });
    const server = await serve(folder);
    try {
      const page = await newPage();
      await page.goto(`${server.url}tuned.html`);
      expect(await page.evaluate(() => globalThis.done)).toEqual({ isCloth: true, fabric: "silk", bottom: -1 });
    } finally {
      await server.close();
    }
  });
});
