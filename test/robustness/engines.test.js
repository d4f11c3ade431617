// Real engines in Chromium, judged by the area of their pixels.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describeInBrowser, serve } from "../browser/harness.js";
import { writeGlobalBabylon } from "../package/globalBabylon.js";

/** A square metre is 24 by 24 pixels, so a row or a column more is 0.04. */
const area = (squareMetres) => expect.closeTo(squareMetres, 0.7);
const [NOTHING, HANGING] = [
  { red: area(0), shadow: area(0) },
  { red: area(1), shadow: area(1) },
];

describeInBrowser("cloth in a page", (newPage) => {
  let folder, server;
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "babylon-drape-"));
    writeGlobalBabylon(join(folder, "babylon.js"));
    server = await serve(folder, "dist", "test/robustness/page");
  });
  afterAll(async () => {
    await server?.close();
    rmSync(folder, { recursive: true, force: true });
  });

  /** The scenario starts from a script of the page: a debugger's own calls are exempt from the page's policy. */
  async function play(call, policy) {
    const scripts = ["babylon", "babylon-drape.global", "stage", "play"].map(
      (name) => `<script src="${name}.js"></script>`,
    );
    const head = `<meta http-equiv="Content-Security-Policy" content="script-src ${policy}"><link rel="icon" href="data:,">`;
    writeFileSync(join(folder, "index.html"), `<!doctype html>${head}<body>${scripts.join("")}`);
    writeFileSync(join(folder, "play.js"), `globalThis.done = scenarios.${call};`);
    const page = await newPage();
    await page.goto(server.url);
    return page.evaluate(() => globalThis.done);
  }
  const ALLOWING = "'self' 'wasm-unsafe-eval'";

  test.each(["WebGL2", "WebGPU"])(
    "is drawn by %s where it hangs, with its shadow, until it is removed",
    async (kind) => {
      expect(await play(`hang("${kind}")`, ALLOWING)).toEqual({ level: NOTHING, hanging: HANGING, removed: NOTHING });
    },
  );

  const MORPHED = ["WebGL2", "WebGPU"].flatMap((kind) =>
    [1, 8].flatMap((n) => [
      [kind, n, true],
      [kind, n, false],
    ]),
  );
  test.each(MORPHED)(
    "is morphed once by %s, with %i subdivisions (targets in a texture: %s)",
    async (kind, n, inTexture) => {
      // The shadow is 18 pixels wide, and would be 15.
      const once = { red: expect.closeTo(0.75, 1), shadow: expect.closeTo(0.75, 1) };
      expect(await play(`morph("${kind}", ${n}, ${inTexture})`, ALLOWING)).toEqual({ asCloth: once, removed: once });
    },
  );

  test.each(["WebGL2", "WebGPU"])("has its LOD level drawn by %s where it hangs", async (kind) => {
    expect(await play(`level("${kind}")`, ALLOWING)).toEqual({ isLevel: true, hanging: HANGING, removed: NOTHING });
  });

  // Tilted by 30°, the sheet shows half of its area.
  test("is drawn again after the context is lost and restored, and so is the mesh under it", async () => {
    expect(await play("loseContext()", ALLOWING)).toMatchObject({
      asleep: true,
      restored: HANGING,
      skinned: { red: area(0.5) },
    });
  });

  test("under a policy that forbids wasm gives one clear error, and the mesh keeps its skinning", async () => {
    expect(await play("withoutWasm()", "'self'")).toMatchObject({
      code: "WASM_UNAVAILABLE",
      message: expect.stringContaining("'wasm-unsafe-eval'"),
      skinned: { red: area(0.5) },
    });
  });
});
