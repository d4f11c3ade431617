import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import {
  ClothBehavior,
  ColliderBehavior,
  DrapeError,
  drapeBehaviorsOf,
  drapeSettingsOf,
  fixClippingAsync,
  parseDrapeAsync,
  ReprojectBehavior,
  sceneWindOf,
  serializeDrape,
  ShrinkwrapBehavior,
} from "babylon-drape";
import { MultiresSculpt } from "babylon-drape/kernel";
import fc from "fast-check";
import { readFileSync } from "node:fs";
import { expectRejection } from "../../support/errors.js";
import { drawn, makeScene, meshOf, render } from "../../support/scene.js";
import { ball, cuboid, curtain, firstIndices, square } from "../../support/shapes.js";
import { behaviorOn, buildStudio, gapBetween, listOf, motionOf, painted, tune } from "./studio.js";

const FIXTURE = readFileSync("test/fixtures/scene-v1.json", "utf8");

const edited = (edit) => {
  const saved = JSON.parse(FIXTURE);
  edit(saved, (type) => saved.behaviors.findLast((behavior) => behavior.type === type));
  return saved;
};

test("a reloaded scene moves exactly as the tuned one, and saves as the same text", async () => {
  const tuned = await tune(buildStudio()),
    fresh = buildStudio(),
    saved = serializeDrape(tuned);
  expect(JSON.parse(JSON.stringify(saved))).toEqual(saved);
  expect(await parseDrapeAsync(fresh, saved)).toEqual(drapeBehaviorsOf(fresh).all);
  expect(JSON.stringify(serializeDrape(fresh))).toBe(JSON.stringify(saved));
  const motion = motionOf(tuned);
  expect(gapBetween(motion, motionOf(fresh))).toBe(0);
  expect(motionOf(buildStudio(), ["Flag"])[0]).not.toEqual(motion[3]);
});

test("what is saved in mid-motion reloads too", async () => {
  const tuned = await tune(buildStudio()),
    fresh = buildStudio(),
    motion = motionOf(tuned);
  await parseDrapeAsync(fresh, JSON.stringify(serializeDrape(tuned)));
  expect(gapBetween(motion, motionOf(fresh))).toBe(0);
});

test("the version 1 fixture opens with every value", async () => {
  const scene = buildStudio(),
    mesh = (name) => scene.getMeshByName(name);
  await parseDrapeAsync(scene, FIXTURE);
  expect(listOf(scene)).toEqual([
    "ClippingFix Body",
    "Cloth Banner",
    "Cloth Flag",
    "Cloth Skirt",
    "Collider Ball",
    "Reproject Cage",
    "Shrinkwrap Belt",
    "SurfaceDeform Badge",
  ]);
  const [flag, banner, skirt] = ["Flag", "Banner", "Skirt"].map((name) => behaviorOn(scene, name));
  expect([flag.fabric, flag.pins, flag.wind.asArray()]).toEqual(["silk", "left", [2, 0, 1]]);
  expect([banner.fabric, banner.maxSpeed, banner.maxDistance]).toEqual([
    { density: 0.3, stretchStiffness: Infinity },
    Infinity,
    painted(),
  ]);
  expect(flag.colliders[0]).toBe(mesh("Ball"));
  expect(flag.colliders[1]).toBe(banner.colliders[0]);
  expect(skirt.colliders[0]).toBe(mesh("Body").skeleton);
  expect(skirt.pins).toEqual(firstIndices(13)); // the top ring
  expect(behaviorOn(scene, "Belt", "Shrinkwrap").weights).toEqual(firstIndices(27).map((i) => i / 26));
  expect(behaviorOn(scene, "Body", "ClippingFix").excluded).toEqual([0, 1]);
  expect([sceneWindOf(scene), drapeSettingsOf(scene).budget]).toEqual([[1, 0, 2], 1000]);
  // The sleeve's waist has a radius of 95 mm, and the fix has drawn the body in under it.
  const waist = drawn(mesh("Body")).subarray(3 * 130, 3 * 131);
  expect(Math.hypot(waist[0], waist[2])).toBeLessThan(0.095);
});

