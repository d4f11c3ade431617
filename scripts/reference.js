// Writes docs/reference.md from the built package's parameter tables. With --check, it only compares.
import { readFileSync, writeFileSync } from "node:fs";
import * as drape from "babylon-drape";

const PAGE = "docs/reference.md";

/** For each title, a module under dist/ and the name of its table. */
const FUNCTIONS = {
  configureDrape: ["components/scene/sceneParameters", "SCENE_PARAMETERS"],
  configureWorkers: ["components/workers/settings", "WORKER_PARAMETERS"],
  "fixClippingAsync and findClippingAsync": ["components/clipping/options", "CLIPPING_PARAMETERS"],
  guessLayerOrder: ["components/clipping/fixClipping", "ORDER_PARAMETERS"],
  transferSkinWeightsAsync: ["components/fit/transferSkinWeightsAsync", "TRANSFER_PARAMETERS"],
  wearAsync: ["components/wear/wearOptions", "WEAR_PARAMETERS"],
  parseDrapeAsync: ["components/saving/parse", "PARSE_PARAMETERS"],
  bakeToMesh: ["components/baking/bakeToMesh", "BAKE_PARAMETERS"],
  bakeToBonesAsync: ["components/baking/bakeToBones", "BAKE_TO_BONES_PARAMETERS"],
  recordClothAsync: ["components/baking/recordCloth", "RECORD_PARAMETERS"],
  DrapeOverlay: ["components/overlays/drapeOverlay", "OVERLAY_PARAMETERS"],
  "ClippingOverlay's properties": ["components/overlays/clippingOverlay", "CLIPPING_OVERLAY_PARAMETERS"],
  "A fabric's values": ["kernel/core", "FABRIC_PARAMETERS"],
};
const KERNEL = {
  ClothSim: ["kernel/core", "CLOTH_PARAMETERS"],
  "ClothSim's addCollider": ["kernel/core", "COLLIDER_BODY_PARAMETERS"],
  shrinkwrap: ["kernel/core", "SHRINKWRAP_PARAMETERS"],
  SurfaceDeform: ["kernel/core", "SURFACE_DEFORM_PARAMETERS"],
  reproject: ["kernel/core", "REPROJECT_PARAMETERS"],
  transferSkinWeights: ["kernel/core", "SKIN_TRANSFER_PARAMETERS"],
  solidify: ["kernel/fit/solidify", "SOLIDIFY_PARAMETERS"],
  "findClipping and fixClipping": ["kernel/clipping/fixClipping", "CLIPPING_SEARCH_PARAMETERS"],
};

const literal = (value) =>
  Array.isArray(value)
    ? `[${value.map(literal).join(", ")}]`
    : typeof value === "number"
      ? String(value)
      : JSON.stringify(value);
const cell = (text) => text.replaceAll("|", "\\|");

/** Each parameter is described once. A later table that has the same one points back to it. */
const firstSeenIn = new Map();

function section(title, table) {
  const shared = new Map();
  const rows = Object.entries(table).flatMap(([name, parameter]) => {
    const earlier = firstSeenIn.get(parameter);
    if (earlier) return shared.set(earlier, [...(shared.get(earlier) ?? []), `\`${name}\``]) && [];
    firstSeenIn.set(parameter, title);
    const { default: value, unit = "", expects, help } = parameter;
    return `| \`${name}\` | ${value === undefined ? "" : `\`${literal(value)}\``} | ${unit} | ${cell(expects)} | ${cell(help)} |`;
  });
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w ]/g, "")
      .replaceAll(" ", "-");
  return [
    `### ${title}`,
    ...(rows.length > 0
      ? [["| Option | Default | Unit | Takes | Meaning |", "| --- | --- | --- | --- | --- |", ...rows].join("\n")]
      : []),
    ...[...shared].map(([earlier, names]) => `As for [${earlier}](#${anchorOf(earlier)}): ${names.join(", ")}.`),
  ];
}

async function sections(list) {
  const tables = await Promise.all(
    Object.values(list).map(async ([path, name]) => (await import(`../dist/${path}.js`))[name]),
  );
  return Object.keys(list).flatMap((title, i) => section(title, tables[i]));
}

const behaviors = Object.entries(drape)
  .filter(([, value]) => value.prototype instanceof drape.DrapeBehavior)
  .sort(([a], [b]) => Number(b === "ClothBehavior") - Number(a === "ClothBehavior"));
const text = `${[
  "# Parameter reference",
  "`npm run reference` writes this page from the tables that also check the options and fill the Inspector's panels. " +
    "`undefined` stands for an option's default. Lengths are in metres, whatever [the scene's units](limits.md#units). " +
    "For panels of your own, the tables are each Behavior's `parameters`, `CLIPPING_PARAMETERS` and `OVERLAY_PARAMETERS`.",
  "## Behaviors",
  "Each option is also a property, and every Behavior takes `enabled`.",
  ...behaviors.flatMap(([name, Behavior]) => section(name, new Behavior().parameters)),
  "## Functions and scene settings",
  ...(await sections(FUNCTIONS)),
  "### exportDrapeGlbAsync and showDrapeInspector",
  "They take Babylon's own options: those of `GLTF2Export` and of `ShowInspector`. " +
    "[Saving](saving.md#gltf) has the glTF loader extension's `enabled` and `onError`.",
  "## The kernel",
  ...(await sections(KERNEL)),
].join("\n\n")}\n`;

if (!process.argv.includes("--check")) {
  writeFileSync(PAGE, text);
} else if (readFileSync(PAGE, "utf8") !== text) {
  console.error(`${PAGE} is out of date. Run npm run reference.`);
  process.exitCode = 1;
}
