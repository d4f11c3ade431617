import { buildSync } from "esbuild";

/** Writes a script that makes the global BABYLON from the installed modules, as Babylon's own build does. */
export function writeGlobalBabylon(outfile) {
  const stdin = { contents: 'export * from "@babylonjs/core";', resolveDir: process.env.DRAPE_BABYLON ?? process.cwd() };
  buildSync({ stdin, outfile, bundle: true, format: "iife", globalName: "BABYLON", minifyWhitespace: true, logLevel: "error" });
}
