// A small dressed figure with two props, as plain arrays in metres. Nothing in it is symmetric, so a mirrored result shows.
import { along, cross, mapPoints, minus, pointOf, pointsOf, unit } from "../support/geometry.js";
import { grid } from "../support/shapes.js";

const { cos, exp, max, min, PI, sin, sqrt } = Math;

/** Each joint's place in its parent. The first is the parent of the others. */
export const JOINTS = [
  { name: "hips", at: [0, 1, 0] },
  { name: "chest", at: [0, 0.1, 0] },
  { name: "legs", at: [0, -0.1, 0] },
];

/** Faces point outward where y falls with v. */
function lathe(columns, rows, profile) {
  return grid(columns, rows, (u, v) => {
    const [radius, y] = profile(v);
    const uneven = radius * (1 + 0.06 * sin(2 * PI * u + 0.7));
    return [uneven * sin(2 * PI * (u % 1)), y, 0.9 * uneven * cos(2 * PI * (u % 1))];
  });
}

/** A list of vertices, each an object of attributes, and a list of triangles. */
function primitiveOf({ positions, indices }, skinned) {
  const points = pointsOf(positions);
  const keyOf = (point) => point.map((value) => Math.round(1e5 * value)).join();
  const faces = pointsOf(indices).filter((face) => new Set(face.map((vertex) => keyOf(points[vertex]))).size === 3);
  const sums = new Map();
  for (const face of faces) {
    const [a, b, c] = face.map((vertex) => pointOf(positions, vertex));
    for (const key of [a, b, c].map(keyOf))
      sums.set(key, along(sums.get(key) ?? [0, 0, 0], cross(minus(b, a), minus(c, a)), 1));
  }
  const vertices = points.map((point) => {
    const [chest, legs] = [point[1] - 1, 1 - point[1]].map((height) => min(1, max(0, height / 0.3)));
    const skin = skinned && { JOINTS_0: [0, 1, 2, 0], WEIGHTS_0: [1 - chest - legs, chest, legs, 0] };
    return { POSITION: point, NORMAL: unit(sums.get(keyOf(point))), ...skin };
  });
  return { vertices, faces };
}

/** The first four are skinned, and the Shirt is too tight at y = 1.25. The Sheet slopes over the Bolster. */
export function makeFigure() {
  const capped = (v) => 0.15 * sqrt(max(0, 1 - (2 * v - 1) ** 8));
  const upright = lathe(17, 9, (v) => [v % 1 && 0.15, 0.8 * (0.5 - min(0.9, max(0.1, v)))]);
  const shapes = {
    Body: lathe(17, 25, (v) => [capped(v), 1.7 * (1 - v)]),
    Skirt: lathe(17, 8, (v) => [0.165 + 0.2 * v, 1 - 0.45 * v]),
    Shirt: lathe(17, 9, (v) => [0.165 - 0.022 * exp(-(((v - 0.5) / 0.25) ** 2)), 1.4 - 0.3 * v]),
    Cape: grid(7, 9, (u, v) => [0.24 * (u - 0.5), 1.4 - 0.5 * v, -0.17 - 0.2 * v]),
    Sheet: grid(9, 9, (u, v) => [1.8 + 0.4 * u, 1.2 - 0.15 * v, 0.4 * v]),
    Bolster: { ...upright, positions: mapPoints(upright.positions, ([x, y, z]) => [2 + y, 0.98 - x, 0.1 + z]) },
  };
  const meshes = Object.entries(shapes).map(([name, shape], i) => ({ name, primitives: [primitiveOf(shape, i < 4)] }));
  return { meshes, joints: JOINTS, stage: [1, 1, 1] };
}

/** The figure with each primitive replaced by the one, or the several, that `change` makes of it. */
export const mapPrimitives = (figure, change) => ({
  ...figure,
  meshes: figure.meshes.map((mesh) => ({ ...mesh, primitives: mesh.primitives.flatMap(change) })),
});

export const mapVertices = (figure, change) =>
  mapPrimitives(figure, (primitive) => ({
    ...primitive,
    vertices: primitive.vertices.map((vertex, i) => ({ ...vertex, ...change(vertex, i) })),
  }));
