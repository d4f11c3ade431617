import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findChromium, serve } from "../../scripts/chromium.js";

let folder;
beforeAll(() => {
  folder = mkdtempSync(join(tmpdir(), "drape-chromium-"));
  for (const name of ["chromium", "other"]) writeFileSync(join(folder, name), "", { mode: 0o755 });
  mkdirSync(join(folder, "site"));
  writeFileSync(join(folder, "site/index.html"), "Hello");
});
afterAll(() => rmSync(folder, { recursive: true }));

test("Chromium is found on PATH, unless DRAPE_CHROMIUM names another", () => {
  expect(findChromium({ PATH: folder })).toEqual({ path: join(folder, "chromium") });
  expect(findChromium({ PATH: folder, DRAPE_CHROMIUM: join(folder, "other") })).toEqual({ path: join(folder, "other") });
});

test("a missing browser has a reason, and a wrong setting does not fall back to PATH", () => {
  expect(findChromium({ PATH: join(folder, "site") }).reason).toMatch(/no Chromium on PATH/);
  expect(findChromium({ PATH: folder, DRAPE_CHROMIUM: join(folder, "site") }).reason).toMatch(/not a program/);
});

test("a served folder gives its index page, and nothing from beside it", async () => {
  const server = await serve(join(folder, "site"));
  try {
    expect(await (await fetch(server.url)).text()).toBe("Hello");
    expect((await fetch(`${server.url}..%2Fother`)).status).toBe(404);
  } finally {
    await server.close();
  }
});
