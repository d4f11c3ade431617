import { shrinkwrap, wasmBytesInUse } from "babylon-drape/kernel";
import fc from "fast-check";
import { finishWork, prepareShrinkwrap } from "../../../src/kernel/core.js";
import { expectDrapeError } from "../../support/errors.js";
import {
  apart,
  average,
  crossingCount,
  distanceToTriangle,
  dot,
  greatest,
  mapPoints,
  norm,
  normalOf,
  pointsOf,
  seededRandom,
  shifts,
  smallest,
  trianglesOf,
} from "../../support/geometry.js";
import { ball, cuboid, grid, square } from "../../support/shapes.js";
import { testWithShared } from "../../support/shared.js";
import {
  asMesh,
  cornerPositions,
  fixture,
  inverted,
  judge,
  merged,
  model,
  moveRigidly,
  triangulated,
  unshared,
  withTree,
} from "./support.js";

const METHODS = ["nearestSurface", "nearestVertex", "project", "targetNormal"];
const heights = ({ positions }) => pointsOf(positions).map((p) => p[1]);
const allNear = (values, expected, digits = 6) =>
  values.forEach((value) => expect(value).toBeCloseTo(expected, digits));
const reference = fixture("shrinkwrap.json");

test.each(reference.cases.map((c) => [JSON.stringify(c.options), c]))(
  "%s agrees with Blender",
  (_, { options, expected }) => {
    const { positions } = shrinkwrap(asMesh(reference.source), asMesh(reference.target), options);
    expect(greatest(shifts(positions, expected))).toBeLessThan(1e-4);
  },
);

describe.each(METHODS)("%s", (method) => {
  // Each vertex of the sheet is over one of the floor, so that all methods find the same place.
  const floor = square(5, 2);
  const wrap = (height, options) => shrinkwrap(square(3, 1, height), floor, { method, negative: true, ...options });

  test.each([
    ["onSurface", 0.1, 0.1, -0.1],
    ["inside", -0.1, -0.1, -0.3],
    ["outside", 0.3, 0.1, 0.1],
    ["outsideSurface", 0.1, 0.1, 0.1],
    ["aboveSurface", 0.1, 0.1, 0.1],
  ])("%s takes heights 0.3, 0.05 and -0.3 to %d, %d and %d", (snap, ...expected) => {
    [0.3, 0.05, -0.3].forEach((height, i) => allNear(heights(wrap(height, { snap, offset: 0.1 })), expected[i]));
  });

  test("a vertex already on the target is offset outward", () =>
    allNear(heights(wrap(0, { offset: 0.1, negative: false })), 0.1));

  test("vertices past maxDistance miss and stay", () => {
    expect(wrap(0.3, { maxDistance: 0.29, smoothing: 3, clearFaces: true })).toEqual({
      positions: square(3, 1, 0.3).positions,
      hits: 0,
    });
    expect(wrap(0.3, { maxDistance: 0.31 }).hits).toBe(9);
  });

  test("matchNormals passes over a nearer sheet that faces the other way", () => {
    const target = merged(floor, inverted(square(5, 2, 0.2)));
    const onto = (matchNormals) =>
      heights(shrinkwrap(square(3, 1, 0.3), target, { method, negative: true, matchNormals }));
    allNear(onto(false), 0.2);
    allNear(onto(true), 0);
  });

  test("seams stay closed, and change nothing", () => {
    const [source, target] = [asMesh(reference.source), asMesh(reference.target)];
    const options = { method, negative: true, offset: 0.02, snap: "aboveSurface" };
    const split = shrinkwrap(unshared(source), unshared(target), options);
    expect(
      greatest(shifts(split.positions, cornerPositions(source, shrinkwrap(source, target, options).positions))),
    ).toBeLessThan(1e-4);
  });
});

test("the nearest place and the nearest vertex are those of brute force, also among faces that face the right way", () => {
  fc.assert(
    fc.property(fc.integer(), (seed) => {
      const random = seededRandom(seed);
      const positions = Float32Array.from({ length: 180 }, () => 2 * random() - 1);
      const target = { positions, indices: Array.from({ length: 60 }, (_, i) => i) };
      const source = square(3, 2, random());
      const upward = trianglesOf(target).filter((corners) => normalOf(corners)[1] > 0);
      const moved = (options) => shifts(source.positions, shrinkwrap(source, target, options).positions);
      const [toVertex, toUpward] = [moved({ method: "nearestVertex" }), moved({ matchNormals: true })];
      pointsOf(source.positions).forEach((p, i) => {
        expect(toVertex[i]).toBeCloseTo(smallest(pointsOf(positions).map((q) => apart(p, q))), 5);
        expect(toUpward[i]).toBeCloseTo(smallest(upward.map((corners) => distanceToTriangle(p, corners))), 5);
      });
    }),
    { seed: 20261225, numRuns: 40 },
  );
});

test("a vertex goes its weight's share of the way, and one of weight 0 is no hit", () => {
  const weights = Float32Array.from({ length: 9 }, (_, i) => i / 8);
  const result = shrinkwrap(square(3, 1, 1), square(2, 2), { weights });
  expect(heights(result)).toEqual([...weights].map((weight) => 1 - weight));
  expect(result.hits).toBe(8);
});

