// Prints the gzipped bytes that importing ClothBehavior adds to a page built by Vite. Run it in a folder that has the
// package installed, or in the project's root after a build. The page has no animations, morphs or skeletons, so any part
// of Babylon that only cloth needs counts too.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "vite";

const babylon = resolve(existsSync("babylon.js") ? "babylon.js" : "test/package/app/babylon.js");
const PAGE = `import * as babylon from ${JSON.stringify(babylon)}; globalThis.babylon = babylon;`;

/** Of the files that load with the page. Those behind `import()` do not. */
async function gzippedSize(code) {
  const input = resolve("entry.js");
  const entry = {
    name: "entry",
    resolveId: (id) => (id === input ? id : null),
    load: (id) => (id === input ? code : null),
  };
  const { output } = await build({
    configFile: false,
    logLevel: "error",
    plugins: [entry],
    build: { write: false, rollupOptions: { input } },
  });
  const eager = new Set(output.filter(({ isEntry }) => isEntry));
  for (const chunk of eager)
    for (const name of chunk.imports) eager.add(output.find(({ fileName }) => fileName === name));
  return gzipSync([...eager].map((chunk) => chunk.code).join("\n"), { level: 9 }).length;
}

const withCloth = await gzippedSize(
  `${PAGE} import { ClothBehavior } from "babylon-drape"; globalThis.Cloth = ClothBehavior;`,
);
console.log(withCloth - (await gzippedSize(PAGE)));
