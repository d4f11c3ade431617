import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findChromium } from "../../scripts/chromium.js";

let folder;
beforeAll(() => {
  folder = mkdtempSync(join(tmpdir(), "drape-chromium-"));
  for (const name of ["chromium", "other"]) writeFileSync(join(folder, name), "", { mode: 0o755 });
  mkdirSync(join(folder, "site"));
});
afterAll(() => rmSync(folder, { recursive: true }));

test("Chromium is found on PATH, unless DRAPE_CHROMIUM names another", () => {
  expect(findChromium({ PATH: folder })).toEqual({ path: join(folder, "chromium") });
  expect(findChromium({ PATH: folder, DRAPE_CHROMIUM: join(folder, "other") })).toEqual({
    path: join(folder, "other"),
  });
});

test("a missing browser has a reason, and a wrong setting does not fall back to PATH", () => {
  expect(findChromium({ PATH: join(folder, "site") }).reason).toMatch(/no Chromium on PATH/);
  expect(findChromium({ PATH: folder, DRAPE_CHROMIUM: join(folder, "site") }).reason).toMatch(/not a program/);
});
