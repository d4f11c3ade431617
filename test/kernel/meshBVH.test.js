import { MeshBVH, wasmBytesInUse } from "babylon-drape/kernel";
import fc from "fast-check";
import { expectDrapeError } from "../support/errors.js";
import {
  along,
  apart,
  distanceToTriangle,
  mapPoints,
  minus,
  normalOf,
  pointOf,
  pointsOf,
  rayToTriangle,
  seededRandom,
  smallest,
  trianglesOf,
  unit,
} from "../support/geometry.js";
import { ball, cuboid, square } from "../support/shapes.js";
import { unshared } from "./fit/support.js";

const randomPoints = (random, count, size) => Float32Array.from({ length: 3 * count }, () => (random() - 0.5) * size);

/** Triangles on few vertices, so that some collapse to a line or a point. */
const soups = fc
  .record({ seed: fc.integer(), vertices: fc.integer({ min: 1, max: 60 }), faces: fc.integer({ min: 1, max: 150 }) })
  .map(({ seed, vertices, faces }) => {
    const random = seededRandom(seed);
    const indices = Array.from({ length: 3 * faces }, () => Math.floor(random() * vertices));
    return { random, mesh: { positions: randomPoints(random, vertices, 2), indices } };
  });
const RUNS = { seed: 20261225, numRuns: 60 };

function expectClosestAsBruteForce(tree, mesh, queries) {
  const hits = tree.closestPoints(queries);
  const triangles = trianglesOf(mesh);
  pointsOf(queries).forEach((p, i) => {
    const corners = triangles[hits.triangles[i]];
    const blended = corners.reduce((sum, corner, k) => along(sum, corner, hits.barycentrics[3 * i + k]), [0, 0, 0]);
    expect(hits.distances[i]).toBeCloseTo(smallest(triangles.map((t) => distanceToTriangle(p, t))), 4);
    expect(apart(p, pointOf(hits.points, i))).toBeCloseTo(hits.distances[i], 4);
    expect(apart(blended, pointOf(hits.points, i))).toBeLessThan(1e-5);
  });
}

test("closest points are those of brute force, before and after a refit", () => {
  fc.assert(
    fc.property(soups, ({ random, mesh }) => {
      const tree = new MeshBVH(mesh);
      expectClosestAsBruteForce(tree, mesh, randomPoints(random, 12, 4));
      const moved = { ...mesh, positions: randomPoints(random, mesh.positions.length / 3, 3) };
      tree.refit(moved.positions);
      expectClosestAsBruteForce(tree, moved, randomPoints(random, 12, 4));
      tree.dispose();
    }),
    RUNS,
  );
});

test("rays meet the face that brute force meets first", () => {
  fc.assert(
    fc.property(soups, ({ random, mesh }) => {
      const tree = new MeshBVH(mesh);
      const [origins, directions] = [randomPoints(random, 20, 2), randomPoints(random, 20, 5)];
      const { distances } = tree.raycasts(origins, directions);
      pointsOf(origins).forEach((origin, i) => {
        const expected = smallest(trianglesOf(mesh).map((t) => rayToTriangle(origin, unit(pointOf(directions, i)), t)));
        expect(distances[i]).toBeCloseTo(expected, 3);
      });
      tree.dispose();
    }),
    RUNS,
  );
});

test("no ray slips between faces, even one aimed at a vertex along an axis", () => {
  const mesh = square(9, 1);
  const tree = new MeshBVH(mesh);
  const { distances } = tree.raycasts(
    mapPoints(mesh.positions, ([x, , z]) => [x, 2, z]),
    mapPoints(mesh.positions, () => [0, -1, 0]),
  );
  for (const distance of distances) expect(distance).toBeCloseTo(2, 5);
  tree.dispose();
});

test("nothing is found past maxDistance", () => {
  const tree = new MeshBVH(ball(1));
  const origin = Float32Array.of(0, 3, 0);
  expect([1.9, 2.1].map((reach) => tree.closestPoints(origin, reach).triangles[0] >= 0)).toEqual([false, true]);
  expect([1.9, 2.1].map((reach) => tree.raycasts(origin, Float32Array.of(0, -9, 0), reach).triangles[0] >= 0)).toEqual([
    false,
    true,
  ]);
  tree.dispose();
});

test("a concave polygon is cut into triangles that cover it and no more", () => {
  const outline = [
    [0, 0],
    [3, 0],
    [3, 3],
    [2, 3],
    [2, 1],
    [1, 1],
    [1, 3],
    [0, 3],
  ]; // a U of area 7
  const positions = Float32Array.from(outline.flatMap(([x, y]) => [x, y, 0]));
  const tree = new MeshBVH({ positions, indices: outline.map((_, i) => i), faceSizes: [8] });
  const areas = trianglesOf({ positions, indices: tree.triangles }).map((t) => normalOf(t)[2] / 2);
  expect(smallest(areas)).toBeGreaterThanOrEqual(0);
  expect(areas.reduce((a, b) => a + b)).toBeCloseTo(7, 6);
  const inTheNotch = [1.4, 2, 0];
  expect(minus(inTheNotch, pointOf(tree.closestPoints(Float32Array.from(inTheNotch)).points, 0))[0]).toBeCloseTo(
    0.4,
    6,
  );
  tree.dispose();
});

