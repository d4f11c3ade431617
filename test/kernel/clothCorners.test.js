import { makeCloth } from "../support/cloth.js";
import { along, cross, crossingCount, greatest, mapPoints, pointsOf, smallest } from "../support/geometry.js";
import { cuboid, firstIndices, grid, square } from "../support/shapes.js";

const { cos, PI, sin } = Math;

function triangulated({ positions, indices }) {
  return {
    positions,
    indices: firstIndices(6).flatMap((face) => [0, 1, 2, 0, 2, 3].map((k) => indices[4 * face + k])),
  };
}

/** Each gives a collider and its triangles. The highest point is at y = 0. */
const asMesh = (mesh) => [{ kind: "mesh", mesh }, mesh];

function box(halfExtents, tilt = 0) {
  const rotation = [0.6 * sin(tilt / 2), 0, 0.8 * sin(tilt / 2), cos(tilt / 2)];
  const turned = (p) => along(p, cross(rotation, along(cross(rotation, p), p, rotation[3])), 2);
  const mesh = triangulated(cuboid([0, 0, 0], halfExtents));
  const corners = mapPoints(mesh.positions, turned);
  const center = [0, -greatest(pointsOf(corners).map(([, y]) => y)), 0];
  const positions = mapPoints(corners, (p) => along(p, center, 1));
  return [
    { kind: "box", center, halfExtents, rotation },
    { ...mesh, positions },
  ];
}

function openPyramid(sides, radius, height) {
  const rim = firstIndices(sides).flatMap((i) => {
    const angle = (2 * PI * i) / sides;
    return [radius * sin(angle), -height, radius * cos(angle)];
  });
  const indices = firstIndices(sides).flatMap((i) => [0, 1 + i, 1 + ((i + 1) % sides)]);
  return asMesh({ positions: Float32Array.of(0, 0, 0, ...rim), indices });
}

const TABLES = {
  "a box": (s) => box([0.3 * s, 0.35 * s, 0.25 * s]),
  "a mesh": (s) => asMesh(box([0.3 * s, 0.35 * s, 0.25 * s])[1]),
  "a mesh 4 mm thin": (s) => asMesh(box([0.3 * s, 0.002, 0.25 * s])[1]),
  "an open square": (s) => asMesh(square(2, 0.55 * s)),
};
const SHAPES = {
  ...TABLES,
  "a tilted box": (s) => box([0.3 * s, 0.35 * s, 0.25 * s], 0.7),
  "a tilted mesh": (s) => asMesh(box([0.3 * s, 0.35 * s, 0.25 * s], 0.4)[1]),
  "a post thinner than a face": (s) => box([0.01 * s, 0.4 * s, 0.01 * s]),
  "an open pyramid": (s) => openPyramid(5, 0.4 * s, 0.5 * s),
};

/** Size in metres, vertices a side, turn and thickness. */
const COVERS = [
  [0.3, 13, 0.375, 0.002],
  [0.5, 17, 1.1, 0.002],
  [1, 19, 0.6, 0.004],
  [1, 10, PI / 4, 0.008],
  [2.2, 8, 2.9, 0.004],
  [3.8, 11, 0, 0.008],
];

function coverOf([size, n, turn], height) {
  return grid(n, n, (u, v) => {
    const [x, z] = [1.1 * size * (u - 0.48), 1.1 * size * (v - 0.49)];
    return [x * cos(turn) + z * sin(turn), height, z * cos(turn) - x * sin(turn)];
  });
}

/** The crossings at each of some moments. The cloth must still be on the collider, with its sides down. */
function crossingsOver(shapeOf, cover, height) {
  const [size, , , thickness] = cover;
  const [shape, solid] = shapeOf(size);
  const cloth = makeCloth(coverOf(cover, height), { thickness, friction: 1 });
  cloth.addCollider(shape);
  const counts = [0.5, 0.5, 1].map((seconds) => {
    cloth.run(seconds);
    return crossingCount(cloth.bake(), solid) + crossingCount(solid, cloth.bake());
  });
  const heights = pointsOf(cloth.positions).map(([, y]) => y);
  expect(greatest(heights)).toBeGreaterThan(-0.2 * size);
  expect(smallest(heights)).toBeLessThan(-0.1 * size);
  return counts;
}

test.each(Object.keys(SHAPES))("the corners and edges of %s stay under coarse cloth", (name) => {
  for (const cover of COVERS)
    expect([cover, crossingsOver(SHAPES[name], cover, 0.05 * cover[0])]).toEqual([cover, [0, 0, 0]]);
});

test.each([
  ...Object.keys(TABLES).map((name) => [name, 0]),
  ["a box", 0.003],
  ["a box", 0.01],
  ["a mesh", 0.003],
  ["a mesh", 0.01],
])("cloth laid in %s by %d m is out in half a second, and stays out", (name, depth) => {
  for (const cover of COVERS) expect([cover, crossingsOver(TABLES[name], cover, -depth)]).toEqual([cover, [0, 0, 0]]);
});

test.each([
  ["a box", COVERS[1]],
  ["a mesh", COVERS[2]],
  ["a box", COVERS[4]],
])("a tablecloth laid flush on %s falls asleep: %j", (name, cover) => {
  const cloth = makeCloth(coverOf(cover, 0));
  cloth.addCollider(TABLES[name](cover[0])[0]);
  cloth.run(14);
  const before = cloth.positions.slice();
  cloth.run(0.5);
  expect(cloth.positions).toEqual(before);
});
