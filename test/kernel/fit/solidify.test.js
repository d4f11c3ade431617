import { solidify } from "babylon-drape/kernel";
import { expectDrapeError } from "../../support/errors.js";
import { cross, dot, greatest, pointsOf, shifts, trianglesOf } from "../../support/geometry.js";
import { cuboid, square } from "../../support/shapes.js";
import { facesOf, triangulated, unshared } from "./support.js";

const volumeOf = (mesh) => trianglesOf(triangulated(mesh)).reduce((sum, [a, b, c]) => sum + dot(a, cross(b, c)) / 6, 0);

test.each([
  [-1, 0, -0.1],
  [0, 0.05, -0.05],
  [1, 0.1, 0],
])("side %d makes a closed slab between %d and %d", (side, front, back) => {
  const slab = solidify(square(4, 2), { thickness: 0.1, side });
  pointsOf(slab.positions).forEach(([, y], v) => expect(y).toBeCloseTo(v < 16 ? front : back, 6));
  expect(volumeOf(slab)).toBeCloseTo(0.4, 6);
  const sides = facesOf(slab).flatMap((face) => face.map((vertex, k) => [vertex, face[(k + 1) % face.length]]));
  expect(sides.map(([a, b]) => `${a} ${b}`).sort()).toEqual(sides.map(([a, b]) => `${b} ${a}`).sort());
});

test("walls keep their thickness round corners, and seams get no rim", () => {
  const box = solidify(unshared(cuboid([0, 0, 0], [1, 1, 1])), { thickness: 0.1 });
  expect(
    greatest(shifts(box.positions.slice(72), unshared(cuboid([0, 0, 0], [0.9, 0.9, 0.9])).positions)),
  ).toBeLessThan(1e-6);
  expect(box.faceSizes.length).toBe(12);
});

test("both shells have the sheet's attributes, the back one with its normals reversed", () => {
  const sheet = square(2, 1);
  const skin = { joints: [5, 6, 7, 8], weights: new Float32Array(4).fill(1) };
  const normals = Float32Array.from({ length: 12 }, (_, i) => Number(i % 3 === 1));
  const solid = solidify(
    { ...sheet, normals, uvs: Float32Array.of(0, 0, 1, 0, 0, 1, 1, 1), skin, morphs: [sheet.positions] },
    { rim: false },
  );
  expect([...solid.skin.joints]).toEqual([5, 6, 7, 8, 5, 6, 7, 8]);
  expect(solid.uvs.slice(8)).toEqual(solid.uvs.slice(0, 8));
  expect(solid.morphs[0].slice(12)).toEqual(sheet.positions);
  expect(pointsOf(solid.normals).map(([, y]) => y)).toEqual([1, 1, 1, 1, -1, -1, -1, -1]);
  expect(solid.faceSizes.length).toBe(4);
});

test("a thickness that is negative or not finite is refused", () => {
  for (const thickness of [-1, NaN, Infinity]) {
    expectDrapeError(() => solidify(square(2, 1), { thickness }), "INVALID_OPTION", "thickness");
  }
});
