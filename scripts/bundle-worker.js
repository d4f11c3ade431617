import { build } from "esbuild";

/** A worker is posted the compiled kernel, so the binary is not shipped twice. */
const withoutBinary = {
  name: "without-binary",
  setup(bundler) {
    bundler.onResolve({ filter: /(binary|extension)\.generated\.js$/ }, ({ path }) => ({ path, namespace: "empty" }));
    bundler.onLoad({ filter: /./, namespace: "empty" }, () => ({ contents: 'export const WASM_BASE64 = "";' }));
  },
};

/** The text of a classic script. */
export async function bundleWorker(entry) {
  const options = { entryPoints: [entry], bundle: true, minify: true, format: "iife", target: "es2022", write: false };
  return (await build({ ...options, plugins: [withoutBinary] })).outputFiles[0].text;
}