test("smoothing turns a step into a ramp that stays above the target", () => {
  const target = merged(square(2, 4), triangulated(cuboid([1, 0, 0], [0.99, 0.05, 2])));
  const options = { method: "project", direction: [0, -1, 0], offset: 0.01 };
  const steepest = (smoothing) => {
    const row = heights(shrinkwrap(square(11, 2, 1), target, { ...options, smoothing })).slice(55, 65);
    expect(smallest(row)).toBeGreaterThan(0.01 - 1e-6);
    return greatest(row.slice(1).map((height, i) => Math.abs(height - row[i])));
  };
  expect(steepest(0)).toBeCloseTo(0.05, 6);
  expect(steepest(1)).toBeLessThan(0.045);
});

test("smoothing keeps open the rim of a hem, which a plain wrap flattens to a line", () => {
  const hem = grid(6, 6, (u, v) => [u - 0.5, v === 1 ? 0.05 : 0.1, Math.min(v, 0.8) - 0.5]);
  const leastArea = (smoothing) => {
    const { positions } = shrinkwrap(hem, square(2, 4), { smoothing });
    return smallest(trianglesOf({ ...hem, positions }).map((corners) => norm(normalOf(corners)) / 2));
  };
  expect(leastArea(0)).toBeLessThan(1e-7);
  expect(leastArea(5)).toBeGreaterThan((0.25 * (0.2 * 0.05)) / 2);
});

test.each([0, 0.01])("clearFaces lifts a coarse shell off a box's edges and corners, at offset %d", (offset) => {
  const box = triangulated(cuboid([0.01, 0.02, 0.03], [0.5, 0.4, 0.3]));
  const shell = ball(1, [0, 0, 0], 5);
  const wrapped = (clearFaces) => ({
    ...shell,
    positions: shrinkwrap(shell, box, { offset, clearFaces, snap: "onSurface" }).positions,
  });
  expect(crossingCount(box, wrapped(false))).toBeGreaterThan(0);
  const cleared = wrapped(true);
  expect(crossingCount(box, cleared) + crossingCount(cleared, box)).toBe(0);
  for (const corner of pointsOf(box.positions)) {
    expect(smallest(trianglesOf(cleared).map((face) => distanceToTriangle(corner, face)))).toBeGreaterThan(offset / 2);
  }
});

test("with no snap named, faces that would cross are lifted, and a wrap with room to spare is that of outsideSurface", () => {
  const box = triangulated(cuboid([0.01, 0.02, 0.03], [0.5, 0.4, 0.3]));
  const shell = ball(1, [0, 0, 0], 5);
  const crossings = (snap) =>
    crossingCount(box, { ...shell, positions: shrinkwrap(shell, box, { offset: 0.01, snap }).positions });
  expect(crossings("outsideSurface")).toBeGreaterThan(0);
  expect(crossings(undefined)).toBe(0);
  for (const offset of [0, 0.05]) {
    const wrapped = (snap) => shrinkwrap(ball(0.9, [0, 0, 0], 12), ball(1), { offset, snap });
    expect(wrapped(undefined)).toEqual(wrapped("outsideSurface"));
  }
});

test("faces that cannot be cleared, in a target that passes through itself, stay near it", () => {
  // Inside the overlap, the way out of either ball leads deeper into the other.
  const target = [
    [0.3, 0, 0],
    [-0.3, 0, 0],
    [0, 0.3, 0.2],
  ]
    .map((centre) => ball(0.5, centre, 12))
    .reduce(merged);
  const source = ball(0.35, [0, 0.1, 0.05], 12);
  const longestEdge = (0.35 * Math.PI * Math.SQRT2) / 12;
  const { positions } = shrinkwrap(source, target, { offset: 0.003, clearFaces: true });
  expect(greatest([...withTree(target, (tree) => tree.closestPoints(positions).distances)])).toBeLessThan(
    longestEdge + 0.006,
  );
});

test("clearFaces finds a needle that pierces one large face", () => {
  const needle = {
    positions: Float32Array.of(0.2, 0.3, 0.1, 0.21, 0, 0.1, 0.19, 0, 0.09, 0.19, 0, 0.11),
    indices: [0, 1, 2, 0, 2, 3, 0, 3, 1],
  };
  const sheet = square(2, 2, 0.1);
  const { positions } = shrinkwrap(sheet, needle, { snap: "outside", offset: 0.01, clearFaces: true });
  expect(crossingCount(needle, { ...sheet, positions })).toBe(0);
});