test("signed distances to a box are the analytic ones, across seams and after a refit", () => {
  const box = unshared(cuboid([0, 0, 0], [1, 1, 1]));
  const tree = new MeshBVH(box);
  fc.assert(
    fc.property(fc.integer(), (seed) => {
      const random = seededRandom(seed);
      const halves = [0, 1, 2].map(() => 0.05 + random());
      tree.refit(box.positions.map((value, i) => value * halves[i % 3]));
      const queries = randomPoints(random, 40, 3);
      const distances = tree.signedDistances(queries);
      pointsOf(queries).forEach((p, i) => {
        const beyond = p.map((value, k) => Math.abs(value) - halves[k]);
        expect(distances[i]).toBeCloseTo(
          Math.hypot(...beyond.map((d) => Math.max(d, 0))) + Math.min(Math.max(...beyond), 0),
          5,
        );
      });
    }),
    RUNS,
  );
  tree.dispose();
});

test("points round the tip of a thin spike are outside, though they are behind some of its faces", () => {
  const positions = Float32Array.of(0, 1, 0, 0.05, 0, 0, -0.03, 0, -0.04, -0.03, 0, 0.04);
  const tree = new MeshBVH({ positions, indices: [0, 1, 2, 0, 2, 3, 0, 3, 1, 1, 3, 2, 0, 0, 1] });
  const queries = mapPoints(randomPoints(seededRandom(1), 200, 1), ([x, y, z]) => [x, 1.001 + Math.abs(y), z]);
  expect(smallest([...tree.signedDistances(queries)])).toBeGreaterThan(0);
  expect([...tree.signedDistances(Float32Array.of(0, 0.01, 0, 0, 3, 0), 1)]).toEqual([
    expect.closeTo(-0.01, 6),
    Infinity,
  ]);
  tree.dispose();
});

test("bad input is refused, and dispose frees all memory", () => {
  const before = wasmBytesInUse();
  const tree = new MeshBVH(ball(1));
  expectDrapeError(() => tree.closestPoints(Float32Array.of(0, NaN, 0)), "NON_FINITE", "vertex 0");
  expectDrapeError(() => tree.closestPoints(Float32Array.of(0, 0, 0), -1), "INVALID_ARGUMENT", "maxDistance");
  expectDrapeError(() => tree.raycasts(new Float32Array(6), new Float32Array(3)), "INVALID_ARGUMENT", "directions");
  expectDrapeError(() => tree.refit(new Float32Array(3)), "INVALID_ARGUMENT", "positions");
  expectDrapeError(() => tree.signedDistances(new Float32Array(4)), "INVALID_ARGUMENT", "points");
  tree.signedDistances(new Float32Array(3));
  tree.dispose();
  tree.dispose();
  expectDrapeError(() => tree.closestPoints(new Float32Array(3)), "DISPOSED");
  expect(wasmBytesInUse()).toBe(before);
});

describe.each([
  ["a ball", (p) => p],
  ["a ball drawn out into needles", ([x, y, z]) => [x + 40 * y, 40 * y, 0.01 * z]],
  [
    "a tiny ball with one vertex a kilometre off",
    ([x, y, z]) => (x > 0.9999 ? [1000, 0, 0] : [x / 100, y / 100, z / 100]),
  ],
  ["a ball crushed to a point", () => [1, 2, 3]],
])("on %s", (_, reshape) => {
  test("thousands of closest points at once are those of brute force, before and after a refit", () => {
    const [round, random] = [ball(1), seededRandom(7)];
    const mesh = { ...round, positions: mapPoints(round.positions, reshape) };
    const tree = new MeshBVH(mesh);
    for (const shape of [mesh, round]) {
      tree.refit(shape.positions);
      const queries = randomPoints(random, 3000, 3);
      const { distances } = tree.closestPoints(queries);
      const triangles = trianglesOf(shape);
      for (let i = 0; i < 3000; i += 100) {
        expect(distances[i]).toBeCloseTo(smallest(triangles.map((t) => distanceToTriangle(pointOf(queries, i), t))), 4);
      }
    }
    tree.dispose();
  });
});

test("a ray with no direction misses, among others that hit", () => {
  const tree = new MeshBVH(ball(1));
  const directions = mapPoints(new Float32Array(3 * 100), () => [0, 0, 1]).fill(0, 3 * 40, 3 * 41);
  const { triangles } = tree.raycasts(new Float32Array(3 * 100), directions);
  expect([...triangles.keys()].filter((i) => triangles[i] < 0)).toEqual([40]);
  tree.dispose();
});
