import { Bone } from "@babylonjs/core/Bones/bone.js";
import { ClothBehavior, drapeAsCode, serializeDrape, ShrinkwrapBehavior } from "babylon-drape";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";
import { expectDrapeError } from "../../support/errors.js";
import { makeScene, meshOf } from "../../support/scene.js";
import { curtain } from "../../support/shapes.js";
import { behaviorOn, buildStudio, gapBetween, motionOf, tune } from "./studio.js";

// Inside the project, so that the code's imports resolve.
mkdirSync("build", { recursive: true });
const folder = resolve(mkdtempSync("build/code-"));
afterAll(() => rmSync(folder, { recursive: true }));

async function run(name, code, scene) {
  writeFileSync(join(folder, `${name}.ts`), code);
  await (await import(join(folder, `${name}.ts`))).applyDrapeAsync(scene);
  return scene;
}

test("one Behavior reads as a person would write it", () => {
  const flag = meshOf("Flag", curtain(2, 1), makeScene());
  flag.addBehavior(
    new ClothBehavior({ fabric: "silk", damping: 2.5, maxDistance: Float32Array.of(0, 0, 0.1, Infinity) }),
  );
  expect(drapeAsCode(flag.behaviors[0])).toBe(`import type { Scene } from "@babylonjs/core/scene.js";
import { ClothBehavior } from "babylon-drape";

export async function applyDrapeAsync(scene: Scene): Promise<void> {
  const flagNode = scene.getMeshByName("Flag")!;
  flagNode.addBehavior(new ClothBehavior({
    fabric: "silk",
    maxDistance: new Float32Array([0, 0, 0.1, Infinity]),
  }), true);
}
`);
  expectDrapeError(() => drapeAsCode(new ClothBehavior()), "INVALID_STATE", "no mesh");
  expectDrapeError(() => drapeAsCode(flag), "INVALID_ARGUMENT", "Behavior or a Scene");
});

/** The tuned studio, with a corner of the flag held by a node and one of the banner by a bone that no node drives. */
async function tuneWithHolds() {
  const scene = await tune(buildWithBone());
  behaviorOn(scene, "Flag").pinTo([6], scene.getTransformNodeByName("shoulder"));
  behaviorOn(scene, "Banner").pinTo([48], scene.skeletons[0].bones.at(-1));
  return scene;
}

function buildWithBone() {
  const scene = buildStudio();
  new Bone("peg", scene.skeletons[0]);
  return scene;
}

test("a scene's code gives the same settings, holds and motion", async () => {
  const tuned = await tuneWithHolds(),
    coded = await run("studio", drapeAsCode(tuned), buildWithBone());
  expect(serializeDrape(coded).behaviors.flatMap(({ holds }) => holds ?? [])).toHaveLength(2);
  expect(serializeDrape(coded)).toEqual(serializeDrape(tuned));
  expect(gapBetween(motionOf(tuned), motionOf(coded))).toBe(0);
});

test("any name stays text, and equal names are told apart", async () => {
  const names = [
    '"); globalThis.escaped = true; ("',
    "`${globalThis.escaped = true}`",
    "</script><img src=x>",
    "*/ a\nb\u2028c\\",
    "class",
    "scene",
    "\u202eevil",
    "裙子",
    "",
    "9",
    "__proto__",
    "twin",
    "twin",
  ];
  const build = () => {
    const scene = makeScene();
    for (const name of names) meshOf(name, curtain(2, 1), scene);
    return scene;
  };
  const tuned = build();
  tuned.meshes.forEach((mesh, damping) => mesh.addBehavior(new ClothBehavior({ damping })));
  tuned.meshes[0].addBehavior(new ShrinkwrapBehavior({ enabled: false }));
  const code = drapeAsCode(tuned),
    coded = await run("names", code, build());
  expect(coded.meshes.map((mesh) => mesh.getBehaviorByName("Cloth").damping)).toEqual([...names.keys()]);
  expect(globalThis.escaped).toBeUndefined();
  expect(code).not.toMatch(/<\/script|\u202e|\u2028/);
});

test("the code passes the strict type check", async () => {
  writeFileSync(join(folder, "typed.ts"), drapeAsCode(await tuneWithHolds()));
  writeFileSync(
    join(folder, "tsconfig.json"),
    JSON.stringify({ extends: resolve("tsconfig.json"), include: ["*.ts"] }),
  );
  expect(
    execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--noEmit", "-p", folder], { encoding: "utf8" }),
  ).toBe("");
});
