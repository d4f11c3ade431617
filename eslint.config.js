import js from "@eslint/js";
import globals from "globals";
import tseslint from "typescript-eslint";

const forbid = (...patterns) => ({ "no-restricted-imports": ["error", { patterns }] });
const barrel = { regex: "^@babylonjs/core(/index(\\.js)?)?$|\\.pure\\.js$", message: "Import Babylon by deep paths." };
const panels = {
  regex: "^(react|@fluentui/|@babylonjs/inspector)",
  message: "Only the Inspector's panels may need React.",
};
const throughCore = {
  regex: "/kernel/(?!core\\.js$)",
  message: "Import kernel/core.js, which lists what the components may use.",
};

const noBabylon = {
  regex: "^(@babylonjs/|@fluentui/|react)|/(components|inspector)/",
  message: "The kernel knows numbers, not Babylon.",
};
const noInspector = { regex: "/inspector(/|$)", message: "Components must work without the Inspector." };
const noCommandLine = {
  regex: "/cli/|^(node:|@gltf-transform/|commander|cli-progress|draco3dgltf|meshoptimizer|pngjs|write-file-atomic)",
  message: "Only the command line may need Node and its packages. A page must get none of them.",
};
const noService = { regex: "/service\\.js$", message: "Editing must work without the panels." };

/** A layer's folders, lowest first. Each may import only those before it, so there is no cycle. */
const inOrder = (layer, folders, ...patterns) =>
  folders.slice(0, -1).map((folder, i) => ({
    files: [`src/${layer}/${folder}/**`],
    ignores: ["**/assembly/**"],
    rules: forbid(...patterns, {
      regex: `^(\\.\\./)+(${folders.slice(i + 1).join("|")})(/|\\.js$)`,
      message: `Folders import one way: ${folders.join(" < ")}.`,
    }),
  }));
const KERNEL = [
  "wasm",
  "mesh",
  "spatial",
  "io",
  "figure",
  "cloth",
  "springs",
  "fit",
  "wear",
  "clipping",
  "worker",
  "core",
];
const COMPONENTS = [
  "scene",
  "mesh",
  "behavior",
  "avatar",
  "workers",
  "colliders",
  "cloth",
  "springs",
  "clipping",
  "fit",
  "wear",
  "baking",
  "saving",
  "overlays",
  "draping",
];
const CLI = ["io", "files", "stage", "carry", "sheet", "commands"];
const INSPECTOR = ["selection", "brush", "editing", "panels"];

/** AssemblyScript allows decorators on functions, which TypeScript's parser refuses. Blanking them keeps every position. */
const assemblyScript = {
  preprocess: (text) => [
    text.replace(/@(inline|global|external\(.*?\))/g, (decorator) => " ".repeat(decorator.length)),
  ],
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
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      ...forbid(barrel),
    },
  },
  { files: ["src/kernel/wasm/assembly/**/*.ts"], processor: assemblyScript },
  // Imports point one way: inspector -> components -> kernel.
  {
    files: ["src/kernel/**"],
    rules: {
      ...forbid(noBabylon, noCommandLine),
      "no-restricted-globals": ["error", "window", "document", "navigator"],
    },
  },
  {
    files: ["src/components/**", "src/gltf/**", "src/index.ts"],
    rules: forbid(barrel, panels, throughCore, noInspector, noCommandLine),
  },
  // Babylon's loader shows its nodes only through such members. Its exporter has no need of them.
  {
    files: ["src/gltf/**"],
    ignores: ["src/gltf/{loadedNodes,loaderExtension,meshMatcher,relocator,vrmHumanoid,vrmSpring{Format,Loader}}.ts"],
    rules: {
      "no-restricted-syntax": [
        "error",
        { selector: "Identifier[name=/^_[a-z]/]", message: "Export uses only Babylon's public API." },
      ],
    },
  },
  { files: ["src/inspector/**"], rules: forbid(barrel, throughCore, noCommandLine) },
  { files: ["src/cli/**"], rules: forbid(barrel, panels, noInspector) },
  inOrder("kernel", KERNEL, noBabylon, noCommandLine),
  inOrder("components", COMPONENTS, barrel, panels, throughCore, noInspector, noCommandLine),
  inOrder("inspector", INSPECTOR, barrel, panels, throughCore, noService, noCommandLine),
  inOrder("cli", CLI, barrel, panels, noInspector),
);