test("every option of every table survives, whichever it is", async () => {
  const tuned = await tune(buildStudio()),
    fresh = buildStudio();
  for (const behavior of drapeBehaviorsOf(tuned).all) {
    behavior.enabled = false;
    for (const [name, parameter] of Object.entries(behavior.parameters)) {
      const tries = [...(parameter.choices ?? []), true, false, 0.5, 3, parameter.max, [0.5, 1, 2]];
      behavior[name] =
        tries.find((value) => value !== parameter.default && value !== undefined && parameter.accepts(value)) ??
        behavior[name];
    }
    if (behavior.name === "ClippingFix") behavior.excluded = Uint16Array.of(3);
  }
  for (const loaded of await parseDrapeAsync(fresh, JSON.stringify(serializeDrape(tuned)))) {
    const original = behaviorOn(tuned, loaded.attachedNode.name, loaded.name);
    const plain = (behavior) =>
      Object.keys(behavior.parameters)
        .filter((name) => name !== "onProgress" && name !== "signal")
        .map((name) => [
          name,
          behavior[name]?.getScene ? behavior[name].name : name === "excluded" ? [...behavior[name]] : behavior[name],
        ])
        .filter(([name]) => name !== "colliders");
    expect([loaded.enabled, plain(loaded)]).toEqual([false, plain(original)]);
  }
});

test("a fit with no target yet, a sculpt, and a shape made of mesh data come back", async () => {
  const build = () => {
    const scene = makeScene();
    return {
      scene,
      cage: meshOf("Cage", cuboid([0, 0, 0], [1, 1, 1]), scene),
      sheet: meshOf("Sheet", curtain(4, 1), scene),
    };
  };
  const [one, other] = [build(), build()],
    source = new MultiresSculpt(ball(1, [0, 0, 0], 6)),
    rock = ball(0.3, [0, -1, 0.2], 4);
  one.sheet.addBehavior(new ShrinkwrapBehavior({ enabled: false }));
  one.sheet.addBehavior(new ClothBehavior({ pins: "top", colliders: [{ kind: "mesh", mesh: rock }] }));
  one.cage.addBehavior(new ReprojectBehavior({ source, levels: 1, maxDistance: 2 }));
  await one.cage.behaviors[0].whenReadyAsync();
  await parseDrapeAsync(other.scene, JSON.stringify(serializeDrape(one.scene)));
  expect(other.sheet.getBehaviorByName("Shrinkwrap")).toMatchObject({ enabled: false, target: undefined });
  expect(gapBetween(motionOf(one.scene, ["Cage", "Sheet"]), motionOf(other.scene, ["Cage", "Sheet"]))).toBe(0);
});

test("a disposed collider is left out, and a fit whose target is disposed is saved as disabled", async () => {
  const tuned = await tune(buildStudio()),
    fresh = buildStudio();
  tuned.getMeshByName("Ball").dispose();
  await parseDrapeAsync(fresh, serializeDrape(tuned));
  expect(behaviorOn(fresh, "Flag").colliders.map(({ kind }) => kind)).toEqual(["capsule"]);
  expect(behaviorOn(fresh, "Belt", "Shrinkwrap")).toMatchObject({ enabled: false, offset: 0.004 });
});

test("a Behavior that waits for a load is saved, and an accent may be spelled either way", async () => {
  const [waiting, fresh] = ["Voile l\u00e9ger", "Voile le\u0301ger"].map((name) =>
    meshOf(name, curtain(3, 1), makeScene()),
  );
  waiting.getScene().addPendingData("a texture");
  waiting.addBehavior(new ClothBehavior({ fabric: "wool" }));
  expect(waiting.behaviors[0].attachedNode).toBeNull();
  await parseDrapeAsync(fresh.getScene(), serializeDrape(waiting.getScene()));
  expect(fresh.behaviors[0].fabric).toBe("wool");
});

