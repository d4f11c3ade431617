import {
  avatarLayersOf,
  type ClippingLayer,
  type ClippingReport,
  drapeBehaviorsOf,
  findClippingAsync,
  fixClippingAsync,
  guessLayerOrder,
} from "../../index.js";
import { nodesOfLayer } from "../../components/clipping/layers.js";
import { drawsTriangles } from "../../components/mesh/faces.js";
import { readGltfAsync } from "../files/gltfFile.js";
import { checkOutputAsync, writeWholeAsync } from "../io/disk.js";
import { EXIT, report, type ReportOptions, withProgressAsync } from "../io/terminal.js";
import { drawSheetAsync } from "../sheet/sheet.js";
import { describeRegions, millimetres, piercing } from "../stage/reports.js";
import { type Model, Stage } from "../stage/stage.js";

interface Options extends ReportOptions {
  maxDepth: number;
  sheet?: string;
}

export async function checkAsync(input: string, options: Options): Promise<void> {
  const { maxDepth, sheet } = options;
  const [stage, file] = [new Stage(), await readGltfAsync(input)];
  if (sheet) await checkOutputAsync(sheet, [".png"], file.paths);
  const model = await stage.loadAsync(file);
  const plans = plansOf(model);
  const searchAsync = async (label: string, search: typeof findClippingAsync): Promise<ClippingReport[]> => {
    const [{ animationGroups }, reports] = [model, [] as ClippingReport[]];
    for (const layers of plans)
      reports.push(
        await withProgressAsync(options, label, (onProgress) => search(layers, { animationGroups, onProgress })),
      );
    return reports;
  };
  const reports = await searchAsync("Searching", findClippingAsync);
  const regions = piercing(reports.flatMap((one) => one.regions));
  if (sheet) {
    // After is with the file's own fix, or else with the one that it could have.
    if (!drapeBehaviorsOf(stage.scene).all.some(({ name }) => name === "ClippingFix"))
      await searchAsync("Fixing", fixClippingAsync);
    await writeWholeAsync(sheet, await drawSheetAsync(model, regions, options));
  }

  const poses = reports.reduce((sum, one) => sum + one.poses, 0);
  const tooDeep = regions.filter(({ depth }) => depth > maxDepth).length;
  const { facts, lines } = describeRegions(regions);
  const layers = plans.flat().map((layer) => nodesOfLayer(layer).map(({ name }) => name));
  const verdict = `${tooDeep} of ${regions.length} regions are deeper than ${millimetres(maxDepth)}, in ${poses} poses.`;
  report(options, { passed: tooDeep === 0, maxDepth, depth: regions[0]?.depth ?? 0, poses, layers, regions: facts }, [
    ...lines,
    `${tooDeep > 0 ? "Failed" : "Passed"}: ${plans.length > 0 ? verdict : "no mesh is worn over another."}`,
  ]);
  if (tooDeep > 0) process.exitCode = EXIT.failedCheck;
}

/** Without a rig there is no figure to read, and every surface is a layer. */
function plansOf({ root, meshes }: Model): ClippingLayer[][] {
  if (meshes.some(({ skeleton }) => skeleton)) return avatarLayersOf(root);
  const surfaces = meshes.filter(drawsTriangles);
  return surfaces.length > 1 ? [guessLayerOrder(surfaces)] : [];
}
