import js from "@eslint/js";
import globals from "globals";
import tseslint from "typescript-eslint";

const forbid = (...patterns) => ({ "no-restricted-imports": ["error", { patterns }] });
const barrel = { regex: "^@babylonjs/core(/index(\\.js)?)?$|\\.pure\\.js$", message: "Import Babylon by deep paths." };
const panels = { regex: "^(react|@fluentui/|@babylonjs/inspector)", message: "Only the Inspector's panels may need React." };
const throughCore = { regex: "/kernel/(?!core\\.js$)", message: "Import kernel/core.js, which lists what the components may use." };

/** AssemblyScript allows @inline on functions, which TypeScript's parser refuses. Blanking it keeps every position. */
const assemblyScript = {
  preprocess: (text) => [text.replaceAll("@inline", " ".repeat("@inline".length))],
  postprocess: (messages) => messages.flat(),
};

export default tseslint.config(
  { ignores: ["dist", "build", "**/*.generated.ts"] },
  js.configs.recommended,
  { files: ["**/*.{js,cjs}"], languageOptions: { globals: globals.node } },
  { files: ["test/**"], languageOptions: { globals: { ...globals.jest, ...globals.browser } } },
  {
    files: ["**/*.{ts,tsx}"],
    extends: [tseslint.configs.recommended],
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }], ...forbid(barrel) },
  },
  { files: ["src/kernel/wasm/assembly/**/*.ts"], processor: assemblyScript },
  // Imports point one way: inspector -> components -> kernel.
  {
    files: ["src/kernel/**"],
    rules: {
      ...forbid({ regex: "^(@babylonjs/|@fluentui/|react)|/(components|inspector)/", message: "The kernel knows numbers, not Babylon." }),
      "no-restricted-globals": ["error", "window", "document", "navigator"],
    },
  },
  {
    files: ["src/components/**", "src/gltf/**", "src/index.ts"],
    rules: forbid(barrel, panels, throughCore, { regex: "/inspector(/|$)", message: "Components must work without the Inspector." }),
  },
  { files: ["src/inspector/**"], rules: forbid(barrel, throughCore) },
  {
    files: ["src/inspector/{brush,editing}/**"],
    rules: forbid(barrel, panels, throughCore, { regex: "/(panels/|service\\.js$)", message: "Editing must work without the panels." }),
  },
);
