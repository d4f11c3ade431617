// Runs the Behaviors' tests on other releases of Babylon: those named, or the oldest in the peer range and the newest published.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { jestPasses } from "./jest.js";

/** Those that need only Babylon's core, loaders and serializers. */
const SUITES = [
  "test/package.test",
  "test/robustness",
  "test/components/cloth.test",
  "test/components/fit/behaviors",
  "test/components/clipping/s",
];

const npm = (cwd, ...args) =>
  execFileSync("npm", args, { cwd, encoding: "utf8", shell: process.platform === "win32" }).trim();

/** The folder is kept for the next run. A registry may lack the loaders or serializers of a release, and then older ones serve. */
function installBabylon(version) {
  const folder = join(tmpdir(), "babylon-drape-peers", version);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), '{ "private": true }');
  const flags = ["--legacy-peer-deps", "--ignore-scripts", "--no-audit", "--no-fund"];
  const companions = ["loaders", "serializers"].map(
    (name) => `@babylonjs/${name}@${version.split(".")[0]}.0.0 - ${version}`,
  );
  npm(folder, "install", ...flags, `@babylonjs/core@${version}`, ...companions);
  return folder;
}

const [oldest] = JSON.parse(readFileSync("package.json", "utf8")).peerDependencies["@babylonjs/core"].match(
  /\d+\.\d+\.\d+/,
);
const versions =
  process.argv.length > 2 ? process.argv.slice(2) : [oldest, npm(".", "view", "@babylonjs/core", "version")];
const results = versions.map((version) => [
  version,
  jestPasses(["--verbose=false", ...SUITES], { DRAPE_BABYLON: installBabylon(version) }),
]);
for (const [version, passed] of results) console.log(`Babylon ${version}: ${passed ? "passed" : "FAILED"}`);
process.exitCode = results.every(([, passed]) => passed) ? 0 : 1;
