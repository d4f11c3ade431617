import { buildSync } from "esbuild";

const CORE = 'import * as core from "@babylonjs/core"; globalThis.BABYLON = { ...core };';
const LOADERS = `
import * as GLTF2 from "@babylonjs/loaders/glTF/2.0/index.js";
import { GLTFFileLoader } from "@babylonjs/loaders/glTF/glTFFileLoader.js";
Object.assign(BABYLON, { GLTF2, GLTFFileLoader });`;

/** Writes a script that makes the global BABYLON from the installed modules, as Babylon's own builds do. */
export function writeGlobalBabylon(outfile, { withLoaders = false } = {}) {
  const contents = withLoaders ? CORE + LOADERS : CORE;
  const stdin = { contents, resolveDir: process.env.DRAPE_BABYLON ?? process.cwd() };
  buildSync({ stdin, outfile, bundle: true, format: "iife", minifyWhitespace: true, logLevel: "error" });
}