describe("meshes of one name", () => {
  const flags = (...specs) => {
    const scene = makeScene();
    return specs.map(({ size = 4, x = 0, parent }) =>
      Object.assign(meshOf("Flag", curtain(size, 1), scene), {
        position: new Vector3(x, 0, 0),
        parent: parent ? new TransformNode(parent, scene) : null,
      }),
    );
  };
  const savedWithSecond = (meshes) =>
    serializeDrape((meshes[1].addBehavior(new ClothBehavior()), meshes[1].getScene()));
  const dressed = async (meshes, saved, options) => {
    await parseDrapeAsync(meshes[0].getScene(), saved, options);
    return meshes.map(({ behaviors }) => behaviors.length);
  };

  test.each([
    ["their vertices", {}, { size: 5 }],
    ["their parents", { parent: "North" }, { parent: "South" }],
    ["their places", { x: 1 }, { x: 2 }],
  ])("are told apart by %s, in any order", async (_, first, second) => {
    expect(await dressed(flags(second, first), savedWithSecond(flags(first, second)))).toEqual([1, 0]);
  });

  test("that are the same in all that go by age, and are refused if one is missing", async () => {
    const saved = savedWithSecond(flags({}, {}, {}));
    expect(await dressed(flags({}, {}, {}), saved)).toEqual([0, 1, 0]);
    await expectRejection(dressed(flags({}, {}), saved), "MESH_CHANGED", '"Flag"', "told apart", "root");
  });

  test("in several copies of a model are chosen by the root", async () => {
    const saved = savedWithSecond(flags({ size: 5 }, { parent: "Pole" })),
      copies = flags({ parent: "Pole" }, { parent: "Pole" });
    expect(await dressed(copies, saved, { root: copies[1].parent })).toEqual([0, 1]);
  });
});

describe("nothing is applied, and what was running runs on, given", () => {
  const moveVertex = (mesh) =>
    mesh.setVerticesData(
      "position",
      mesh.getVerticesData("position").map((value, i) => value + 0.001 * (i === 40)),
    );
  test.each([
    ["a newer version", (saved) => (saved.version = 2), undefined, "INVALID_FILE", "version 2", "Update"],
    [
      "an unknown option",
      (_, last) => (last("Cloth").options.starch = 1),
      undefined,
      "INVALID_FILE",
      '"starch"',
      "Update",
    ],
    [
      "a field of the wrong type",
      (saved) => (saved.nodes[1].position = "0"),
      undefined,
      "INVALID_FILE",
      "nodes[1].position",
    ],
    ["an unknown Behavior", (_, last) => (last("Cloth").type = "Hair"), undefined, "INVALID_FILE", '"Hair"'],
    [
      "a value out of range",
      (_, last) => (last("Cloth").options.damping = -1),
      undefined,
      "INVALID_OPTION",
      '"Skirt"',
      "damping",
    ],
    [
      "pins that only the last cloth refuses",
      (_, last) => (last("Cloth").options.pins = [9999]),
      undefined,
      "INDEX_OUT_OF_RANGE",
      '"Skirt"',
    ],
    [
      "a damaged fix",
      (_, last) => (last("ClippingFix").fix.saved.fixes[0].corrections[0].offsets = "AAAA"),
      undefined,
      "INVALID_FILE",
    ],
    ["a missing mesh", undefined, (mesh) => mesh("Skirt").dispose(), "MESH_CHANGED", 'no mesh named "Skirt"'],
    [
      "a vertex moved by 1 mm",
      undefined,
      (mesh) => moveVertex(mesh("Sleeve")),
      "MESH_CHANGED",
      '"Sleeve" has another shape',
    ],
    [
      "other faces",
      undefined,
      (mesh) => mesh("Skirt").setIndices(mesh("Skirt").getIndices().slice(3)),
      "MESH_CHANGED",
      "other faces",
    ],
    [
      "fewer vertices",
      undefined,
      (mesh) => (mesh("Banner").dispose(), mesh("Badge").clone("Banner")),
      "MESH_CHANGED",
      "9 vertices, and had 49",
    ],
  ])("%s", async (_, edit = () => {}, change = () => {}, code, ...words) => {
    const scene = buildStudio(),
      cloth = new ClothBehavior({ fabric: "denim", pins: "top" });
    scene.getMeshByName("Flag").addBehavior(cloth);
    change((name) => scene.getMeshByName(name));
    const state = () => [
      serializeDrape(scene),
      scene.meshes.map((mesh) => [mesh.getPositionData(false, true).length, mesh.morphTargetManager?.numTargets]),
    ];
    const before = state();
    await expectRejection(parseDrapeAsync(scene, edited(edit)), code, "parseDrapeAsync", ...words);
    expect(state()).toEqual(before);
    expect(behaviorOn(scene, "Flag")).toBe(cloth);
    expect(cloth.stats.particles).toBe(42);
  });
});

