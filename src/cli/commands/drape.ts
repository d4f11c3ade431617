import {
  bakeToBonesAsync,
  ClothBehavior,
  drapeAvatarAsync,
  drapeBehaviorsOf,
  SpringBoneBehavior,
} from "../../index.js";
import { carryAsync } from "../carry/carry.js";
import { packed, readGltfAsync } from "../files/gltfFile.js";
import { aboutFileAsync, checkOutputAsync, extensionOf, type OutputOptions, writeWholeAsync } from "../io/disk.js";
import { quoted, report, withProgressAsync } from "../io/terminal.js";
import { drawSheetAsync } from "../sheet/sheet.js";
import { readGarmentAsync, wearFileAsync } from "../stage/garments.js";
import { describeAvatar, describeBehaviors, describeRegions, millimetres, piercing } from "../stage/reports.js";
import { Stage } from "../stage/stage.js";

interface Options extends OutputOptions {
  wear?: string[];
  cloth: boolean;
  springs: boolean;
  clipping: boolean;
  bones?: boolean;
  sheet?: string;
}

export async function drapeAsync(input: string, options: Options): Promise<void> {
  const { output, overwrite, wear = [], cloth, springs, clipping, sheet } = options;
  const [stage, file, garments] = [
    new Stage(),
    await readGltfAsync(input),
    await Promise.all(wear.map(readGarmentAsync)),
  ];
  const inputs = [file, ...garments].flatMap(({ paths }) => paths);
  await checkOutputAsync(output, [".glb", ".gltf", ".vrm"], inputs, overwrite);
  if (sheet) await checkOutputAsync(sheet, [".png"], inputs, overwrite);

  const model = await stage.loadAsync(file);
  const { root, animationGroups } = model;
  const { all: behaviors } = drapeBehaviorsOf(stage.scene);
  const authored = [...behaviors];
  const worn = [];
  for (const garment of garments) worn.push(await wearFileAsync(garment, stage, model, options));
  const draped = await aboutFileAsync("cannot drape", input, () =>
    withProgressAsync(options, "Draping", (onProgress) =>
      drapeAvatarAsync(root, { animationGroups, cloth, springs, clipping, onProgress }),
    ),
  );
  const baked = [];
  for (const one of options.bones ? behaviors.filter((behavior) => behavior instanceof ClothBehavior) : []) {
    // A garment of several meshes is baked whole, by its first.
    const node = one.enabled && one.attachedNode?.name;
    if (typeof node !== "string") continue;
    const { error } = await withProgressAsync(options, "Baking", (onProgress) => bakeToBonesAsync(one, { onProgress }));
    baked.push({ node, error });
  }
  const hasNewSprings = behaviors.some((one) => one instanceof SpringBoneBehavior && !authored.includes(one));
  await carryAsync(stage, hasNewSprings);
  const bytes = packed(file, extensionOf(output) !== ".gltf");

  const [found, left] = [draped.report.clipping?.regions, draped.report.clipping?.remaining].map((all = []) =>
    piercing(all),
  );
  const [avatar, carried, remaining] = [
    describeAvatar(draped.report),
    describeBehaviors("It carries:", behaviors),
    describeRegions(left),
  ];
  if (sheet) await writeWholeAsync(sheet, await drawSheetAsync(model, found, options));
  await writeWholeAsync(output, bytes);
  const fixed = draped.report.clipping && { found: describeRegions(found).facts, remaining: remaining.facts };
  report(
    options,
    {
      output,
      ...avatar.facts,
      worn: worn.flatMap(({ facts }) => facts),
      clipping: fixed,
      baked,
      behaviors: carried.facts,
    },
    [
      ...worn.flatMap(({ lines }) => lines),
      ...avatar.lines,
      ...(fixed
        ? [
            `Clipping: ${found.length} regions up to ${millimetres(found[0]?.depth ?? 0)} deep were found, and ${left.length} are left.`,
          ]
        : []),
      ...remaining.lines,
      ...baked.map(({ node, error }) => `${quoted(node)} is baked to bones, within ${millimetres(error)} RMS.`),
      ...carried.lines,
      `Wrote ${quoted(output)}`,
    ],
  );
}
