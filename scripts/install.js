// Installs the dependencies unless node_modules already matches the lockfile, so that
// `npm start` and `npm test` work on a fresh clone.
import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const read = (file) => JSON.parse(readFileSync(file, "utf8"));

function isInstalled() {
  const { packages } = read("package-lock.json");
  const { dependencies, devDependencies } = read("package.json");
  return Object.keys({ ...dependencies, ...devDependencies }).every((name) => {
    const folder = `node_modules/${name}`;
    return existsSync(`${folder}/package.json`) && read(`${folder}/package.json`).version === packages[folder]?.version;
  });
}

// --ignore-scripts: our own `prepare` would start the build that is waiting for this install.
if (!isInstalled()) {
  execSync("npm ci --include=dev --ignore-scripts --no-dry-run --no-audit --no-fund", { stdio: ["ignore", 2, 2] });
}
