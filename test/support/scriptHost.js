// The process behind `runScript`. Each message names a script, which runs afresh on modules that stay loaded.
import { pathToFileURL } from "node:url";

const ownEnv = process.env;
let count = 0;

process.on("message", async ({ script, args, env }) => {
  let printed;
  console.log = (line) => (printed = line);
  Object.assign(process, { argv: [process.execPath, script, ...args], env: { ...ownEnv, ...env } });
  try {
    await import(`${pathToFileURL(script)}?${count++}`);
    process.send({ printed });
  } catch (error) {
    process.send({ error: error.stack });
  }
});
