import { spawnSync } from "node:child_process";

/** Runs `npm run jest` with more in its environment. True if the tests passed. */
export function jestPasses(args, env) {
  const options = { stdio: "inherit", env: { ...process.env, ...env }, shell: process.platform === "win32" };
  return spawnSync("npm", ["run", "--silent", "jest", "--", ...args], options).status === 0;
}
