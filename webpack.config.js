import { resolve } from "node:path";

const here = (path) => resolve(import.meta.dirname, path);

const typescript = {
  module: {
    rules: [
      { test: /\.ts$/, loader: "swc-loader" },
      {
        test: /\.tsx$/,
        loader: "swc-loader",
        options: { jsc: { parser: { syntax: "typescript", tsx: true }, transform: { react: { runtime: "automatic" } } } },
      },
    ],
  },
  resolve: { extensionAlias: { ".js": [".ts", ".tsx", ".js"] } },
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
    alias: {
      "babylon-drape$": here("src/index.ts"),
      "babylon-drape/gltf$": here("src/gltf/index.ts"),
      "babylon-drape/gltf/loader$": here("src/gltf/loader.ts"),
      "babylon-drape/inspector$": here("src/inspector/index.ts"),
      "babylon-drape/kernel$": here("src/kernel/index.ts"),
    },
  },
  // The Inspector takes many times longer to compile than all the rest, so that waits for its button. It comes as a hot update.
  experiments: {
    lazyCompilation: { entries: false, test: /[\\/]src[\\/]inspector[\\/]index\.ts$/, backend: { listen: { host: "localhost" } } },
  },
  // Regrouping the shared chunks for that update would rewrite every import(), and reload the page with the user's model in it.
  optimization: { splitChunks: false },
  // The page shows each sample's source, which it fetches.
  devServer: {
    host: "localhost",
    static: [here("examples/public"), { directory: here("examples/samples"), publicPath: "/samples", watch: false }],
  },
  stats: "minimal",
};

export default [examples];
