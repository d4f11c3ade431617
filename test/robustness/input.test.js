// Damaged files, and sizes past the limits.
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import {
  ClothBehavior,
  ColliderBehavior,
  fixClippingAsync,
  ReprojectBehavior,
  ShrinkwrapBehavior,
  SurfaceDeformBehavior,
} from "babylon-drape";
import { ClothSim, DrapeError, MeshBVH, readObj, subdivide, wasmBytesInUse } from "babylon-drape/kernel";
import fc from "fast-check";
import { readFileSync } from "node:fs";
import { expectDrapeError, expectRejection } from "../support/errors.js";
import { cuboid, square } from "../support/shapes.js";
import { add, stage } from "./jobs.js";
import "../support/log.js";

describe("readObj, given a damaged file", () => {
  const house = readFileSync("test/fixtures/house.obj", "utf8");
  const words = fc.constantFrom(
    "v",
    "vt",
    "vn",
    "f",
    "o",
    "usemtl",
    "#",
    "\\\n",
    "\n",
    "\r",
    "/",
    "//",
    "-",
    "0",
    "-0",
    "1",
    "-1",
    "9",
    "1e39",
    "1e-50",
    "4294967297",
    "NaN",
    "Infinity",
    "0x10",
    "1,5",
    "1/1/1/1",
    "__proto__",
    "constructor",
    "toString",
    "\0",
    "\ufeff",
    "\ud800",
    "９",
  );
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.array(words, { maxLength: 4 })), {
    minLength: 1,
    maxLength: 4,
  });
  const edited = edits.map((list) => {
    const pieces = house.split(/(?=\s)/);
    for (const [at, count, added] of list) pieces.splice(at % pieces.length, count, ...added.map((word) => ` ${word}`));
    return pieces.join("");
  });
  const flipped = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 4 }).map((changes) => {
    const bytes = new TextEncoder().encode(house);
    for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
    return bytes;
  });
  const files = fc.oneof(
    edited,
    flipped,
    fc.nat(house.length).map((end) => house.slice(0, end)),
    fc.uint8Array(),
    fc.anything(),
  );

  test("gives a sound mesh or a DrapeError, and leaves Object.prototype alone", () => {
    const inherited = Object.getOwnPropertyNames(Object.prototype);
    const outcomes = { read: 0, refused: 0 };
    fc.assert(
      fc.property(files, (file) => {
        let mesh;
        try {
          mesh = readObj(file);
        } catch (error) {
          outcomes.refused++;
          return error instanceof DrapeError && error.message.length < 300;
        }
        outcomes.read++;
        const { positions, indices, faceSizes, uvs = [], normals = [] } = mesh;
        return (
          [...positions, ...uvs, ...normals].every(Number.isFinite) &&
          indices.every((index) => 3 * index < positions.length) &&
          faceSizes.reduce((a, b) => a + b) === indices.length
        );
      }),
      { seed: 8, numRuns: 5000 },
    );
    expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(500);
    expect(Object.getOwnPropertyNames(Object.prototype)).toEqual(inherited);
  });

  // Work that grew with the square of these would run far past the test's time limit.
  const TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
  test.each([
    ["a million continued lines", `${TRIANGLE}f 1 2 3 \\\n${"1 \\\n".repeat(1e6)}x`],
    ["a number of a million digits", `v 0 0 ${"1".repeat(1e6)}x`],
    ["a corner of a million digits", `${TRIANGLE}f 1 2 ${"1".repeat(1e6)}/x`],
    ["a million spaces and signs", `v${" ".repeat(1e6)}${"#".repeat(1e6)}\u2028x`],
    ["a vertex of a million numbers", `v${" 1".repeat(1e6)}`],
  ])("refuses %s", (_, file) => expectDrapeError(() => readObj(file), "INVALID_FILE", "line"));
});

describe("past a limit", () => {
  /** It claims a count of vertices, and throws if anything reads them. */
  function huge(scene, count) {
    const mesh = new Mesh("Huge", scene);
    mesh.setVerticesData("position", [0, 0, 0, 1, 0, 0, 0, 1, 0]);
    const unread = () => {
      throw new Error("the vertices were read");
    };
    Object.assign(mesh.geometry, { getTotalVertices: () => count, getVerticesData: unread });
    return mesh;
  }

  test.each([
    ["cloth", 500_000, (mesh) => add(mesh, new ClothBehavior())],
    ["a collider", 3_000_000, (mesh) => add(mesh, new ColliderBehavior())],
    ["a shrinkwrap", 2_000_000, (mesh, target) => add(mesh, new ShrinkwrapBehavior({ target }))],
    ["a shrinkwrap's target", 2_000_000, (target, mesh) => add(mesh, new ShrinkwrapBehavior({ target }))],
    ["a surface deform", 2_000_000, (mesh, target) => add(mesh, new SurfaceDeformBehavior({ target }))],
    ["a reprojection's source", 2_000_000, (source, mesh) => add(mesh, new ReprojectBehavior({ source }))],
    ["a layer of a clipping fix", 500_000, (mesh, other) => fixClippingAsync([mesh, other])],
  ])("%s of over %d vertices is refused unread", async (_, limit, use) => {
    const { scene, part } = await stage();
    await expectRejection(use(huge(scene, limit + 1), part("Sheet")), "LIMIT_EXCEEDED", String(limit));
    expect(wasmBytesInUse()).toBe(0);
  });

  test("levels and poses are refused at once", async () => {
    const { part } = await stage();
    expectDrapeError(() => new ReprojectBehavior({ levels: 9 }), "INVALID_OPTION", "0 to 8");
    expectDrapeError(
      () => part("Body").addBehavior(new ReprojectBehavior({ source: part("Shirt"), levels: 8 }), true),
      "LIMIT_EXCEEDED",
      "2000000",
    );
    expectDrapeError(() => subdivide(cuboid([0, 0, 0], [1, 1, 1]), 40), "LIMIT_EXCEEDED", "8 levels");
    await expectRejection(
      fixClippingAsync([part("Body"), part("Shirt")], { poses: 1001 }),
      "INVALID_OPTION",
      "0 to 1000",
    );
  });

  test("the kernel refuses a mesh or a file by its length alone", () => {
    const mesh = { ...square(2, 1), positions: new Float32Array(3 * 3_000_001).fill(NaN, 0, 1) };
    for (const make of [() => new ClothSim(mesh), () => new MeshBVH(mesh), () => subdivide(mesh, 1)])
      expectDrapeError(make, "LIMIT_EXCEEDED");
    expectDrapeError(() => readObj(new Uint8Array(256 * 2 ** 20 + 1)), "LIMIT_EXCEEDED", "268435456");
    expectDrapeError(() => readObj(`f${" 1".repeat(2 ** 23)}`), "LIMIT_EXCEEDED", "one statement");
  });
});
