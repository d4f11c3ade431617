import { MultiresSculpt, subdivide } from "babylon-drape/kernel";
import { expectDrapeError } from "../../support/errors.js";
import { greatest, mapPoints, pointsOf, shifts } from "../../support/geometry.js";
import { cuboid, grid } from "../../support/shapes.js";
import { cornerPositions, fixture, inverted, moveRigidly, unshared } from "./support.js";

const cube = cuboid([0, 0, 0], [1, 1, 1]);
const ripple = (positions) =>
  mapPoints(positions, ([x, y, z]) => [x + 0.1 * Math.sin(5 * y), y + 0.1 * Math.sin(4 * z), z + 0.1 * x * y]);
const expectSame = (one, other) => expect(greatest(shifts(one, other))).toBeLessThan(1e-5);

/** Levels 1 and 2 each ripple the level under them. test/fixtures/sculpt-v1.json holds this for `cube`. */
function sculpted(cage) {
  const sculpt = new MultiresSculpt(cage);
  for (const level of [1, 2]) {
    sculpt.addLevel();
    sculpt.record(level, ripple(sculpt.rest(level).positions));
  }
  return sculpt;
}

function rippledTwice(cage) {
  const once = subdivide(cage, 1);
  return ripple(subdivide({ ...once, positions: ripple(once.positions) }, 1).positions);
}

test("a new level is the plain subdivision, and comes into view", () => {
  const sculpt = new MultiresSculpt(cube);
  sculpt.addLevel();
  expect([sculpt.topLevel, sculpt.viewLevel]).toEqual([1, 1]);
  expect(sculpt.evaluate()).toEqual(subdivide(cube, 1));
  sculpt.viewLevel = 0;
  expect(sculpt.evaluate().positions).toEqual(cube.positions);
});

test("what was recorded comes back, on top of the levels below", () => {
  expectSame(sculpted(cube).evaluate().positions, rippledTwice(cube));
});

test("detail turns with the cage", () => {
  const sculpt = sculpted(cube);
  sculpt.setCage({ ...cube, positions: moveRigidly(cube.positions) });
  expectSame(sculpt.evaluate().positions, moveRigidly(rippledTwice(cube)));
});

test.each([0, 1])("a raised layer stays square to the surface when level %d is tilted", (level) => {
  const sculpt = new MultiresSculpt(grid(3, 3, (u, v) => [u, 0, v], { quads: true }));
  sculpt.addLevel();
  sculpt.addLevel();
  sculpt.record(
    2,
    mapPoints(sculpt.rest(2).positions, ([x, , z]) => [x, 0.1, z]),
  );
  sculpt.record(
    level,
    mapPoints(sculpt.rest(level).positions, ([x, , z]) => [x, x, z]),
  );
  for (const [x, y] of pointsOf(sculpt.evaluate(2).positions)) expect((y - x) / Math.SQRT2).toBeCloseTo(0.1, 6);
});

test("seams stay closed as the cage deforms", () => {
  const [whole, cut] = [cube, unshared(cube)].map((cage) => {
    const sculpt = sculpted(cage);
    sculpt.setCage({ ...cage, positions: ripple(cage.positions) });
    return cornerPositions(sculpt.evaluate());
  });
  expectSame(whole, cut);
});

test("a cage squashed to a point gives finite detail", () => {
  const sculpt = sculpted(cube);
  sculpt.setCage({ ...cube, positions: new Float32Array(24) });
  expect(sculpt.evaluate().positions.every(Number.isFinite)).toBe(true);
});

test("it shares no array with its caller", () => {
  const cage = cuboid([0, 0, 0], [1, 1, 1]);
  const sculpt = sculpted(cage);
  for (const mesh of [cage, sculpt.evaluate(0), sculpt.evaluate(2)])
    for (const list of Object.values(mesh)) list.fill(0);
  expectSame(sculpt.evaluate().positions, rippledTwice(cube));
});

test("a saved sculpt loads bit for bit, with its attributes and its welding", () => {
  const cut = unshared(cube);
  const skin = { joints: cube.indices, weights: new Float32Array(24).fill(1) };
  const sculpt = sculpted({ ...cut, uvs: cut.positions.slice(0, 48), skin, morphs: [cut.positions] });
  sculpt.setCage({ ...cut, positions: mapPoints(cut.positions, ([x, y, z]) => [y > 0 ? 0 : x, y, z]) });
  sculpt.viewLevel = 1;
  const loaded = MultiresSculpt.fromJSON(JSON.parse(JSON.stringify(sculpt)));
  expect(loaded.viewLevel).toBe(1);
  expect(loaded.evaluate(2)).toEqual(sculpt.evaluate(2));
  expect(Object.keys(loaded.evaluate(2))).toEqual(expect.arrayContaining(["uvs", "skin", "morphs"]));
});

test("a sculpt saved in format version 1 still loads", () => {
  expectSame(MultiresSculpt.fromJSON(fixture("sculpt-v1.json")).evaluate().positions, rippledTwice(cube));
});

test("a foreign, newer or damaged save is refused", () => {
  const saved = fixture("sculpt-v1.json");
  const load = (changes) => () => MultiresSculpt.fromJSON({ ...saved, ...changes });
  expectDrapeError(() => MultiresSculpt.fromJSON(null), "INVALID_FILE", "not a saved sculpt");
  expectDrapeError(load({ version: 2 }), "INVALID_FILE", "version is 2", "Update");
  expectDrapeError(load({ cage: undefined }), "INVALID_FILE", "damaged");
  expectDrapeError(load({ pointOfVertex: "?" }), "INVALID_FILE", "damaged");
  expectDrapeError(load({ details: saved.details.toReversed() }), "INVALID_FILE", "level 0");
  expectDrapeError(load({ details: Array(30).fill(null) }), "LIMIT_EXCEEDED");
});

test("another topology, a missing level and a wrong count are refused, and change nothing", () => {
  const sculpt = sculpted(cube);
  expectDrapeError(() => sculpt.setCage(subdivide(cube, 1)), "TOPOLOGY_MISMATCH", "reproject");
  expectDrapeError(() => sculpt.setCage(inverted(cube)), "TOPOLOGY_MISMATCH", "reproject");
  expectDrapeError(() => sculpt.evaluate(3), "INVALID_ARGUMENT", "0 to 2");
  expectDrapeError(() => (sculpt.viewLevel = -1), "INVALID_ARGUMENT", "viewLevel");
  expectDrapeError(() => sculpt.record(2, cube.positions), "INVALID_ARGUMENT", "98 points");
  expectSame(sculpt.evaluate().positions, rippledTwice(cube));
});
