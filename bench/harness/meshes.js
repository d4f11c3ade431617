import { seeded, shuffle } from "./random.js";

const pack = (vertices, triangles) => ({
  positions: Float32Array.from(vertices.flat()),
  indices: Uint32Array.from(triangles.flat()),
});

/** Two triangles per cell of a grid; `at(row, column)` names a vertex, `flip` picks the diagonal. */
function triangulate(cells, at, flip) {
  const triangles = [];
  for (let i = 0; i < cells; i++) {
    for (let j = 0; j < cells; j++) {
      const [a, b, c, d] = [at(i, j), at(i + 1, j), at(i + 1, j + 1), at(i, j + 1)];
      if (flip(i, j)) triangles.push([a, b, d], [b, c, d]);
      else triangles.push([a, b, c], [a, c, d]);
    }
  }
  return triangles;
}

const checkerboard = (i, j) => (i + j) % 2 === 1;
const onSheet = (n, height, row, column) => [column / (n - 1) - 0.5, height, row / (n - 1) - 0.5];

/** A level 1 m square of n x n vertices, centred on the Y axis. */
export function sheet(n, height) {
  const vertices = Array.from({ length: n * n }, (_, v) => onSheet(n, height, Math.floor(v / n), v % n));
  return pack(
    vertices,
    triangulate(n - 1, (i, j) => i * n + j, checkerboard),
  );
}

/** The same square with jittered vertices, random diagonals, and vertices and triangles in random order. */
export function irregularSheet(n, height) {
  const random = seeded(1);
  const jitter = (k) => (k === 0 || k === n - 1 ? k : k + 0.48 * (random() - 0.5));
  const slots = shuffle([...Array(n * n).keys()], random);
  const vertices = new Array(n * n);
  slots.forEach((slot, v) => (vertices[slot] = onSheet(n, height, jitter(Math.floor(v / n)), jitter(v % n))));
  const triangles = triangulate(
    n - 1,
    (i, j) => slots[i * n + j],
    () => random() < 0.5,
  );
  return pack(vertices, shuffle(triangles, random));
}

/** How far the bumpy ball reaches along a unit vector, relative to its nominal radius. */
export const bumps = (x, y, z) => 1 + 0.08 * Math.cos(7 * x) * Math.cos(6 * y) * Math.cos(8 * z);

/** A closed, outward-wound bumpy ball at the origin: an inflated cube of about `triangleCount` triangles. */
export function bumpyBall(triangleCount, radius) {
  const cells = Math.round(Math.sqrt(triangleCount / 12));
  const vertices = [];
  const welded = new Map();
  const vertex = (lattice) => {
    const key = lattice.reduce((sum, k) => sum * (cells + 1) + k);
    if (!welded.has(key)) {
      const onCube = lattice.map((k) => Math.tan((k / cells - 0.5) * (Math.PI / 2)));
      const length = Math.hypot(...onCube);
      const unit = onCube.map((c) => c / length);
      const reach = radius * bumps(...unit);
      welded.set(key, vertices.push(unit.map((c) => c * reach)) - 1);
    }
    return welded.get(key);
  };
  const faces = [
    (i, j) => [cells, i, j],
    (i, j) => [0, j, i],
    (i, j) => [j, cells, i],
    (i, j) => [i, 0, j],
    (i, j) => [i, j, cells],
    (i, j) => [j, i, 0],
  ];
  return pack(
    vertices,
    faces.flatMap((face) => triangulate(cells, (i, j) => vertex(face(i, j)), checkerboard)),
  );
}

/** Each edge once: its ends `a` and `b`, and the one or two vertices facing it, its `wings`. */
export function edgesOf({ positions, indices }) {
  const edges = new Map();
  for (let t = 0; t < indices.length; t += 3) {
    for (let k = 0; k < 3; k++) {
      const [a, b, wing] = [0, 1, 2].map((turn) => indices[t + ((k + turn) % 3)]);
      const key = Math.min(a, b) * positions.length + Math.max(a, b);
      if (!edges.has(key)) edges.set(key, { a, b, wings: [] });
      edges.get(key).wings.push(wing);
    }
  }
  return [...edges.values()];
}

/** The i-th triple of a flat array. */
export const triple = (array, i) => array.subarray(3 * i, 3 * i + 3);

/** A contender may keep or reorder the arrays it is given, so each gets its own. */
export const copyOf = ({ positions, indices }) => ({ positions: positions.slice(), indices: indices.slice() });
