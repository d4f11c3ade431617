import { SurfaceDeform, wasmBytesInUse } from "babylon-drape/kernel";
import fc from "fast-check";
import { expectDrapeError } from "../../support/errors.js";
import { average, greatest, mapPoints, seededRandom, shifts } from "../../support/geometry.js";
import { ball, grid, square } from "../../support/shapes.js";
import { asMesh, cornerPositions, fixture, moveRigidly, unshared } from "./support.js";

function follow(source, target, positions, options) {
  const deform = new SurfaceDeform(source, target, options);
  const result = deform.evaluate(positions);
  deform.dispose();
  return result;
}

const bend = (positions) => mapPoints(positions, ([x, y, z]) => [(1 + y) * Math.sin(x), (1 + y) * Math.cos(x), z]);
const { falloff, sets } = fixture("surface-deform.json");

describe.each(sets)("on a sheet of $name", ({ source, target, poses }) => {
  test.each(poses)("the $name pose agrees with Blender", (pose) => {
    const errors = shifts(
      follow(asMesh(source), asMesh(target), Float32Array.from(pose.target), { falloff }),
      pose.expected,
    );
    expect(greatest(errors)).toBeLessThan(pose.name === "rigid" ? 1e-5 : 0.01);
    expect(average(errors)).toBeLessThan(0.001);
  });
});

function expectExactAndRigid(source, target, tolerance) {
  expect(follow(source, target, target.positions)).toEqual(source.positions);
  expect(
    greatest(shifts(follow(source, target, moveRigidly(target.positions)), moveRigidly(source.positions))),
  ).toBeLessThan(tolerance);
}

const cloud = (random, count) => Float32Array.from({ length: 3 * count }, () => 4 * random() - 1);
const flat = (outline) => outline.flatMap(([x, y]) => [x, y, 0]);

test.each([
  [
    "a concave face",
    flat([
      [0, 0],
      [3, 0],
      [3, 3],
      [2, 3],
      [2, 1],
      [1, 1],
      [1, 3],
      [0, 3],
    ]),
    [0, 1, 2, 3, 4, 5, 6, 7],
    [8],
  ],
  ["a warped face", [0, 0, 0, 2, 0, 0.7, 2, 2, 0, 0, 2, 0.7], [0, 1, 2, 3], [4]],
  [
    "doubled vertices in one face",
    flat([
      [0, 0],
      [2, 0],
      [2, 0],
      [2, 2],
      [0, 2],
    ]),
    [0, 1, 2, 3, 4],
    [5],
  ],
  [
    "faces with no area",
    flat([
      [0, 0],
      [1, 0],
      [2, 0],
      [1, 2],
    ]),
    [0, 1, 2, 0, 2, 3, 3, 3, 3],
    [3, 3, 3],
  ],
  [
    "an edge with three faces",
    [0, 0, 0, 2, 0, 0, 1, 2, 0, 1, -1, 1, 1, -1, -1],
    [0, 1, 2, 0, 1, 3, 0, 1, 4],
    [3, 3, 3],
  ],
])("a target with %s keeps the rest shape exactly and carries it rigidly", (_, positions, indices, faceSizes) => {
  const source = {
    positions: Float32Array.of(...cloud(seededRandom(1), 200), ...positions, 1, 0, 0),
    indices: [0, 1, 2],
  };
  expectExactAndRigid(source, asMesh({ positions, indices, faceSizes }), 1e-5);
});

test("any soup of polygons carries any points rigidly", () => {
  fc.assert(
    fc.property(fc.integer(), (seed) => {
      const random = seededRandom(seed);
      const faceSizes = Array.from({ length: 20 }, () => 3 + Math.floor(4 * random()));
      const indices = faceSizes.flatMap((size) => Array.from({ length: size }, () => Math.floor(25 * random())));
      // Random polygons cross themselves and have little area, which magnifies float32 rounding.
      expectExactAndRigid(
        { positions: cloud(random, 30), indices: [0, 1, 2] },
        { positions: cloud(random, 25), indices, faceSizes },
        1e-4,
      );
    }),
    { seed: 20261225, numRuns: 40 },
  );
});

test("a layer keeps its height when the target is stretched in its plane", () => {
  const [source, target] = [square(7, 0.8, 0.05), square(5, 1)];
  const stretch = (positions) => mapPoints(positions, ([x, y, z]) => [2 * x + 0.3 * z, y, z]);
  expect(greatest(shifts(follow(source, target, stretch(target.positions)), stretch(source.positions)))).toBeLessThan(
    1e-6,
  );
});

test("seams in either mesh change nothing", () => {
  const source = square(12, 0.83, 0.05);
  const target = grid(5, 5, (u, v) => [u - 0.53, 0, v - 0.52], { quads: true });
  const whole = follow(source, target, bend(target.positions));
  const split = follow(unshared(source), unshared(target), bend(unshared(target).positions));
  expect(greatest(shifts(split, cornerPositions(source, whole)))).toBeLessThan(1e-6);
});

test("evaluate fills `out`, also after the wasm memory has grown", () => {
  const target = square(3, 1);
  const deform = new SurfaceDeform(target, target);
  const out = deform.evaluate(target.positions).fill(9);
  follow(target, ball(1, [0, 0, 0], 100), ball(1, [0, 0, 0], 100).positions);
  expect(deform.evaluate(target.positions, out)).toBe(out);
  expect(out).toEqual(target.positions);
  deform.dispose();
});

test("bad input is refused before `out` changes, and dispose frees all memory", () => {
  const before = wasmBytesInUse();
  const sheet = square(3, 1);
  expectDrapeError(
    () => new SurfaceDeform(sheet, { positions: new Float32Array(), indices: [] }),
    "INVALID_MESH",
    "target",
    "no faces",
  );
  expectDrapeError(() => new SurfaceDeform(sheet, square(3, 0)), "INVALID_MESH", "area");
  expectDrapeError(() => new SurfaceDeform(sheet, sheet, { falloff: NaN }), "INVALID_OPTION", "falloff");
  expectDrapeError(() => new SurfaceDeform(sheet, sheet, { fallof: 2 }), "INVALID_OPTION", "fallof");
  const deform = new SurfaceDeform(sheet, sheet);
  const out = new Float32Array(27);
  expectDrapeError(
    () => deform.evaluate(square(4, 1).positions, out),
    "INVALID_ARGUMENT",
    "targetPositions",
    "9 points",
  );
  expectDrapeError(() => deform.evaluate(sheet.positions.with(4, NaN), out), "NON_FINITE", "vertex 1");
  expectDrapeError(() => deform.evaluate(sheet.positions, new Float32Array(3)), "INVALID_ARGUMENT", "out");
  expect(out).toEqual(new Float32Array(27));
  deform.dispose();
  deform.dispose();
  expectDrapeError(() => deform.evaluate(sheet.positions), "DISPOSED");
  expect(wasmBytesInUse()).toBe(before);
});
