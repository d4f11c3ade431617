import { resolve } from "node:path";

const here = (path) => resolve(import.meta.dirname, path);

const typescript = {
  module: { rules: [{ test: /\.ts$/, loader: "swc-loader" }] },
  resolve: { extensionAlias: { ".js": [".ts", ".js"] } },
};

/** Both public entry points import dist/core.js, so that they share one wasm memory and one DrapeError class. */
function externals({ request, contextInfo }, done) {
  if (request.startsWith("@babylonjs/")) return done(null, request);
  return contextInfo.issuer && request.endsWith("/core.js") ? done(null, "./core.js") : done();
}

const library = {
  ...typescript,
  name: "library",
  mode: "production",
  target: "es2022",
  entry: { index: here("src/index.ts"), kernel: here("src/kernel/index.ts"), core: here("src/kernel/core.ts") },
  output: { path: here("dist"), filename: "[name].js", clean: true, module: true, library: { type: "module" }, chunkFormat: "module" },
  experiments: { outputModule: true },
  externalsType: "module-import",
  externals,
  optimization: { minimize: false }, // the user's bundler minifies, and stack traces stay readable
  performance: false,
  stats: "errors-warnings",
};

const examples = {
  ...typescript,
  name: "examples",
  mode: "development",
  devtool: false,
  entry: { gallery: here("examples/main.ts") },
  output: { path: here("build/examples"), clean: true },
  resolve: {
    ...typescript.resolve,
    alias: { "babylon-drape$": here("src/index.ts"), "babylon-drape/kernel$": here("src/kernel/index.ts") },
  },
  devServer: { host: "localhost", static: here("examples/public"), hot: false },
  stats: "minimal",
};

export default [library, examples];
