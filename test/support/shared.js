// Real models and independent measurements live beside the repository, in ../shared. Without them, tests skip.
import { existsSync } from "node:fs";
import { resolve } from "node:path";

export const sharedPath = (path) => resolve("../shared", path);
export const hasShared = existsSync(sharedPath("models")) && existsSync(sharedPath("judge"));

/** `test`, or a skipped test whose title gives the reason. */
export function testWithShared(title, body, timeout) {
  if (hasShared) return test(title, body, timeout);
  const withReason = `${title} (needs the models in ../shared)`;
  process.stderr.write(`SKIP ${withReason}\n`); // jest lists no titles for a file whose tests all skip
  test.skip(withReason, body);
}
