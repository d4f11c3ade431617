// Runs one row, and sends its result to the parent process.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { modelNames, MODELS, ROOT, rowsOf } from "./inNode.js";
import { runRow } from "./rows.js";
import { setClock } from "./timing.js";

const { suite, name, search, cpu } = JSON.parse(process.argv[2]);
if (cpu) setClock(() => Object.values(process.cpuUsage()).reduce((user, system) => user + system) / 1000);

const read = (folder) => async (path) => new Uint8Array(await readFile(join(folder, path)));
const context = {
  isBrowser: false,
  search,
  models: modelNames(),
  readModel: read(MODELS),
  readPackageFile: read(join(ROOT, "node_modules")),
};
process.send(
  await runRow(
    (await rowsOf(suite)).find((row) => row.name === name),
    context,
  ),
  () => process.exit(),
);
