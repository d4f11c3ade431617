import { reprojectInSteps, writeObj } from "../../kernel/core.js";
import { readObjAsync } from "../files/objFile.js";
import { checkOutputAsync, type OutputOptions, writeWholeAsync } from "../io/disk.js";
import { quoted, report, withStepsAsync } from "../io/terminal.js";

interface Options extends OutputOptions {
  source: string;
  levels?: number;
  maxDistance?: number;
}

export async function reprojectAsync(input: string, options: Options): Promise<void> {
  const { output, levels, maxDistance } = options;
  const [cage, source] = [await readObjAsync(input), await readObjAsync(options.source)];
  await checkOutputAsync(output, [".obj"], [input, options.source], options.overwrite);
  const result = await withStepsAsync(
    options,
    "Reprojecting",
    reprojectInSteps(source.mesh, cage.mesh, { levels, maxDistance }),
  );
  await writeWholeAsync(output, writeObj(result.sculpt.evaluate()));
  report(options, { output, levels: result.sculpt.topLevel, ...result.report }, [
    `${result.report}`,
    `Wrote ${quoted(output)}`,
  ]);
}
