import { transferSkinWeights } from "babylon-drape/kernel";
import { expectDrapeError } from "../../support/errors.js";
import { greatest, mapPoints, pointsOf, shifts } from "../../support/geometry.js";
import { grid, square } from "../../support/shapes.js";
import { inverted, merged, unshared, weightOf } from "./support.js";

/** Joint 1 has the share that `shareAt` gives, and joint 0 the rest; the morph lifts each vertex by that share. */
function rigged(mesh, shareAt) {
  const shares = pointsOf(mesh.positions).map(shareAt);
  const skin = {
    joints: shares.flatMap(() => [0, 1]),
    weights: Float32Array.from(shares.flatMap((share) => [1 - share, share])),
  };
  return { ...mesh, skin, morphs: [Float32Array.from(shares.flatMap((share) => [0, share, 0]))] };
}

const strip = (from, to, height, columns = 2) =>
  grid(columns, 3, (u, v) => [from + (to - from) * u, height, v], { quads: false });
const ramp = rigged(square(5, 1), ([x]) => x + 0.5);
const legs = rigged(merged(strip(-1, -0.3, 0), strip(0.3, 1, 0)), ([x]) => Number(x > 0));

test("a close garment copies the weights and morphs under it, seams and all", () => {
  const garment = unshared(square(7, 0.9, 0.01));
  const { skin, morphs, matched } = transferSkinWeights(ramp, garment);
  expect(matched).toBe(garment.positions.length / 3);
  pointsOf(garment.positions).forEach(([x], v) => expect(weightOf(skin, v, 1)).toBeCloseTo(x + 0.5, 6));
  expect(
    greatest(
      shifts(
        morphs[0],
        mapPoints(garment.positions, ([x]) => [0, x + 0.5, 0]),
      ),
    ),
  ).toBeLessThan(1e-6);
});

test("between two legs the weights and morphs ramp evenly, where the closest points would jump", () => {
  // An even count of columns, since a vertex on the centre line would be equally near both legs.
  const skirt = strip(-1, 1, 0.01, 40);
  const { skin, morphs } = transferSkinWeights(legs, skirt);
  const row = Array.from({ length: 40 }, (_, i) => weightOf(skin, 40 + i, 1));
  expect([row[0], row[39]]).toEqual([0, 1]);
  // The gap is nearly 12 edges wide.
  expect(greatest(row.slice(1).map((weight, i) => Math.abs(weight - row[i])))).toBeLessThan(1 / 11);
  row.forEach((weight, i) => {
    expect(weight + row[39 - i]).toBeCloseTo(1, 3);
    expect(weight + weightOf(skin, 40 + i, 0)).toBeCloseTo(1, 6);
    expect(morphs[0][3 * (40 + i) + 1]).toBeCloseTo(weight, 3);
  });
});

test("a nearer limb that faces the garment gives it none of its weight", () => {
  const body = rigged(merged(strip(-1, 1, 0), inverted(strip(-0.2, 0.2, 0.03))), ([, y]) => Number(y > 0));
  const { skin } = transferSkinWeights(body, strip(-1, 1, 0.02, 21));
  for (let v = 0; v < 63; v++) expect(weightOf(skin, v, 0)).toBe(1);
});

test("a loose piece far from the body takes its closest points", () => {
  const { skin, matched } = transferSkinWeights(legs, strip(0.5, 0.8, 5));
  expect(matched).toBe(0);
  for (let v = 0; v < 6; v++) expect(weightOf(skin, v, 1)).toBe(1);
});

test("a body with no skin or with the wrong count of weights is refused", () => {
  const garment = square(2, 1);
  expectDrapeError(() => transferSkinWeights(garment, ramp), "INVALID_MESH", "body first");
  const skin = { ...ramp.skin, weights: ramp.skin.weights.slice(1) };
  expectDrapeError(
    () => transferSkinWeights({ ...ramp, skin }, garment),
    "INVALID_MESH",
    "skin.weights",
    "25 vertices",
  );
  expectDrapeError(() => transferSkinWeights(ramp, garment, { maxDistance: NaN }), "INVALID_OPTION", "maxDistance");
});
