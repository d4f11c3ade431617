// Keeps the latest figure of each row in bench/results.json, and draws the table and the chart of docs/performance.md from it.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { barsOf } from "../../scripts/plot.js";
import { figureOf, meetsTarget, targetOf, timesOf } from "./rows.js";

const [OPENING, CLOSING] = ["<!-- bench -->", "<!-- /bench -->"];
const ENVIRONMENTS = ["Node", "Chromium"];

/** The page's text before and after the generated part. */
export function splitPage(root) {
  const path = join(root, "docs/performance.md");
  const [before, rest] = existsSync(path) ? readFileSync(path, "utf8").split(OPENING) : [];
  const after = rest?.split(CLOSING)[1];
  if (after === undefined) throw new Error(`docs/performance.md needs the lines ${OPENING} and ${CLOSING}.`);
  return { path, before, after };
}

/** `rows` are those of every suite, in order. A row that has no figure among `results` keeps its stored one. */
export function publish(root, rows, { key, description }, results) {
  const { path, before, after } = splitPage(root);
  const store = join(root, "bench/results.json");
  const stored = existsSync(store) ? JSON.parse(readFileSync(store, "utf8")) : {};
  const latest = ({ name }) => {
    const { figure, ours, peer, against } = results.find((result) => result.name === name) ?? {};
    return [name, figure === undefined ? stored[key]?.rows[name] : { figure, ours, peer, against }];
  };
  stored[key] = { description, rows: Object.fromEntries(rows.map(latest)) };
  writeFileSync(
    store,
    `${JSON.stringify(stored, (_, value) => (typeof value === "number" ? +value.toPrecision(4) : value), 2)}\n`,
  );

  const keys = ENVIRONMENTS.filter((each) => stored[each]);
  const lines = rows
    .map((row) => ({
      row,
      figures: keys.map((each) => stored[each].rows[row.name] && { ...row, ...stored[each].rows[row.name] }),
    }))
    .filter(({ figures }) => figures.some(Boolean));
  writeFileSync(join(root, "docs/images/performance.svg"), chartOf(keys, lines));
  const machines = `Measured in ${keys.map((each) => stored[each].description).join(", and in ")}. A figure in bold misses its target.`;
  const chart = "![How many times as fast as the peer each row is](images/performance.svg)";
  writeFileSync(path, `${before}${OPENING}\n${tableOf(keys, lines)}\n\n${machines}\n\n${chart}\n${CLOSING}${after}`);
}

function tableOf(keys, lines) {
  const cell = (result) => (!result ? "" : meetsTarget(result) ? figureOf(result) : `**${figureOf(result)}**`);
  const header = ["Work", "Against", "Target", ...keys, `Ours / peer in ${keys[0]} (ms)`];
  const body = lines.map(({ row, figures }) => [
    row.title,
    figures.find(Boolean).against ?? "",
    targetOf(row),
    ...figures.map(cell),
    timesOf(figures[0] ?? {}),
  ]);
  return [header, header.map(() => "---"), ...body].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function chartOf(keys, lines) {
  const bars = lines
    .filter(({ row }) => row.atLeast !== undefined && !row.unit)
    .map(({ row, figures }) => ({
      label: row.title,
      mark: row.atLeast,
      values: figures.map((result) => result?.figure),
    }));
  return barsOf({ title: "Times as fast as the peer", series: keys, markLabel: "target", bars });
}
