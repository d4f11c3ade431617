// The package as a user gets it: installed into an empty project, then run in Node and in a bundled page.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { describeInBrowser, serve } from "./browser/harness.js";

const scratch = mkdtempSync(join(tmpdir(), "babylon-drape-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

// npm's variables describe this project, not the empty one.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local_prefix)/i.test(name)));
const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, env, encoding: "utf8", stdio: "pipe", shell: process.platform === "win32" });

const SCENE = `
import { FreeCamera } from "@babylonjs/core/Cameras/freeCamera.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { CreateGround } from "@babylonjs/core/Meshes/Builders/groundBuilder.js";
import { Scene } from "@babylonjs/core/scene.js";
import "@babylonjs/core/Materials/standardMaterial.js";
import { ClothBehavior, DrapeError } from "babylon-drape";
import * as kernel from "babylon-drape/kernel";

export function hangSheet(engine) {
  const scene = Object.assign(new Scene(engine), { useConstantAnimationDeltaTime: true });
  new FreeCamera("camera", new Vector3(0, -0.5, -2), scene);
  const sheet = CreateGround("sheet", { subdivisions: 8 }, scene);
  sheet.addBehavior(new ClothBehavior({ pins: "top" }));
  for (let frame = 0; frame < 200; frame++) scene.render();
  const bottom = Number(sheet.getBoundingInfo().minimum.y.toFixed(1));
  return { scene, sheet, result: { bottom, oneKernel: DrapeError === kernel.DrapeError && kernel.wasmBytesInUse() > 0 } };
}`;
const IN_NODE = `
import { NullEngine } from "@babylonjs/core/Engines/nullEngine.js";
import { hangSheet } from "./scene.js";
console.log(JSON.stringify(hangSheet(new NullEngine()).result));`;
const IN_PAGE = `
import { Engine } from "@babylonjs/core/Engines/engine.js";
import { hangSheet } from "./scene.js";
const engine = new Engine(document.querySelector("canvas"), false, { preserveDrawingBuffer: true });
const { scene, result } = hangSheet(engine);
scene.defaultMaterial.backFaceCulling = false;
globalThis.done = scene.whenReadyAsync().then(async () => {
  scene.render();
  const pixelAt = async (x) => Array.from(await engine.readPixels(x, 32, 1, 1));
  return { ...result, middle: await pixelAt(32), side: await pixelAt(1) };
});`;
const TYPED = `
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { ClothBehavior } from "babylon-drape";
import { ClothSim, type MeshData } from "babylon-drape/kernel";
declare const mesh: Mesh, data: MeshData;
mesh.addBehavior(new ClothBehavior({ fabric: "silk", wind: [6, 0, 1] }));
export const positions: Float32Array = new ClothSim(data).positions;
// @ts-expect-error there is no such fabric
new ClothBehavior({ fabric: "tweed" });`;

/** An empty project with the package installed from `source`. Babylon, the peer, is linked in rather than fetched. */
function projectWith(name, source) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  const files = { "package.json": '{ "type": "module", "private": true }', "scene.js": SCENE, "node.js": IN_NODE, "page.js": IN_PAGE, "typed.ts": TYPED };
  for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, file), text);
  run(folder, "npm", "install", "--legacy-peer-deps", "--no-audit", "--no-fund", "--prefer-offline", source);
  mkdirSync(join(folder, "node_modules/@babylonjs"));
  symlinkSync(resolve("node_modules/@babylonjs/core"), join(folder, "node_modules/@babylonjs/core"), "junction");
  return folder;
}

const HUNG = { bottom: -1, oneKernel: true };
const resultInNode = (folder) => JSON.parse(run(folder, "node", "node.js").trim().split("\n").at(-1));

/** A copy of the files that git would commit. Building there cannot disturb the dist/ that other tests are using. */
function copyOfProject(name, ...extras) {
  const folder = join(scratch, name);
  const files = run(".", "git", "ls-files", "--cached", "--others", "--exclude-standard").trim().split("\n");
  for (const file of [...files, ...extras].filter(existsSync)) cpSync(file, join(folder, file), { recursive: true });
  return folder;
}

let packed;
function fromTarball() {
  if (packed) return packed;
  const copy = copyOfProject("packed-source", "src/kernel/wasm/binary.generated.ts");
  symlinkSync(resolve("node_modules"), join(copy, "node_modules"), "junction");
  run(copy, "npm", "pack", "--pack-destination", scratch);
  const { name, version } = JSON.parse(readFileSync("package.json", "utf8"));
  return (packed = projectWith("packed", join(scratch, `${name}-${version}.tgz`)));
}

test("the tarball runs in Node under NullEngine", () => {
  expect(resultInNode(fromTarball())).toEqual(HUNG);
});

test("the tarball's type declarations resolve", () => {
  const flags = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022"];
  expect(run(fromTarball(), "node", resolve("node_modules/typescript/bin/tsc"), ...flags, "typed.ts")).toBe("");
});

test("an install from a git URL builds itself, and runs in Node", () => {
  const repository = copyOfProject("repository");
  const git = (...args) => run(repository, "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false", ...args);
  git("init");
  git("add", "--all");
  git("commit", "--message=snapshot");
  expect(resultInNode(projectWith("cloned", `git+${pathToFileURL(repository)}`))).toEqual(HUNG);
}, 420_000);

describeInBrowser("the tarball in a page that webpack bundled", (newPage) => {
  test("draws a hanging sheet", async () => {
    const folder = fromTarball();
    run(folder, "node", resolve("node_modules/webpack/bin/webpack.js"), "--mode", "production", "--no-optimization-minimize", "--entry", "./page.js");
    writeFileSync(join(folder, "dist/index.html"), '<link rel="icon" href="data:,"><canvas width="64" height="64"></canvas><script src="main.js"></script>');
    const server = await serve(join(folder, "dist"));
    try {
      const page = await newPage();
      await page.goto(server.url);
      // An unlit sheet is black; the rest is Babylon's default background.
      expect(await page.evaluate(() => globalThis.done)).toEqual({ ...HUNG, middle: [0, 0, 0, 255], side: [51, 51, expect.any(Number), 255] });
    } finally {
      await server.close();
    }
  });
});
