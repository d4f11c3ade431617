// Awkward meshes of any size. Each takes about how many vertices it has, and how far it stands out from a bare figure.
const { cos, PI, round, sin, sqrt } = Math;

/** Boxes fit long triangles worst when those lie along no axis. */
const tilted = ([x, y, z]) => [0.96 * x - 0.28 * y, 0.28 * x + 0.96 * y, z];
const ring = (count, radius, y, turn = 0) =>
  Array.from({ length: count }, (_, i) => {
    const angle = (2 * PI * (i + turn)) / count;
    return [radius * sin(angle), y, radius * cos(angle)];
  });
const meshOf = (points, indices) => ({
  positions: Float32Array.from(points.flatMap(tilted)),
  indices: Uint32Array.from(indices),
});

/** A cone whose every triangle meets at the apex, vertex 0. */
export function fan(size, out = 0) {
  const rim = ring(size, 0.3 + out, 0.5, 30 * out);
  const indices = rim.flatMap((_, i) => [0, 1 + i, 1 + ((i + 1) % size)]);
  return { ...meshOf([[0, 1 + 2 * out, 0], ...rim], indices), top: [0] };
}

function tube(columns, rows, radiusAt, turn) {
  const points = Array.from({ length: rows }, (_, row) => row / (rows - 1)).flatMap((v) =>
    ring(columns, radiusAt(v), 1 - v / 2, turn),
  );
  const indices = points.slice(columns).flatMap((_, a) => {
    const b = a - (a % columns) + ((a + 1) % columns);
    return [a, a + columns, b + columns, a, b + columns, b];
  });
  return { ...meshOf(points, indices), top: [...Array(columns).keys()] };
}

/** A flared tube whose every triangle runs its whole length. */
export const slivers = (size, out = 0) => tube(round(size / 2), 2, (v) => 0.1 + out + 0.1 * v, 30 * out);

/** The same tube, in even triangles. */
export const even = (size, out = 0) => tube(round(sqrt(size)), round(sqrt(size)), (v) => 0.1 + out + 0.1 * v, 0);
