import { MultiresSculpt, reproject, ReprojectionReport, subdivide } from "babylon-drape/kernel";
import { expectDrapeError } from "../../support/errors.js";
import {
  dot,
  greatest,
  lengthRatios,
  mapPoints,
  norm,
  normalOf,
  pointOf,
  pointsOf,
  shifts,
  trianglesOf,
  unit,
} from "../../support/geometry.js";
import { ball, cuboid, grid, square } from "../../support/shapes.js";
import { testWithShared } from "../../support/shared.js";
import { cornerPositions, inverted, merged, model, triangulated, unshared, withTree } from "./support.js";

const cube = cuboid([0, 0, 0], [1, 1, 1]);
const sheet = grid(6, 6, (u, v) => [u - 0.5, 0, v - 0.5], { quads: true });
const offSphere = ({ positions }, radius) => greatest(pointsOf(positions).map((p) => Math.abs(norm(p) - radius)));
/** The sagitta of the faces of `ball(1)`, which are 7.5° by 7.5°. */
const FACETING = 0.005;

test("a cube takes the shape of a ball, within a tenth of its diagonal, and says so", () => {
  const { sculpt, report } = reproject(ball(1), cube, { levels: 3 });
  expect(offSphere(sculpt.evaluate(), 1)).toBeLessThan(FACETING);
  expect(report).toBeInstanceOf(ReprojectionReport);
  expect(report).toMatchObject({ vertices: 386, hit: 386, coverage: 1, warning: undefined });
  expect(report.maxDistance).toBeCloseTo(Math.sqrt(12) / 10, 6);
  expect(`${report}`).toBe("386 of 386 vertices hit (100%) within 0.346.");
});

test("a sculpt gives its top level, whatever is in view, and its count of levels", () => {
  const old = new MultiresSculpt(cube);
  for (let i = 0; i < 4; i++) old.addLevel();
  old.record(4, mapPoints(old.rest(4).positions, unit));
  old.viewLevel = 0;
  const { sculpt } = reproject(old, ball(1, [0, 0, 0], 4));
  expect(sculpt.topLevel).toBe(4);
  expect(offSphere(sculpt.evaluate(), 1)).toBeLessThan(FACETING);
});

test("a plain mesh gets as many levels as match its density", () => {
  expect(reproject(subdivide(sheet, 3), sheet).sculpt.topLevel).toBe(3);
});

test("no levels move the cage itself", () => {
  expect(offSphere(reproject(ball(1), cube, { levels: 0, maxDistance: 1 }).sculpt.evaluate(), 1)).toBeLessThan(
    FACETING,
  );
});

test("the nearest sheet that faces the same way wins, on either side", () => {
  const old = [
    inverted(square(2, 2, 0.01)),
    inverted(square(2, 2, -0.01)),
    square(2, 2, -0.05),
    square(2, 2, 0.08),
  ].reduce(merged);
  for (const [, y] of pointsOf(reproject(old, sheet, { levels: 1 }).sculpt.evaluate().positions))
    expect(y).toBeCloseTo(-0.05, 6);
});

test.each([false, true])("misses stay on the cage, and low coverage warns (spread: %s)", (spread) => {
  const strip = grid(2, 2, (u, v) => [0.21 + u, 0.1, 2 * v - 1]);
  const { sculpt, report } = reproject(strip, sheet, { levels: 2, spread });
  const rest = subdivide(sheet, 2).positions;
  const expected = mapPoints(rest, ([x, , z]) => [x, x > 0.21 ? 0.1 : 0, z]);
  expect(greatest(shifts(sculpt.evaluate().positions, expected))).toBeLessThan(1e-6);
  expect(report.coverage).toBeCloseTo(6 / 21, 6);
  expect(`${report}`).toContain("low coverage");
});

