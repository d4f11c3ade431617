import { reshapeObj, shrinkwrapInSteps } from "../../kernel/core.js";
import { readObjAsync } from "../files/objFile.js";
import { checkOutputAsync, type OutputOptions, writeWholeAsync } from "../io/disk.js";
import { quoted, report, withStepsAsync } from "../io/terminal.js";

interface Options extends OutputOptions {
  target: string;
  offset?: number;
  smoothing?: number;
}

export async function wrapAsync(input: string, options: Options): Promise<void> {
  const { output, offset, smoothing } = options;
  const [{ text, mesh }, target] = [await readObjAsync(input), await readObjAsync(options.target)];
  await checkOutputAsync(output, [".obj"], [input, options.target], options.overwrite);
  const { positions, hits } = await withStepsAsync(
    options,
    "Wrapping",
    shrinkwrapInSteps(mesh, target.mesh, { offset, smoothing }),
  );
  await writeWholeAsync(output, reshapeObj(text, mesh, positions));
  const vertices = positions.length / 3;
  report(options, { output, vertices, hits }, [
    `${hits} of ${vertices} vertices found the target.`,
    `Wrote ${quoted(output)}`,
  ]);
}
