// Serves the gallery, and builds it again whenever a source changes: npm start [-- --port 8080]
import { context } from "esbuild";
import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { serve, serveOn } from "./chromium.js";
import { galleryBuild, galleryFolders } from "./gallery.js";

const { port } = parseArgs({ options: { port: { type: "string", default: process.env.PORT ?? "8080" } } }).values;
const outdir = resolve("build/gallery"), folders = galleryFolders(outdir);
rmSync(outdir, { recursive: true, force: true });

await new Promise((built, failed) => {
  const plugins = [{ name: "first build", setup: (build) => build.onEnd(() => built()) }];
  context({ ...galleryBuild(outdir), plugins }).then((bundler) => bundler.watch(), failed);
});
const { url } = await serveOn(Number(port), ...folders).catch((error) =>
  (error.code === "EADDRINUSE" ? serve(...folders) : Promise.reject(error)));
console.log(`The gallery is at ${url.replace("127.0.0.1", "localhost")}`);
