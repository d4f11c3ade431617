// The built command, on generated files. package/pipelines.js runs the installed one.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { PNG } from "pngjs";
import { listOf } from "../components/saving/studio.js";
import { errorsIn, imported, jsonOf, withJson } from "../gltf/support.js";
import { makeFigure } from "../robustness/figure.js";
import { glbOf } from "../robustness/gltf.js";
import { quietIo } from "../support/compression.js";
import { apart, greatest, pointsOf, shifts, smallest } from "../support/geometry.js";
import { isLong, testIfLong } from "../support/long.js";
import { optimised } from "../support/optimisers.js";
import { drawn } from "../support/scene.js";
import { ball, square } from "../support/shapes.js";
import { sharedPath, testWithShared } from "../support/shared.js";
import { figureGlb, objOf, verticesIn } from "./support.js";

const MAIN = resolve("dist/cli/main.js");
const folder = mkdtempSync(join(tmpdir(), "babylon-drape-"));
afterAll(() => rmSync(folder, { recursive: true }));

const put = (name, contents) => (writeFileSync(join(folder, name), contents), name);
const read = (name) => new Uint8Array(readFileSync(join(folder, name)));
const cli = (...args) => spawnSync(process.execPath, [MAIN, ...args], { cwd: folder, encoding: "utf8" });

function succeed(...args) {
  const { status, stdout, stderr } = cli(...args, "--json");
  expect([stderr, status]).toEqual(["", 0]);
  return JSON.parse(stdout);
}

const PIXEL = PNG.sync.write(new PNG({ width: 1, height: 1 }));

/** Gives every mesh a material whose second texture only an unknown extension uses. */
function decorate(json) {
  json.images = [{ uri: `data:image/png;base64,${PIXEL.toString("base64")}` }];
  json.textures = [
    { source: 0, name: "unused" },
    { source: 0, name: "shade" },
  ];
  json.materials = [{ name: "Toon", extensions: { ACME_toon: { shadeTexture: { index: 1 } } }, extras: { tag: 1 } }];
  json.extensions = { ACME_rig: { node: 2, accessor: 1 } };
  json.extensionsUsed = [...(json.extensionsUsed ?? []), "ACME_toon", "ACME_rig"];
  json.scenes[0].extras = { level: 3 };
  for (const { primitives } of json.meshes) for (const primitive of primitives) primitive.material = 0;
}

/** The Shirt is 7 mm inside the Body at y = 1.25. With `joined`, the Body and the Shirt are primitives of one mesh. */
function layered(format, joined = false) {
  const { meshes, ...figure } = makeFigure();
  const [body, skirt, shirt] = meshes;
  const both = { name: "Body", primitives: [...body.primitives, ...shirt.primitives] };
  return glbOf({ ...figure, meshes: joined ? [both, skirt] : [body, skirt, shirt] }, format);
}

test("check lists clipping by mesh, depth and pose, fails past the depth, and draws it", async () => {
  const figure = makeFigure();
  const still = (name, radius, centre) => {
    const { positions, indices } = ball(radius, centre);
    return {
      name,
      primitives: [{ vertices: pointsOf(positions).map((POSITION) => ({ POSITION })), faces: pointsOf(indices) }],
    };
  };
  // The inner ball is 20 mm through the outer. Its name would clear a terminal.
  put(
    "balls.glb",
    await glbOf({ ...figure, meshes: [still("Core\x1b[2J\x9b", 0.2, [0.05, 0, 0]), still("Shell", 0.23, [0, 0, 0])] }),
  );
  const { status, stdout, stderr } = cli("check", "balls.glb", "--sheet", "sheet.png");
  expect([status, stderr]).toEqual([1, ""]);
  expect(stdout).toMatch(/mm +"Core\\u001b\[2J\\u009b" against "Shell".* in .*rest/);
  const { regions, passed } = succeed("check", "balls.glb", "--max-depth", "0.03");
  expect([passed, regions[0].mesh, regions[0].against]).toEqual([true, "Core\x1b[2J\x9b", ["Shell"]]);
  expect(Math.abs(regions[0].depth - 0.02)).toBeLessThan(0.003); // the facets' depth

  const { data } = PNG.sync.read(Buffer.from(read("sheet.png")));
  const reds = [...Array(data.length / 4).keys()].filter((i) => data[4 * i] > 100 && data[4 * i + 1] < 30);
  expect(reds.length).toBeGreaterThan(1000);
});