test("a kept shrinkwrap follows moving meshes and new options as a fresh one would, in the same memory", () => {
  const before = wasmBytesInUse();
  const [source, target] = [asMesh(reference.source), asMesh(reference.target)];
  const wrapper = finishWork(prepareShrinkwrap(source, target));
  const held = wasmBytesInUse();
  const out = new Float32Array(source.positions.length);
  wrapper.run(out);
  const [movedSource, movedTarget] = [source, target].map((mesh) => ({
    ...mesh,
    positions: moveRigidly(mesh.positions),
  }));
  wrapper.setSource(movedSource.positions);
  wrapper.setTarget(movedTarget.positions);
  for (const options of [
    { method: "targetNormal", offset: 0.02 },
    { method: "project", negative: true, weights: 0.5 },
  ]) {
    wrapper.configure(options);
    const fresh = shrinkwrap(movedSource, movedTarget, options);
    expect(wrapper.run(out)).toBe(fresh.hits);
    expect(greatest(shifts(out, fresh.positions))).toBeLessThan(1e-5);
  }
  expect(wasmBytesInUse()).toBe(held);
  expectDrapeError(() => wrapper.setTarget(out), "INVALID_ARGUMENT", "target");
  wrapper.dispose();
  wrapper.dispose();
  expectDrapeError(() => wrapper.run(out), "DISPOSED");
  expect(wasmBytesInUse()).toBe(before);
});

test.each([
  [{ weights: new Float32Array(4) }, "4 values for 9 vertices"],
  [{ weights: new Float32Array(9).fill(1.5) }, "from 0 to 1"],
  [{ weights: new Float32Array(9).fill(NaN) }, "weights"],
  [{ offset: NaN }, "offset"],
  [{ maxDistance: Infinity }, "maxDistance"],
  [{ maxDistance: -1 }, "maxDistance"],
  [{ method: "nearest" }, "nearestSurface"],
  [{ ofset: 1 }, "ofset"],
  [{ method: "project", positive: false }, "both false"],
  [{ method: "project", direction: [0, 0, 0] }, "direction"],
])("bad options are refused: %#", (options, words) => {
  expectDrapeError(() => shrinkwrap(square(3, 1), square(3, 1), options), "INVALID_OPTION", words);
});

test("a target with no faces, or no area, is refused and leaks nothing", () => {
  const before = wasmBytesInUse();
  expectDrapeError(
    () => shrinkwrap(square(3, 1), { positions: new Float32Array(), indices: [] }),
    "INVALID_MESH",
    "target",
    "no faces",
  );
  expectDrapeError(() => shrinkwrap(square(3, 1), square(3, 0)), "INVALID_MESH", "target", "collapsed");
  expect(wasmBytesInUse()).toBe(before);
});

for (const name of ["tshirt", "trousers"]) {
  testWithShared(
    `${name}.obj, 10% too large, wraps to 3 mm off the body, uncrossed, uncrushed and on the right limbs`,
    async () => {
      const { crossings, box } = await judge("geometry");
      const [garment, body] = [model(`garments/${name}`), model("garments/body_female")];
      const [min, max] = box(pointsOf(garment.positions));
      const large = {
        ...garment,
        positions: mapPoints(garment.positions, (p) => p.map((x, k) => x + 0.1 * (x - (min[k] + max[k]) / 2))),
      };
      const { positions } = shrinkwrap(large, body, { offset: 0.003, smoothing: 10, clearFaces: true });
      const before = triangulated(large);
      const [after, skin] = [{ ...before, positions }, triangulated(body)];
      expect([crossings(after, skin), crossings(skin, after), crossings(after, after)]).toEqual([0, 0, 0]);

      const gaps = [...withTree(body, (tree) => tree.signedDistances(positions))];
      expect(smallest(gaps)).toBeGreaterThan(0.0027);
      // A flat face 30 mm wide round a limb of 40 mm radius holds its corners another 3 mm off.
      expect(average(gaps)).toBeLessThan(0.006);
      const restNormals = trianglesOf(before).map(normalOf);
      const normals = trianglesOf(after).map(normalOf);
      expect(smallest(normals.map((normal, t) => norm(normal) / norm(restNormals[t])))).toBeGreaterThan(0.1);
      expect(smallest(normals.map((normal, t) => dot(normal, restNormals[t])))).toBeGreaterThan(0);
      expect(pointsOf(garment.positions).filter(([x], v) => Math.abs(x) > 0.005 && x * positions[3 * v] < 0)).toEqual(
        [],
      );

      // With nothing but the offset, most vertices are exactly that far off, and still nothing crosses, collapses or changes legs.
      const plain = { ...before, positions: shrinkwrap(large, body, { offset: 0.003 }).positions };
      expect([crossings(plain, skin), crossings(skin, plain)]).toEqual([0, 0]);
      const plainGaps = withTree(body, (tree) => tree.signedDistances(plain.positions)).sort();
      expect(plainGaps[0]).toBeGreaterThan(0);
      expect(plainGaps[plainGaps.length >> 1]).toBeCloseTo(0.003, 4);
      expect(
        smallest(trianglesOf(plain).map((face, t) => norm(normalOf(face)) / norm(restNormals[t]))),
      ).toBeGreaterThan(0.01);
      expect(
        pointsOf(garment.positions).filter(([x], v) => Math.abs(x) > 0.005 && x * plain.positions[3 * v] < 0),
      ).toEqual([]);
    },
  );
}
