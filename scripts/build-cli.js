// Builds the command as one file with its own Babylon. Babylon's packages work together only at one version, which a
// project's own need not be, and the same input then gives the same bytes in every project.
import { buildSync } from "esbuild";
import { copyFileSync, readFileSync } from "node:fs";

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));

buildSync({
  entryPoints: ["src/cli/main.ts"],
  outfile: "dist/cli/main.js",
  bundle: true,
  platform: "node",
  format: "esm",
  target: "node20",
  minifyWhitespace: true,
  external: Object.keys(dependencies).filter((name) => !name.startsWith("@babylonjs/")),
  logLevel: "error",
});
for (const name of ["license.md", "NOTICE.md"])
  copyFileSync(`node_modules/@babylonjs/core/${name}`, `dist/cli/babylonjs-${name}`);
