// Empty projects with the package installed, as a new user has them.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export const scratch = mkdtempSync(join(tmpdir(), "babylon-drape-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

// npm's variables describe this project, not the empty one.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local_prefix)/i.test(name)),
);

export function run(cwd, command, ...args) {
  try {
    return execFileSync(command, args, {
      cwd,
      env,
      encoding: "utf8",
      stdio: "pipe",
      shell: process.platform === "win32",
    });
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`, { cause: error });
  }
}

/** Runs a program from this project's node_modules. */
export const runTool = (cwd, script, ...args) => run(cwd, "node", resolve("node_modules", script), ...args);

export const install = (folder, ...packages) =>
  run(folder, "npm", "install", "--legacy-peer-deps", "--no-audit", "--no-fund", "--prefer-offline", ...packages);

let packed;

/** The tarball of the dist/ that is there. Packing in place would build it again, under the other tests. */
export function tarball() {
  if (packed) return packed;
  const folder = join(scratch, "source");
  const manifest = JSON.parse(readFileSync("package.json", "utf8"));
  for (const file of [...manifest.files, "README.md", "LICENSE"]) cpSync(file, join(folder, file), { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify({ ...manifest, scripts: {} }));
  run(folder, "npm", "pack", "--pack-destination", scratch);
  return (packed = join(scratch, `${manifest.name}-${manifest.version}.tgz`));
}

/** Has the programs of ./app, and the package from `source`. Babylon is linked in, at the version under test. */
export function projectWith(name, source) {
  const folder = join(scratch, name);
  cpSync("test/package/app", folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), '{ "type": "module", "private": true }');
  install(folder, source);
  for (const name of ["core", "loaders"]) {
    const link = join(folder, `node_modules/@babylonjs/${name}`);
    rmSync(link, { recursive: true, force: true });
    symlinkSync(resolve(process.env.DRAPE_BABYLON ?? ".", `node_modules/@babylonjs/${name}`), link, "junction");
  }
  return folder;
}
