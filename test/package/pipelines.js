// A studio's pipeline, on the installed package: the commands, the validator, both optimisers, and then a page.
import { buildSync } from "esbuild";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeInBrowser, serve } from "../browser/harness.js";
import { figureGlb, objOf, verticesIn } from "../cli/support.js";
import { errorsIn } from "../gltf/support.js";
import { average, greatest, norm, smallest } from "../support/geometry.js";
import { isLong, testIfLong } from "../support/long.js";
import { optimised, OPTIMISERS } from "../support/optimisers.js";
import { ball, cuboid, square } from "../support/shapes.js";
import { hasShared, sharedPath, testWithShared } from "../support/shared.js";
import { motionGap } from "./motionGap.js";
import { run } from "./project.js";

const model = (path) => sharedPath(`models/${path}`);
const AVATARS = [
  "strangers/witch.glb",
  ...(isLong
    ? [
        "avatars/mh_female_skirt.glb",
        "avatars/mh_female_layered.glb",
        "avatars/kaykit_mage.glb",
        "strangers/sophia.glb",
      ]
    : []),
];

export function testPipelines(folderOf) {
  const path = (name) => join(folderOf(), name);
  const command = (...args) =>
    JSON.parse(run(folderOf(), "node", "node_modules/.bin/babylon-drape", ...args, "--json"));
  const written = () => verticesIn(readFileSync(path("out.obj")));

  test("npx runs the command, and its help has an example of each", () => {
    const help = run(folderOf(), "npx", "--no", "--", "babylon-drape", "--help");
    for (const name of ["inspect", "check", "drape", "wrap", "reproject", "simulate"])
      expect(help).toContain(`babylon-drape ${name} `);
  });

  test("wrap and reproject land on a sphere, and a cloth comes to lie on it", () => {
    const shapes = {
      sphere: ball(0.25),
      cage: cuboid([0, 0, 0], [0.28, 0.28, 0.28]),
      cloth: square(15, 1, 0.3),
      patch: square(9, 0.3, 0.4),
    };
    for (const [name, shape] of Object.entries(shapes)) writeFileSync(path(`${name}.obj`), objOf(shape));
    // The sphere's facets lie up to 3 mm inside it.
    const offSphere = (radius) => greatest(written().map((point) => Math.abs(norm(point) - radius)));
    command("wrap", "patch.obj", "--target", "sphere.obj", "--offset", "0.05", "-o", "out.obj");
    expect(offSphere(0.3)).toBeLessThan(0.005);
    command("reproject", "cage.obj", "--source", "sphere.obj", "--levels", "3", "-o", "out.obj");
    expect(offSphere(0.25)).toBeLessThan(0.005);
    expect(written().length).toBeGreaterThanOrEqual(6 * 4 ** 3 + 2);
    command("simulate", "cloth.obj", "--collider", "sphere.obj", "--fabric", "silk", "--seconds", "1", "-o", "out.obj");
    const heights = written().map(([, y]) => y);
    expect(smallest(written().map(norm))).toBeGreaterThan(0.245);
    expect([greatest(heights) < 0.27, greatest(heights) > 0.245, smallest(heights) < 0]).toEqual([true, true, true]);
  });

  testWithShared("the commands run on real files", () => {
    const [skirt, body] = [model("garments/skirt.obj"), model("garments/body_female.obj")];
    expect(command("wrap", skirt, "--target", body, "-o", "out.obj")).toMatchObject({ vertices: expect.any(Number) });
    expect(written().length).toBe(395);
    command(
      "reproject",
      model("sculpts/spot_control_mesh.obj"),
      "--source",
      model("sculpts/spot_quadrangulated.obj"),
      "--levels",
      "2",
      "-o",
      "out.obj",
    );
    expect(written().length).toBe(2930);
    command("simulate", skirt, "--seconds", "0.1", "-o", "out.obj");
    const heightOf = (points) => average(points.map(([, y]) => y));
    // Free fall is g t² / 2, or 49 mm, less damping and the air.
    expect(heightOf(verticesIn(readFileSync(skirt))) - heightOf(written())).toBeCloseTo(0.045, 2);
    expect(command("inspect", model("strangers/godette.vrm"))).toMatchObject({
      isHumanoid: true,
      behaviors: [{ type: "SpringBone" }],
    });
    expect(command("check", model("strangers/soldier.glb"), "--max-depth", "0.1").passed).toBe(true);
  });

  describeInBrowser(
    "a draped file is valid after each optimiser, and its cloth moves within 2 cm RMS of before",
    (newPage) => {
      beforeAll(() => {
        buildSync({
          entryPoints: [path("motionPage.js")],
          outfile: path("motion.bundle.js"),
          bundle: true,
          logLevel: "error",
        });
        cpSync("node_modules/@babylonjs/core/assets/meshopt/meshopt_decoder.js", path("meshopt_decoder.js"));
      });

      async function expectToSurvive(input) {
        const { behaviors } = command("drape", input, "-o", "draped.glb");
        const draped = new Uint8Array(readFileSync(path("draped.glb")));
        const [server, page] = [await serve(folderOf()), await newPage()];
        const motionOf = async (bytes) => {
          expect(await errorsIn(bytes)).toEqual([]);
          writeFileSync(path("shown.glb"), bytes);
          const motion = JSON.parse(
            await page.evaluate(async () =>
              JSON.stringify(await globalThis.motionOf(`shown.glb?${Math.random()}`, /^walk/i)),
            ),
          );
          expect(motion).toMatchObject({ errors: [], types: behaviors.map(({ type }) => type).sort() });
          return motion;
        };
        try {
          await page.goto(`${server.url}motion.html`);
          const before = await motionOf(draped);
          expect(before.types).toContain("Cloth");
          for (const tool of OPTIMISERS)
            expect(motionGap(before, await motionOf(optimised(tool, draped)))).toBeLessThan(0.02);
        } finally {
          await server.close();
        }
      }

      (hasShared ? testIfLong : test)("the gallery's figure", async () => {
        writeFileSync(path("figure.glb"), await figureGlb());
        await expectToSurvive("figure.glb");
      });
      for (const file of AVATARS) testWithShared(file, () => expectToSurvive(model(file)), 600_000);
    },
  );
}
