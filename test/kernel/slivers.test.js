// Fans and long thin triangles take paths of their own through the tree and through self-collision.
import { MeshBVH, shrinkwrap } from "babylon-drape/kernel";
import { makeCloth } from "../support/cloth.js";
import {
  crossingCount,
  distanceToTriangle,
  dot,
  mapPoints,
  minus,
  pointOf,
  pointsOf,
  rayToTriangle,
  seededRandom,
  smallest,
  trianglesOf,
  unit,
} from "../support/geometry.js";

const { cos, PI, sin } = Math;

const turned = (mesh, angle) => ({
  ...mesh,
  positions: mapPoints(mesh.positions, ([x, y, z]) => [
    x * cos(angle) - y * sin(angle),
    x * sin(angle) + y * cos(angle),
    z,
  ]),
});

/** Triangles from `hub` to a run of points. */
const fanOf = (hub, rim) => ({
  positions: Float32Array.from([hub, ...rim].flat()),
  indices: rim.slice(1).flatMap((_, i) => [0, i + 1, i + 2]),
});

/** A closed cone: one fan for its side, and one for its base. */
function cone(sides, radius, top, bottom = 0) {
  const rim = Array.from({ length: sides }, (_, i) => [
    radius * sin((2 * PI * i) / sides),
    bottom,
    radius * cos((2 * PI * i) / sides),
  ]);
  const indices = rim.flatMap((_, i) => [sides, i, (i + 1) % sides, sides + 1, (i + 1) % sides, i]);
  return { positions: Float32Array.from([...rim, [0, top, 0], [0, bottom, 0]].flat()), indices };
}

describe.each([
  [120, 0],
  [200, 0.6],
  [330, 2.3],
])("on a cone of %i sides, turned by %f", (sides, angle) => {
  test("closest points and rays are those of brute force, before and after a refit", () => {
    const [tree, random] = [new MeshBVH(cone(sides, 1, 0.3)), seededRandom(sides)];
    for (const mesh of [cone(sides, 1, 0.3), turned(cone(sides, 0.5, 1), angle)]) {
      tree.refit(mesh.positions);
      const [points, aims] = [3, 0.6].map((size) => Float32Array.from({ length: 90 }, () => size * (random() - 0.5)));
      const directions = aims.map((value, i) => value - points[i]);
      const [closest, hits, faces] = [tree.closestPoints(points), tree.raycasts(points, directions), trianglesOf(mesh)];
      pointsOf(points).forEach((p, i) => {
        expect(closest.distances[i]).toBeCloseTo(smallest(faces.map((face) => distanceToTriangle(p, face))), 4);
        const way = unit(minus(pointOf(aims, i), p));
        expect(hits.distances[i]).toBeCloseTo(smallest(faces.map((face) => rayToTriangle(p, way, face))), 3);
      });
    }
    tree.dispose();
  });

  test("a larger cone wraps onto it with no crossing", () => {
    const source = turned(cone(sides - 31, 0.55, 0.6, -0.03), angle),
      target = turned(cone(sides, 0.5, 0.5), angle);
    const wrapped = { ...source, ...shrinkwrap(source, target, { offset: 0.003 }) };
    expect(crossingCount(wrapped, target) + crossingCount(target, wrapped)).toBe(0);
  });
});

test.each([
  [40, 0],
  [90, 0.5],
  [200, 2],
])("a folded fan of %i, turned by %f, lies on itself", (count, angle) => {
  // The rim goes out along a lower leaf, and back along a shorter one above it.
  const rim = Array.from({ length: count }, (_, i) => {
    const back = Math.max(0, (2 * i) / count - 1),
      round = 1.5 * Math.min((2 * i) / count, 1 - 0.8 * back);
    return [(0.5 - 0.1 * back) * sin(round), 0.05 * back, (0.5 - 0.1 * back) * cos(round)];
  });
  const up = [-sin(angle), cos(angle), 0];
  const options = { gravity: up.map((value) => -9.81 * value), selfCollision: true, selfDistance: 0.01 };
  const cloth = makeCloth(turned(fanOf([0, 0, 0], rim), angle), options);
  cloth.addCollider({ kind: "plane", point: up.map((value) => -0.008 * value), normal: up });
  cloth.run(1);
  // The free end is selfDistance over the lower leaf, to the fifth that a sheet on a sheet is held to.
  expect(Math.abs(dot(pointOf(cloth.positions, count), up) - 0.01)).toBeLessThan(0.002);
});
