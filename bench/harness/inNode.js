import { fork } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { cpus } from "node:os";
import { join, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";

export const ROOT = resolve(import.meta.dirname, "../..");
export const MODELS = resolve(ROOT, "../shared/models");

export const suitePath = (suite) => join(ROOT, "bench", `${suite}.js`);
export const rowsOf = async (suite) => (await import(pathToFileURL(suitePath(suite)))).rows;

export function suiteNames() {
  const scripts = readdirSync(join(ROOT, "bench"))
    .filter((file) => file.endsWith(".js"))
    .map((file) => file.slice(0, -3));
  return scripts.filter((suite) => /^export const rows\b/m.test(readFileSync(suitePath(suite), "utf8"))).sort();
}

export const modelNames = () =>
  existsSync(MODELS) ? readdirSync(MODELS, { recursive: true }).map((path) => path.replaceAll(sep, "/")) : [];

export const machine = () => `${cpus()[0].model.trim()}, ${cpus().length} cores`;

/** Runs each row in a process of its own: what an earlier row left in the engine has slowed a peer threefold. */
export function inNode({ search, cpu }) {
  const run = (suite, name) =>
    new Promise((resolve) => {
      const script = join(import.meta.dirname, "rowProcess.js");
      const options = { execArgv: [...process.execArgv, "--expose-gc"], stdio: [0, 2, 2, "ipc"] };
      fork(script, [JSON.stringify({ suite, name, search, cpu })], options)
        .on("message", resolve)
        .on("close", (code, signal) => resolve({ name, faults: [`its process ended with ${signal ?? code}`] }));
    });
  return { key: "Node", description: `Node ${process.versions.node} on ${machine()}`, run, close() {} };
}
