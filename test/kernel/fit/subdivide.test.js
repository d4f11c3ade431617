import { subdivide } from "babylon-drape/kernel";
import { expectDrapeError } from "../../support/errors.js";
import {
  apart,
  dot,
  greatest,
  norm,
  normalOf,
  pointOf,
  pointsOf,
  seededRandom,
  shifts,
  smallest,
  trianglesOf,
} from "../../support/geometry.js";
import { ball, cuboid, grid } from "../../support/shapes.js";
import { testWithShared } from "../../support/shared.js";
import {
  asMesh,
  cornerPositions,
  fixture,
  furthestFromAny,
  model,
  triangulated,
  unshared,
  weightOf,
} from "./support.js";

const cube = cuboid([0, 0, 0], [1, 1, 1]);
const sheet = grid(4, 4, (u, v) => [u, 0, v], { quads: true });

function expectSamePoints(one, other) {
  expect(Math.max(furthestFromAny(one, other), furthestFromAny(other, one))).toBeLessThan(1e-5);
}

test.each(fixture("subdivision.json").cases)("$name agrees with Blender", ({ cage, levels, expected }) => {
  const { positions } = subdivide(asMesh(cage), levels);
  expect(positions.length).toBe(expected.length);
  expectSamePoints(positions, expected);
});

testWithShared("Spot's cage, cut along its UV seams, subdivides into its published mesh", () => {
  expectSamePoints(
    subdivide(model("sculpts/spot_control_mesh"), 2).positions,
    model("sculpts/spot_quadrangulated").positions,
  );
});

test("a cube's corners move to 5/9, come first, and its faces still point outward", () => {
  const fine = subdivide(cube, 1);
  expect(
    greatest(
      shifts(
        cube.positions.map((value) => (value * 5) / 9),
        fine.positions,
      ),
    ),
  ).toBeLessThan(1e-7);
  expect(
    smallest(trianglesOf(triangulated(fine)).map((corners) => dot(normalOf(corners), corners[0]))),
  ).toBeGreaterThan(0);
});

test("seams stay closed, and change nothing", () => {
  expect(
    greatest(shifts(cornerPositions(subdivide(unshared(cube), 2)), cornerPositions(subdivide(cube, 2)))),
  ).toBeLessThan(1e-6);
});

test("the pole of a UV sphere is smoothed like any other vertex", () => {
  expect(norm(pointOf(subdivide(ball(1, [0, 0, 0], 4), 1).positions, 0))).toBeLessThan(0.95);
});

test("an edge with three faces is a crease, and an unused vertex stays", () => {
  const positions = Float32Array.of(0, 0, 0, 2, 0, 0, 1, 2, 0, 1, 0, 1, 1, 0, -3, 7, 7, 7);
  const fine = subdivide({ positions, indices: [0, 1, 2, 0, 1, 3, 0, 1, 4] }, 1);
  expect(furthestFromAny([1, 0, 0], fine.positions)).toBe(0);
  expect(pointOf(fine.positions, 5)).toEqual([7, 7, 7]);
});

test("UVs and colours that are linear in position stay so, on each side of a seam", () => {
  const cut = unshared(sheet);
  const island = (face) => 10 * face;
  const uvs = Float32Array.from(pointsOf(cut.positions).flatMap(([x, , z], v) => [x + island(v >> 2), z]));
  const fine = subdivide({ ...cut, uvs, colors: cut.positions }, 2);
  fine.indices.forEach((vertex, corner) => {
    const [x, , z] = pointOf(fine.positions, vertex);
    expect(apart([fine.uvs[2 * vertex], fine.uvs[2 * vertex + 1], 0], [x + island(corner >> 6), z, 0])).toBeLessThan(
      1e-5,
    );
  });
  expect(greatest(shifts(fine.colors, fine.positions))).toBeLessThan(1e-6);
});

test("morphing the subdivision is subdividing the morph, and normals are recomputed", () => {
  const random = seededRandom(1);
  const morph = cube.positions.map(() => random() - 0.5);
  const fine = subdivide({ ...cube, morphs: [morph], normals: cube.positions }, 2);
  const morphed = subdivide({ ...cube, positions: cube.positions.map((value, i) => value + morph[i]) }, 2);
  expect(
    greatest(
      shifts(
        fine.positions.map((value, i) => value + fine.morphs[0][i]),
        morphed.positions,
      ),
    ),
  ).toBeLessThan(1e-6);
  expect(apart(pointOf(fine.normals, 7), Array(3).fill(Math.sqrt(1 / 3)))).toBeLessThan(1e-6);
});

test("skin weights that are linear in position stay so, whatever slots the joints are in", () => {
  const points = pointsOf(sheet.positions);
  const joints = points.flatMap((_, v) => (v % 2 ? [3, 300] : [300, 3]));
  const weights = Float32Array.from(points.flatMap(([x], v) => (v % 2 ? [x, 1 - x] : [1 - x, x])));
  const fine = subdivide({ ...sheet, skin: { joints, weights } }, 1);
  pointsOf(fine.positions).forEach(([x], v) => {
    expect(weightOf(fine.skin, v, 3)).toBeCloseTo(x, 6);
    expect(weightOf(fine.skin, v, 300)).toBeCloseTo(1 - x, 6);
  });
});

test("where more joints meet than a vertex can hold, the weights still add up to 1", () => {
  const skin = { joints: [0, 1, 2, 3, 4, 5, 6, 7], weights: new Float32Array(8).fill(1) };
  const { weights } = subdivide({ ...cube, skin }, 2).skin;
  for (let i = 0; i < weights.length; i += 4)
    expect(weights[i] + weights[i + 1] + weights[i + 2] + weights[i + 3]).toBeCloseTo(1, 6);
});

test("no levels give a copy", () => {
  const copy = subdivide(cube, 0);
  expect(copy.positions).toEqual(cube.positions);
  expect(copy.positions).not.toBe(cube.positions);
});

test("bad levels, too many faces and bad attributes are refused", () => {
  for (const levels of [-1, 1.5, NaN, undefined])
    expectDrapeError(() => subdivide(cube, levels), "INVALID_ARGUMENT", "levels");
  expectDrapeError(() => subdivide(ball(1), 6), "LIMIT_EXCEEDED", "2000000 faces", "at most 5 levels");
  expectDrapeError(
    () => subdivide({ ...cube, uvs: new Float32Array(5) }, 1),
    "INVALID_MESH",
    "uvs",
    "2 numbers per vertex",
  );
  expectDrapeError(() => subdivide({ ...cube, uvs: new Float32Array(16).fill(NaN) }, 1), "NON_FINITE", "uvs[0]");
  expectDrapeError(() => subdivide({ ...cube, morphs: [new Float32Array(3)] }, 1), "INVALID_ARGUMENT", "morphs[0]");
  const skin = { joints: Array(8).fill(0), weights: new Float32Array(8).fill(2) };
  expectDrapeError(() => subdivide({ ...cube, skin }, 1), "INVALID_MESH", "from 0 to 1");
});