for (const [title, format, joined] of [
  ["Draco", { draco: true, morphs: ["Body"] }],
  ["meshopt, with layers as primitives", { meshopt: true, morphs: ["Body"] }, true],
  ...(isLong
    ? [
        ["quantized", { quantized: true }],
        ["interleaved", { interleaved: true }],
      ]
    : []),
]) {
  test(`drape adds to a file (${title}) and changes nothing else, and every viewer shows the fix`, async () => {
    const input = withJson(await layered(format, joined), decorate);
    const { behaviors } = succeed("drape", put("in.glb", input), "-o", "out.glb");
    const output = read("out.glb");
    expect(await errorsIn(output)).toEqual([]);
    const [before, after] = [input, output].map(jsonOf);
    for (const key of [
      "asset",
      "nodes",
      "skins",
      "materials",
      "textures",
      "extensions",
      "extensionsUsed",
      "extensionsRequired",
    ])
      expect([key, after[key]]).toEqual([key, before[key]]);
    expect(after.accessors.slice(0, before.accessors.length)).toEqual(before.accessors);
    expect(after.scenes[0].extras.level).toBe(3);
    expect(Buffer.from(output).includes(PIXEL)).toBe(true);

    const [bare, viewer, dressed] = [
      await imported(input),
      await imported(output, { enabled: false }),
      await imported(output),
    ];
    expect(listOf(dressed)).toEqual(behaviors.map(({ type, node }) => `${type} ${node}`).sort());
    const bodyOf = (scene) => scene.getMeshByName(joined ? "Body_primitive0" : "Body");
    const moved = (one, other) => greatest(shifts(drawn(bodyOf(one)), drawn(bodyOf(other))));
    expect(moved(bare, viewer)).toBeGreaterThan(0.004);
    expect(moved(viewer, dressed)).toBeLessThan(1e-5);
    for (const scene of format.morphs ? [viewer, dressed] : []) {
      scene.animationGroups[0].start().goToFrame(30);
      expect(bodyOf(scene).morphTargetManager.getTarget(0).influence).toBeCloseTo(0.5, 5);
    }
    if (!joined) return;
    succeed("drape", "in.glb", "-o", "again.glb");
    expect(Buffer.compare(read("again.glb"), output)).toBe(0);
    // gltfpack makes one primitive of those with one material.
    const packed = optimised("gltfpack", output);
    expect(jsonOf(packed).meshes.map(({ primitives }) => primitives.length)).toEqual([1, 1]);
    expect(listOf(await imported(packed)).length).toBe(behaviors.length);
  });
}

test("drape reads side files, and wears a garment with its material", async () => {
  const io = quietIo();
  await io.write(join(folder, "bare.gltf"), await io.readBinary(await figureGlb((name) => name !== "Dress")));
  put("wardrobe.glb", withJson(await figureGlb(), decorate));
  succeed("drape", "bare.gltf", "--wear", "wardrobe.glb#Dress", "--no-clipping", "--no-springs", "-o", "one.glb");
  expect(await errorsIn(read("one.glb"))).toEqual([]);
  const { materials, textures, meshes } = jsonOf(read("one.glb"));
  const { extensions } = materials[meshes.at(-1).primitives[0].material];
  expect(textures[extensions.ACME_toon.shadeTexture.index].name).toBe("shade");
  expect(listOf(await imported(read("one.glb")))).toEqual(["Cloth Dress"]);
  // It was made for this body, so it stays within a centimetre of where it was.
  const dressOf = async (name) => drawn((await imported(read(name), { enabled: false })).getMeshByName("Dress"));
  expect(greatest(shifts(await dressOf("wardrobe.glb"), await dressOf("one.glb")))).toBeLessThan(0.01);
});

test("--bones writes joints, weights and VRM springs in place of cloth, and they survive an optimiser", async () => {
  const input = await figureGlb();
  succeed("drape", put("figure.glb", input), "--bones", "--no-clipping", "-o", "bones.glb");
  const output = read("bones.glb");
  expect(await errorsIn(output)).toEqual([]);
  const { nodes, skins, extensions } = jsonOf(output);
  const { joints } = skins[nodes.find(({ name }) => name === "Dress").skin];
  const firsts = extensions.VRMC_springBone.springs.map((spring) => spring.joints[0].node);
  expect(firsts.filter((node) => joints.includes(node) && node >= jsonOf(input).nodes.length).length).toBeGreaterThan(
    3,
  );
  const [bare, viewer] = [await imported(input), await imported(output, { enabled: false })];
  expect(greatest(shifts(...[bare, viewer].map((scene) => drawn(scene.getMeshByName("Dress")))))).toBeLessThan(1e-4);
  expect(new Set(listOf(await imported(optimised("gltfpack", output))))).toEqual(new Set(["SpringBone __root__"]));
});

