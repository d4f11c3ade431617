// Two builds, chosen with --config-name: the gallery (`npm start`) and the script-tag bundle (`npm run build`).
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** The page fetches each sample's source from the second folder, and the mesh decoders from the last. */
export const GALLERY_FOLDERS = ["examples/public", "examples", "node_modules/@babylonjs/core/assets"].map(here);

const gallery = {
  name: "gallery",
  mode: "development",
  target: ["web", "es2022"],
  context: here("."),
  entry: { gallery: "./examples/main.ts" },
  output: { path: here("build/gallery") },
  devtool: false,
  // Babylon and its Inspector are thousands of modules. With this, only the first build reads them.
  cache: { type: "filesystem", buildDependencies: { config: [here("webpack.config.js")] } },
  // React's production build.
  optimization: { nodeEnv: "production" },
  resolve: {
    extensionAlias: { ".js": [".js", ".ts", ".tsx"] },
    alias: {
      "babylon-drape$": here("src/index.ts"),
      "babylon-drape/gltf$": here("src/gltf/index.ts"),
      "babylon-drape/gltf/loader$": here("src/gltf/loader.ts"),
      "babylon-drape/inspector$": here("src/inspector/index.ts"),
      "babylon-drape/kernel$": here("src/kernel/index.ts"),
    },
  },
  // The Inspector imports these on demand. The gallery has no use for them.
  externals: /^@babylonjs\/([\w-]+-editor|lite)/,
  externalsType: "import",
  module: {
    rules: [
      {
        test: /\.tsx?$/,
        loader: "swc-loader",
        options: { jsc: { transform: { react: { runtime: "automatic", development: false } } } },
      },
    ],
  },
  stats: "errors-warnings",
  devServer: {
    host: "localhost",
    port: process.env.PORT,
    static: GALLERY_FOLDERS.map((directory) => ({ directory, watch: false, serveIndex: false })),
    hot: false,
    client: { overlay: { runtimeErrors: false } },
  },
};

const global = {
  name: "global",
  mode: "production",
  target: ["web", "es2022"],
  context: here("."),
  entry: "./scripts/global-entry.cjs",
  // On globalThis, since the Playground and some loaders run a script inside a function.
  output: {
    path: here("dist"),
    filename: "babylon-drape.global.js",
    library: { name: "DRAPE", type: "global" },
    globalObject: "globalThis",
    asyncChunks: false,
  },
  // This bundle has the glTF extension itself, so no load is bare.
  resolve: { alias: { [here("dist/gltf/bareLoad.js")]: false } },
  // Where Babylon's own scripts put what its modules export.
  externals: ({ request }, found) => {
    if (!request.startsWith("@babylonjs/")) return found();
    return found(null, request.endsWith("/glTFLoaderExtensionRegistry.js") ? "BABYLON.GLTF2" : "BABYLON");
  },
  externalsType: "var",
  performance: false,
  stats: "errors-warnings",
};

export default [gallery, global];
