// Slow, plain geometry that shares no code with the product.
const { sqrt, min, max } = Math;

export const pointOf = (positions, i) => [positions[3 * i], positions[3 * i + 1], positions[3 * i + 2]];
export const pointsOf = (positions) => Array.from({ length: positions.length / 3 }, (_, i) => pointOf(positions, i));
export const minus = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const along = (a, direction, t) => [a[0] + t * direction[0], a[1] + t * direction[1], a[2] + t * direction[2]];
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
export const norm = (a) => sqrt(dot(a, a));
export const unit = (a) => along([0, 0, 0], a, 1 / norm(a));
export const apart = (a, b) => norm(minus(a, b));
export const average = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
/** NaN if any value is, so that a comparison with it fails. */
export const greatest = (values) => values.reduce((a, b) => max(a, b), -Infinity);
export const smallest = (values) => values.reduce((a, b) => min(a, b), Infinity);
export const centreOf = (positions) => [0, 1, 2].map((k) => average(pointsOf(positions).map((p) => p[k])));
export const shifts = (before, after) => pointsOf(before).map((p, i) => apart(p, pointOf(after, i)));

/** The most that any point moves between two shapes of the same points. */
export function furthest(one, other) {
  if (one.length !== other.length)
    throw new Error(`Shapes of ${one.length} and ${other.length} numbers cannot be compared.`);
  return greatest(shifts(one, other));
}

export const mapPoints = (positions, move) => Float32Array.from(pointsOf(positions).flatMap(move));

export const trianglesOf = ({ positions, indices }) =>
  Array.from({ length: indices.length / 3 }, (_, t) => [0, 1, 2].map((k) => pointOf(positions, indices[3 * t + k])));

export function edgesOf({ indices }) {
  const edges = new Map();
  for (let i = 0; i < indices.length; i++) {
    const [a, b] = [indices[i], indices[i % 3 === 2 ? i - 2 : i + 1]];
    edges.set(`${min(a, b)} ${max(a, b)}`, [a, b]);
  }
  return [...edges.values()];
}

/** Each edge's length in `positions` over its length in the mesh. */
export const lengthRatios = (mesh, positions) =>
  edgesOf(mesh).map(
    ([a, b]) =>
      apart(pointOf(positions, a), pointOf(positions, b)) /
      apart(pointOf(mesh.positions, a), pointOf(mesh.positions, b)),
  );

export function distanceToSegment(p, a, b) {
  const side = minus(b, a);
  return apart(p, along(a, side, min(1, max(0, dot(minus(p, a), side) / (dot(side, side) || 1)))));
}

const isOver = (p, corners, normal) =>
  corners.every((a, k) => dot(cross(minus(corners[(k + 1) % 3], a), minus(p, a)), normal) >= 0);
export const normalOf = ([a, b, c]) => cross(minus(b, a), minus(c, a));

export function distanceToTriangle(p, corners) {
  const normal = normalOf(corners);
  if (norm(normal) > 1e-14 && isOver(p, corners, normal)) return Math.abs(dot(minus(p, corners[0]), unit(normal)));
  return smallest(corners.map((a, k) => distanceToSegment(p, a, corners[(k + 1) % 3])));
}

/** The t at which origin + t direction meets the triangle; Infinity if it does not, ahead of the origin. */
export function rayToTriangle(origin, direction, corners) {
  const normal = normalOf(corners);
  const t = dot(minus(corners[0], origin), normal) / dot(direction, normal);
  return t >= 0 && t < Infinity && isOver(along(origin, direction, t), corners, normal) ? t : Infinity;
}

/** How many edges of one mesh pass through a triangle of the other. Triangles that touch an edge's ends are skipped. */
export function crossingCount(one, other) {
  const faces = trianglesOf(other).map((corners) => ({
    corners,
    size: max(apart(corners[0], corners[1]), apart(corners[0], corners[2])),
  }));
  return edgesOf(one).filter(([i, j]) => {
    const [a, b] = [pointOf(one.positions, i), pointOf(one.positions, j)];
    const length = apart(a, b);
    return faces.some(
      ({ corners, size }) =>
        apart(a, corners[0]) <= length + size &&
        corners.every((c) => apart(c, a) > 0 && apart(c, b) > 0) &&
        rayToTriangle(a, minus(b, a), corners) < 1,
    );
  }).length;
}

/** mulberry32: a seeded stand-in for Math.random. */
export function seededRandom(seed) {
  return () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let t = Math.imul(seed ^ (seed >>> 15), 1 | seed);
    t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t;
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
}