test("a tall block with sheer sides is detail, not a spike", () => {
  const old = merged(square(2, 2), triangulated(cuboid([0, 0.06, 0], [0.21, 0.06, 0.21])));
  const lifted = { ...sheet, positions: mapPoints(sheet.positions, ([x, , z]) => [x, 0.07, z]) };
  for (const [x, y, z] of pointsOf(reproject(old, lifted, { levels: 3 }).sculpt.evaluate().positions)) {
    expect(y).toBeCloseTo(Math.max(Math.abs(x), Math.abs(z)) < 0.21 ? 0.12 : 0, 6);
  }
});

test("a ray that slips through a pinhole to a far sheet makes no spike", () => {
  const holed = square(40, 1.2);
  holed.indices = holed.indices.filter((_, i) => Math.floor(i / 6) !== 19 * 39 + 19);
  const { sculpt } = reproject(merged(holed, square(2, 2, -0.3)), sheet, { levels: 2, maxDistance: 0.5 });
  expect(greatest(pointsOf(sculpt.evaluate().positions).map(([, y]) => Math.abs(y)))).toBeLessThan(1e-6);
});

test("spread puts the lower levels on the surface too, and leaves the top one as it was", () => {
  const [plain, spread] = [false, true].map((on) => reproject(ball(1), cube, { levels: 3, spread: on }).sculpt);
  expect(plain.evaluate(2)).toEqual(subdivide(cube, 2));
  for (const level of [1, 2]) expect(offSphere(spread.evaluate(level), 1)).toBeLessThan(FACETING);
  expect(greatest(shifts(plain.evaluate().positions, spread.evaluate().positions))).toBeLessThan(1e-6);
});

test("seams stay closed, and change nothing", () => {
  const [whole, cut] = [cube, unshared(cube)].map((cage) =>
    cornerPositions(reproject(ball(1), cage, { levels: 2 }).sculpt.evaluate()),
  );
  expect(greatest(shifts(whole, cut))).toBeLessThan(1e-6);
});

test("bad input is refused", () => {
  expectDrapeError(() => reproject(ball(1), cube, { maxDistance: Infinity }), "INVALID_OPTION", "maxDistance");
  expectDrapeError(() => reproject(ball(1), cube, { level: 2 }), "INVALID_OPTION", "level");
  expectDrapeError(() => reproject(cube, ball(1), { levels: 8 }), "LIMIT_EXCEEDED", "at most 5 levels");
  expectDrapeError(() => reproject({ positions: new Float32Array(), indices: [] }, cube), "INVALID_MESH", "source");
});

for (const [name, cage, levels] of [
  ["koala", "koala_low_resolution", 1],
  ["mh_female_muscle", "mh_female_cage", 2],
]) {
  testWithShared(`${name} reprojects with over 99% coverage, no spikes and under 0.1% of faces flipped`, () => {
    const old = model(`sculpts/${name}`);
    const { sculpt, report } = reproject(old, model(`sculpts/${cage}`), { levels });
    expect(report.coverage).toBeGreaterThan(0.99);
    const rest = triangulated(sculpt.rest(levels));
    const { positions } = sculpt.evaluate();
    const restNormals = trianglesOf(rest).map(normalOf);
    const flipped = trianglesOf({ ...rest, positions }).filter(
      (corners, t) => dot(normalOf(corners), restNormals[t]) < 0,
    );
    expect(flipped.length / restNormals.length).toBeLessThan(0.001);
    // An edge to the wrong sheet is tens of times its length; one up a slope of 80° is under six.
    expect(greatest(lengthRatios(rest, positions))).toBeLessThan(6);
    if (name === "koala") return;
    // A finger is 15 mm thick: a vertex on the wrong one would be at least that far from where it started.
    const distances = withTree(old, (tree) => tree.closestPoints(positions).distances);
    const onHands = (values) => values.filter((_, v) => Math.abs(pointOf(rest.positions, v)[0]) > 0.42);
    expect(onHands(distances).length).toBeGreaterThan(1000);
    expect(greatest(onHands(distances))).toBeLessThan(0.002);
    expect(greatest(onHands(shifts(rest.positions, positions)))).toBeLessThan(0.015);
  });
}
