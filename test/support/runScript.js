// Measuring is many times slower inside jest, and a new process takes seconds to load Babylon. So the scripts that a test
// file runs share one process.
import { fork } from "node:child_process";

let host;
afterAll(() => host?.kill());

/** Gives the JSON that a script prints last. */
export async function runScript(script, args, env = {}) {
  // A host whose script has not answered is not used again.
  const own = host ?? fork("test/support/scriptHost.js", { execArgv: [] });
  host = undefined;
  own.send({ script, args, env });
  const { printed, error } = await new Promise((resolve) => {
    own.removeAllListeners("exit").once("message", resolve);
    own.once("exit", (code) => resolve({ error: `${script} exited with ${code}` }));
  });
  if (error) {
    own.kill();
    throw new Error(error);
  }
  host = own;
  return JSON.parse(printed);
}