test("rounding in the last bit, as between JavaScript engines, is no change", async () => {
  const scene = buildStudio(),
    flag = scene.getMeshByName("Flag");
  flag.setVerticesData(
    "position",
    flag.getVerticesData("position").map((value) => value * (1 + 2 ** -23)),
  );
  expect(await parseDrapeAsync(scene, FIXTURE)).toHaveLength(8);
});

test("parsing twice, even at once, replaces the Behaviors of the same kinds and keeps the others", async () => {
  const [once, twice] = [buildStudio(), buildStudio()];
  for (const scene of [once, twice]) scene.getMeshByName("Banner").addBehavior(new ColliderBehavior());
  await parseDrapeAsync(once, FIXTURE);
  await Promise.all([parseDrapeAsync(twice, FIXTURE), parseDrapeAsync(twice, FIXTURE)]);
  expect(listOf(twice)).toEqual(listOf(once));
  expect(listOf(twice)).toContain("Collider Banner");
  expect(gapBetween(motionOf(once), motionOf(twice))).toBe(0);
});

test.each([
  ["a byte order mark and CRLF", `\ufeff${FIXTURE.replaceAll("\n", "\r\n")}`],
  ["UTF-8 bytes", Buffer.from(`\ufeff${FIXTURE}`)],
  ["an ArrayBuffer of UTF-16", Uint8Array.from(Buffer.from(`\ufeff${FIXTURE}`, "utf16le")).buffer],
  ["big-endian UTF-16", Buffer.from(`\ufeff${FIXTURE}`, "utf16le").swap16()],
])("a file with %s opens", async (_, file) => {
  expect(await parseDrapeAsync(buildStudio(), file)).toHaveLength(8);
});

test("what is no saved scene, or is past the limits, is refused", async () => {
  const scene = buildStudio(),
    circular = {};
  circular.self = circular;
  for (const input of [
    undefined,
    null,
    3,
    "",
    "<html>",
    FIXTURE.slice(0, 500),
    [],
    {},
    circular,
    scene.meshes[0].position,
  ]) {
    await expectRejection(parseDrapeAsync(scene, input), "INVALID_FILE", "serializeDrape");
  }
  await expectRejection(parseDrapeAsync(scene, " ".repeat(2 ** 27 + 1)), "LIMIT_EXCEEDED", "134217728");
  await expectRejection(
    parseDrapeAsync(
      scene,
      edited((saved) => (saved.behaviors = Array(10_001).fill(0))),
    ),
    "LIMIT_EXCEEDED",
    "10000",
  );
  await expectRejection(parseDrapeAsync(FIXTURE, scene), "INVALID_ARGUMENT", "Scene");
  const nested = FIXTURE.replace('"silk"', `${"[".repeat(100_000)}${"]".repeat(100_000)}`);
  await expectRejection(parseDrapeAsync(scene, nested), "INVALID_FILE");
});

