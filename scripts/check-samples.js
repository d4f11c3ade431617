// Type-checks every ts and js sample in README.md and docs/ against the source.
// A sample need not import the package's names, nor say where its meshes come from: see `declarationOf`.
import globals from "globals";
import { readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import ts from "typescript";

const babylon = (path, name) => `import("@babylonjs/core/${path}.js").${name}`;
const CLIP = babylon("Animations/animationGroup", "AnimationGroup");

/** The types of the free variables that are not meshes. */
const TYPES = {
  scene: babylon("scene", "Scene"),
  engine: babylon("Engines/engine", "Engine"),
  skeleton: babylon("Bones/skeleton", "Skeleton"),
  container: babylon("assetContainer", "AssetContainer"),
  animationGroups: `${CLIP}[]`,
  walk: CLIP,
  cloth: 'import("babylon-drape").ClothBehavior',
  layers: 'import("babylon-drape/kernel").PosedMesh[]',
  link: "HTMLAnchorElement",
  text: "string",
  json: "string",
  process: "{ exitCode?: number }",
  DRAPE: 'typeof import("babylon-drape") & { kernel: typeof import("babylon-drape/kernel") }',
};
const ARRAYS = /^(queries|origins|directions)$|[pP]ositions$/;

const { exports: entries } = JSON.parse(readFileSync("package.json", "utf8"));
const sourceOfEntry = Object.fromEntries(
  Object.entries(entries)
    .filter(([, { types }]) => types)
    .map(([key, { types }]) => [
      `babylon-drape${key.slice(1)}`,
      resolve(types.replace("dist", "src").replace(".d.ts", ".ts")),
    ]),
);
const config = ts.parseJsonConfigFileContent(
  ts.readConfigFile("tsconfig.json", ts.sys.readFile).config,
  ts.sys,
  resolve("."),
);
const paths = Object.fromEntries(Object.entries(sourceOfEntry).map(([entry, file]) => [entry, [file]]));
const options = { ...config.options, paths, noEmit: true };

function samplesIn(file) {
  const text = readFileSync(file, "utf8");
  return [...text.matchAll(/^ *```(?:ts|js|typescript|javascript)\n([^]*?)^ *```/gm)].map(({ 1: code, index }) => ({
    file,
    code,
    line: text.slice(0, index).split("\n").length + 1,
  }));
}

/** The entry point that each public name comes from; the first, if several have it. */
function publicNames(program) {
  const checker = program.getTypeChecker();
  return new Map(
    Object.entries(sourceOfEntry)
      .reverse()
      .flatMap(([entry, file]) =>
        checker
          .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)))
          .map(({ name }) => [name, entry]),
      ),
  );
}

/** A free variable is a mesh unless it is listed above: a `Mesh`, or `MeshData` in a sample that uses the kernel alone. */
function declarationOf(name, entryOf, isKernel) {
  if (entryOf.has(name)) return `import { ${name} } from "${entryOf.get(name)}";`;
  if (Object.hasOwn(TYPES, name)) return `declare const ${name}: ${TYPES[name]};`;
  if (!/^[a-z]/.test(name) || name in globals.browser || name in globals.builtin) return "";
  const mesh = isKernel ? 'import("babylon-drape/kernel").MeshData' : babylon("Meshes/mesh", "Mesh");
  return `declare const ${name}: ${ARRAYS.test(name) ? "Float32Array" : mesh};`;
}

/** The sample as a module, on the same lines. Its statements stand in a block, so that its own names hide the declared ones. */
function moduleOf({ code }, entryOf) {
  const tree = ts.createSourceFile("sample.ts", code, options.target);
  const namesIn = (node, names = new Set()) => {
    if (ts.isIdentifier(node) && ts.identifierToKeywordKind(node) === undefined) names.add(node.text);
    ts.forEachChild(node, (child) => void namesIn(child, names));
    return names;
  };
  const imports = tree.statements.filter(ts.isImportDeclaration);
  const imported = new Set(imports.flatMap((node) => [...namesIn(node)]));
  const isKernel = [...namesIn(tree)].some(
    (name) => /^[A-Z]|Obj$/.test(name) && entryOf.get(name) === "babylon-drape/kernel",
  );
  const declarations = [...namesIn(tree)]
    .filter((name) => !imported.has(name))
    .map((name) => declarationOf(name, entryOf, isKernel));
  const start = imports.at(-1)?.end ?? 0;
  return `${code.slice(0, start)}{${code.slice(start)}}\n${declarations.join("\n")}\nexport {};`;
}

const host = ts.createCompilerHost(options);
const parsed = new Map();
const read = host.getSourceFile;
host.getSourceFile = (name, ...rest) => parsed.get(name) ?? parsed.set(name, read(name, ...rest)).get(name);

const roots = [...Object.values(sourceOfEntry), ...config.fileNames.filter((name) => name.endsWith(".d.ts"))];
const entryOf = publicNames(ts.createProgram(roots, options, host));
const pages =
  process.argv.length > 2
    ? process.argv.slice(2)
    : [
        "README.md",
        ...readdirSync("docs")
          .filter((name) => name.endsWith(".md"))
          .map((name) => `docs/${name}`),
      ];
const samples = pages
  .flatMap(samplesIn)
  .map((sample, i) => ({ ...sample, path: resolve(`sample${i}.ts`).replaceAll("\\", "/") }));
for (const sample of samples)
  parsed.set(sample.path, ts.createSourceFile(sample.path, moduleOf(sample, entryOf), options.target));
const program = ts.createProgram(
  [...roots, ...samples.map(({ path }) => path)],
  { ...options, verbatimModuleSyntax: false },
  host,
);

for (const { file, line, path } of samples) {
  const source = program.getSourceFile(path);
  for (const { start, messageText } of [
    ...program.getSyntacticDiagnostics(source),
    ...program.getSemanticDiagnostics(source),
  ]) {
    console.error(
      `${file}:${line + source.getLineAndCharacterOfPosition(start).line}: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`,
    );
    process.exitCode = 1;
  }
}
console.log(`${samples.length} samples checked.`);
