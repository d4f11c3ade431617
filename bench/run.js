// `npm run bench`. harness/rows.js says how to add a suite.
import { parseArgs } from "node:util";
import { inChromium } from "./harness/inChromium.js";
import { inNode, ROOT, rowsOf, suiteNames } from "./harness/inNode.js";
import { publish, splitPage } from "./harness/publish.js";
import { describeResult } from "./harness/rows.js";

const USAGE = `Usage: npm run bench -- [SUITE or ROW]... [options]
  --list     Name the suites and their rows
  --browser  Run in Chromium instead of Node
  --write    Put the figures in docs/performance.md; rows that were not run keep theirs
  --json     Print the results as JSON
  --cpu      Count the process's CPU time, for a busy machine (Node only)
  --search   Find the cloth peers' cheapest efforts again (minutes a scene)`;

function refuse(reason) {
  console.error(`${reason}\n${USAGE}`);
  process.exit(2);
}

function readArguments() {
  const options = Object.fromEntries(USAGE.match(/(?<=^ {2}--)\w+/gm).map((name) => [name, { type: "boolean" }]));
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    if (values.cpu && values.browser) throw new Error("--cpu cannot measure a page.");
    if (values.write) splitPage(ROOT);
    return { ...values, names: positionals };
  } catch (error) {
    return refuse(error.message);
  }
}

async function rowsIn(suites) {
  const lists = await Promise.all(suites.map(rowsOf));
  return lists.flatMap((rows, i) => rows.map((row) => ({ ...row, suite: suites[i] })));
}

/** A suite that is not needed is not loaded. */
async function select(names) {
  const suites = suiteNames();
  if (names.every((name) => suites.includes(name))) return rowsIn(names.length > 0 ? [...new Set(names)] : suites);
  const rows = await rowsIn(suites);
  const unknown = names.find((name) => !suites.includes(name) && !rows.some((row) => row.name === name));
  if (unknown) refuse(`There is no suite or row "${unknown}". The suites are ${suites.join(", ")}.`);
  return rows.filter(({ suite, name }) => names.includes(suite) || names.includes(name));
}

const args = readArguments();
const rows = await select(args.names);
if (args.list) {
  for (const { suite, name, title } of rows) console.log(`${suite.padEnd(12)} ${name.padEnd(28)} ${title}`);
  process.exit(0);
}

const environment = await (args.browser ? inChromium : inNode)(args);
const results = [];
try {
  if (!args.json) console.log(environment.description);
  for (const { suite, name } of rows) {
    results.push(await environment.run(suite, name));
    if (!args.json) console.log(describeResult(results.at(-1)));
  }
} finally {
  await environment.close();
}
const failed = results.some(({ faults }) => faults.length > 0);
if (args.json) console.log(JSON.stringify({ environment: environment.description, results }));
if (args.write && !failed) {
  const listed = (await rowsIn(suiteNames())).filter(({ isUnlisted }) => !isUnlisted);
  publish(ROOT, listed, environment, results);
}
process.exitCode = failed ? 1 : 0;