(isLong ? testWithShared : testIfLong)("an unskinned cape that is baked to bones stays where it hung", async () => {
  const input = new Uint8Array(readFileSync(sharedPath("models/avatars/kaykit_mage.glb")));
  succeed("drape", put("mage.glb", input), "--bones", "-o", "baked.glb");
  const capeOf = async (bytes) => drawn((await imported(bytes, { enabled: false })).getMeshByName("Mage_Cape"));
  expect(greatest(shifts(await capeOf(input), await capeOf(read("baked.glb"))))).toBeLessThan(1e-4);
});

testIfLong("a draped file can be draped again in place, as .gltf, with nothing stacked", async () => {
  succeed("drape", put("in.glb", await layered({})), "-o", "again.gltf");
  const targetsOf = () => JSON.parse(Buffer.from(read("again.gltf"))).meshes.map(({ weights }) => weights?.length);
  const first = targetsOf();
  succeed("drape", "again.gltf", "-o", "again.gltf", "--overwrite");
  expect([targetsOf(), await errorsIn(read("again.gltf"))]).toEqual([first, []]);
});

test("an OBJ keeps its groups, materials and UVs, and gets normals for its new shape", () => {
  const lines = [
    "mtllib a.mtl",
    "o Patch",
    "v 0 1 0",
    "v 1 2 0 # high",
    "v 0 1 -1",
    "vt 0 0",
    "vt 1 1",
    "vn -0.7 0.7 0",
    "usemtl Wool",
    "f 1/1/1 2/2/1 -1/1/1",
  ];
  put("floor.obj", objOf({ positions: [-9, 0, 9, 9, 0, 9, 0, 0, -9], indices: [0, 1, 2] }));
  succeed("wrap", put("patch.obj", lines.join("\r\n")), "--target", "floor.obj", "-o", "flat.obj");
  const text = Buffer.from(read("flat.obj")).toString();
  expect(text.split("\r\n").filter((line) => !/^(v|vn|f) /.test(line))).toEqual([
    "mtllib a.mtl",
    "o Patch",
    "vt 0 0",
    "vt 1 1",
    "usemtl Wool",
  ]);
  expect(smallest(verticesIn(text).map(([, y]) => -Math.abs(y)))).toBeGreaterThan(-1e-3);
  expect(text).toContain("f 1/1/1 2/2/2 -1/1/3");
  expect(
    greatest(verticesIn(text.replace(/^v /gm, "#").replace(/^vn /gm, "v ")).map((normal) => apart(normal, [0, 1, 0]))),
  ).toBeLessThan(1e-3);
});

test("bad input gives one line and 2, and leaves every file alone", async () => {
  put("sheet.obj", objOf(square(3, 1)));
  put("cut.glb", (await layered({})).subarray(0, 3000));
  put("lost.gltf", JSON.stringify({ asset: { version: "2.0" }, buffers: [{ uri: "lost.bin", byteLength: 4 }] }));
  symlinkSync(join(folder, "sheet.obj"), join(folder, "link.obj"));
  const listing = () => readdirSync(folder).map((name) => [name, read(name).length]);
  const before = listing();
  for (const [args, words] of [
    ["chek x.glb", /unknown command.*check/],
    ["check x.glb --max-depth deep", /Give a number/],
    ["wrap sheet.obj -o new.obj", /--target/],
    ["simulate none.obj -o new.obj", /"none.obj": no such file/],
    ["simulate cut.glb -o new.obj", /cannot read "cut.glb"/],
    ["simulate sheet.obj -o link.obj", /it is an input/],
    ["simulate sheet.obj -o none/new.obj", /cannot write/],
    ["drape cut.glb -o new.glb", /"cut.glb": it is damaged/],
    ["inspect lost.gltf", /lost.bin": no such file/],
  ]) {
    const { status, stdout, stderr } = cli(...args.split(" "));
    expect([args, status, stdout, stderr.split("\n")]).toEqual([args, 2, "", [expect.stringMatching(words), ""]]);
  }
  expect(listing()).toEqual(before);
});

test("a terminal gets a progress bar, and Ctrl-C leaves no file", async () => {
  put("large.obj", objOf(square(40, 1)));
  const before = readdirSync(folder);
  const asTerminal = "data:text/javascript,process.stderr.isTTY = true";
  const child = spawn(
    process.execPath,
    ["--import", asTerminal, MAIN, "simulate", "large.obj", "--seconds", "3000", "-o", "never.obj"],
    { cwd: folder },
  );
  await new Promise((done) => child.stderr.on("data", (data) => /Simulating \[.*%/.test(data) && done()));
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([null, "SIGINT"]);
  expect(readdirSync(folder)).toEqual(before);
});
