// Real models and independent measurements live beside the repository, in ../shared. Without them, tests skip.
import { existsSync } from "node:fs";
import { resolve } from "node:path";

export const sharedPath = (path) => resolve("../shared", path);
export const hasShared = existsSync(sharedPath("models")) && existsSync(sharedPath("judge"));

/** `test`, or a skipped test whose title gives the reason. */
export function testWithShared(title, body, timeout) {
  if (hasShared) test(title, body, timeout);
  else test.skip(`${title} (needs the models in ../shared)`, body);
}
