// A suite is a file in bench/ that exports `rows`. It runs in Node and in a page, so it reads files only through `context`.
//
// A row:
//   name       For the command line and the stored results.
//   title      For the table.
//   atLeast    The figure is the peer's time over ours, and should reach this; or
//   atMost     the figure is ours over the peer's, and should stay under this.
//   aim        Optional: a figure worth trying for.
//   unit       Optional, for a figure that is no ratio.
//   isUnlisted Optional: keeps it out of docs/performance.md.
//   models     Optional: paths under ../shared/models. Without them the row is skipped.
//   run(context) => { ours, peer, against, faults, note }, in milliseconds; or { figure, ... } to give the figure itself;
//              or { skipped: reason }. Any fault, such as a wrong answer, voids the figure and fails the run.
//
// The context: readModel(path) and readPackageFile(path under node_modules) resolve to bytes; `isBrowser`; and `search`,
// which is set by --search.

/** Runs a row. It never throws: an error is a fault. */
export async function runRow({ run, models = [], ...row }, context) {
  const missing = models.find((model) => !context.models.includes(model));
  if (missing) return { ...row, faults: [], skipped: `needs ${missing} in ../shared/models` };
  try {
    const result = { ...row, faults: [], ...(await run(context)) };
    if (result.skipped) return result;
    const figure = result.figure ?? (row.atMost === undefined ? result.peer / result.ours : result.ours / result.peer);
    if (result.faults.length === 0 && !Number.isFinite(figure)) result.faults = ["nothing was measured"];
    return { ...result, figure: result.faults.length === 0 ? figure : undefined };
  } catch (error) {
    return { ...row, faults: [String(error.stack ?? error)] };
  }
}

export const meetsTarget = ({ figure, atLeast = -Infinity, atMost = Infinity }) =>
  figure >= atLeast && figure <= atMost;

const short = (value) => String(Number(value.toPrecision(value < 1 ? 2 : 3)));
const withUnit = (value, unit) => (unit ? `${Math.round(value)} ${unit}` : `${short(value)}×`);

export const figureOf = ({ figure, unit }) => withUnit(figure, unit);

export function targetOf({ atLeast, atMost, unit }) {
  if (atLeast !== undefined) return `≥ ${withUnit(atLeast, unit)}`;
  return atMost === undefined ? "" : `≤ ${withUnit(atMost, unit)}`;
}

export const timesOf = ({ ours, peer }) => [ours, peer].filter(Number.isFinite).map(short).join(" / ");

export function describeResult(result) {
  const { name, skipped, faults, against, note, aim, unit } = result;
  const start = name.padEnd(28);
  if (skipped) return `${start} skipped: ${skipped}`;
  if (faults.length > 0) return [`${start} FAILED`, ...faults.map((fault) => `    ${fault}`)].join("\n");
  const target = [targetOf(result), aim && `aim ${withUnit(aim, unit)}`, !meetsTarget(result) && "MISSED"]
    .filter(Boolean)
    .join(", ");
  const details = [timesOf(result) && `${timesOf(result)} ms`, against && `against ${against}`, note]
    .filter(Boolean)
    .join("; ");
  return `${start} ${figureOf(result).padStart(9)}  ${target.padEnd(24)} ${details}`.trimEnd();
}