test("a damaged file gives a DrapeError or a scene that runs, and reaches no prototype", async () => {
  const pathsIn = (value, path = []) => [
    path,
    ...(typeof value === "object"
      ? Object.keys(value)
          .slice(0, Array.isArray(value) ? 10 : 30)
          .flatMap((key) => pathsIn(value[key], [...path, key]))
      : []),
  ];
  const tagged = fc
    .tuple(
      fc.constantFrom("$node", "$shape", "$skeletonOf", "$number", "$float32", "$vector", "$sculpt", "$x"),
      fc.oneof(fc.integer({ min: -1, max: 12 }), fc.constantFrom("NaN", "Infinity", "AADAfw==", "AAA", [1, 2, 3], {})),
    )
    .map(([tag, content]) => ({ [tag]: content }));
  const values = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    tagged,
    fc.constantFrom(undefined, 0, 1, -1, 1e300, [], "", { getScene: 1 }, { $vector: [7, 7, 7] }),
  );
  const keys = fc.option(fc.constantFrom("__proto__", "constructor", "prototype", "toString", "length", "bones", "x"), {
    freq: 2,
  });
  const edits = fc.array(fc.tuple(fc.constantFrom(...pathsIn(JSON.parse(FIXTURE)).slice(1)), keys, values), {
    minLength: 1,
    maxLength: 2,
  });
  const prototypes = () => [Object, Array, Function].map(({ prototype }) => Object.getOwnPropertyNames(prototype));
  const [pristine, scene, outcomes] = [prototypes(), buildStudio(), new Set()];
  await fc.assert(
    fc.asyncProperty(edits, async (list) => {
      const saved = JSON.parse(FIXTURE);
      for (const [path, key, value] of list) {
        const owner = path.slice(0, -1).reduce((object, name) => object?.[name], saved);
        const isField = typeof owner === "object" && owner !== null && !(Array.isArray(owner) && key);
        if (isField) {
          Object.defineProperty(owner, key ?? path.at(-1), {
            value: structuredClone(value),
            enumerable: true,
            configurable: true,
          });
        }
      }
      const error = await parseDrapeAsync(scene, JSON.stringify(saved)).then(
        () => render(scene, 2),
        (thrown) => thrown,
      );
      outcomes.add(error?.code);
      if (error) expect([error instanceof DrapeError, listOf(scene)]).toEqual([true, []]);
      for (const behavior of drapeBehaviorsOf(scene).all.toReversed()) behavior.attachedNode.removeBehavior(behavior);
      expect(prototypes()).toEqual(pristine);
    }),
    { seed: Number(process.env.FUZZ_SEED ?? 6), numRuns: Number(process.env.FUZZ_RUNS ?? 150) },
  );
  expect([...outcomes]).toEqual(expect.arrayContaining([undefined, "INVALID_FILE", "MESH_CHANGED", "INVALID_OPTION"]));
});

describe.each([
  ["an automatic collider", (ball) => (ball.addBehavior(new ColliderBehavior()), "auto")],
  ["a box", (ball) => (ball.addBehavior(new ColliderBehavior({ shape: "box" })), "auto")],
  ["its own triangles", (ball) => (ball.addBehavior(new ColliderBehavior({ shape: "mesh" })), "auto")],
  ["a listed collider", (ball) => [ball]],
])("a ball with a clipping fix, as %s,", (_, makeCollider) => {
  function build() {
    const scene = makeScene();
    meshOf("Ball", ball(0.2, [0, 0, 0], 12), scene);
    meshOf("Cover", ball(0.19, [0, 0, 0], 12), scene);
    meshOf("Sheet", square(9, 0.6, 0.23), scene).position.x = 0.02;
    return scene;
  }

  test.each(["before", "after"])("moves cloth the same on reloading, if it was fixed %s", async (when) => {
    const [tuned, fresh] = [build(), build()];
    const [core, cover, sheet] = tuned.meshes;
    const fixAsync = () => fixClippingAsync([core, cover], { poses: 0 });
    if (when === "before") await fixAsync();
    sheet.addBehavior(new ClothBehavior({ colliders: makeCollider(core) }));
    if (when === "after") await fixAsync();
    expect(core.morphTargetManager.numTargets).toBe(1);
    await parseDrapeAsync(fresh, serializeDrape(tuned));
    const motion = motionOf(tuned, ["Sheet"], 30);
    expect(gapBetween(motion, motionOf(fresh, ["Sheet"], 30))).toBe(0);
    expect(motion[0][3 * 40 + 1]).toBeGreaterThan(0.15); // its middle lies on the ball
  });
});
