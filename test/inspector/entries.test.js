// What a page pays for each import.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

const PANEL_PACKAGES = /^(react|@fluentui\/|@babylonjs\/inspector)/;

const BUNDLE = `
import { build } from "vite";
const forPage = (answer) => (id) => (id === "page" ? answer : null);
const plugins = [{ name: "page", resolveId: forPage("page"), load: forPage(process.argv[1]) }];
const rollupOptions = { input: "page", external: /^(react|@)/, preserveEntrySignatures: "strict" };
const { output } = await build({ configFile: false, logLevel: "silent", plugins, build: { write: false, rollupOptions } });
console.log(JSON.stringify(output.map(({ fileName, isEntry, imports, dynamicImports, code }) =>
  ({ fileName, isEntry, imports, dynamicImports, registersLoader: /The model is loaded without its Behaviors/.test(code) }))));`;

/** The panels' packages that Vite's bundle of a page loads at once, those that it may load at all, and whether it has our glTF extension. */
function packagesOf(page) {
  const chunks = JSON.parse(
    execFileSync(process.execPath, ["--input-type=module", "--eval", BUNDLE, page], { encoding: "utf8" }),
  );
  const reached = new Set([chunks.find(({ isEntry }) => isEntry).fileName]);
  for (const file of reached)
    for (const path of chunks.find(({ fileName }) => fileName === file)?.imports ?? []) reached.add(path);
  const ofPanels = (paths) => [...new Set(paths)].filter((path) => PANEL_PACKAGES.test(path));
  const ever = ofPanels(chunks.flatMap((chunk) => [...chunk.imports, ...chunk.dynamicImports]));
  return { atOnce: ofPanels(reached), ever, registersLoader: chunks.some((chunk) => chunk.registersLoader) };
}

test("all of babylon-drape, overlays included, pulls in neither React, the Inspector nor the glTF loader", () => {
  expect(packagesOf('export * from "/src/index.ts";')).toMatchObject({ ever: [], registersLoader: false });
});

test("showDrapeInspector loads them only when it is called, and registers the glTF extension", () => {
  const { atOnce, ever, registersLoader } = packagesOf('export { showDrapeInspector } from "/src/inspector/index.ts";');
  expect(ever).toEqual(expect.arrayContaining(["react", "@babylonjs/inspector"]));
  expect([atOnce, registersLoader]).toEqual([[], true]);
});

test("each package that the panels import is an optional peer", () => {
  const { peerDependencies, peerDependenciesMeta } = JSON.parse(readFileSync("package.json", "utf8"));
  const { atOnce } = packagesOf('export * from "/src/inspector/index.ts";');
  expect(atOnce.length).toBeGreaterThan(0);
  for (const name of atOnce.map((path) => path.match(/^(@[^/]+\/)?[^/]+/)[0])) {
    expect([name, name in peerDependencies, peerDependenciesMeta[name]]).toEqual([name, true, { optional: true }]);
  }
});
