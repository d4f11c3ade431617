// How the gallery is bundled and served, for `npm start`, the tests and the screenshots alike.
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/**
 * esbuild's options. The Inspector is a chunk of its own, which the page fetches at the first press of its button.
 * webpack took longer without the Inspector than this takes with it, and its lazy compilation reloads the page.
 */
export const galleryBuild = (outdir) => ({
  absWorkingDir: here(""),
  entryPoints: { gallery: "examples/main.ts" },
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  jsx: "automatic",
  external: ["@babylonjs/*-editor", "@babylonjs/lite"],
  define: { "process.env.NODE_ENV": '"production"' },
  logLevel: "error",
});

/** The folders to serve. The page fetches each sample's source from the third, and the mesh decoders from the last. */
export const galleryFolders = (outdir) => [outdir, here("examples/public"), here("examples"), here("node_modules/@babylonjs/core/assets")];
