/** `columns` by `rows` vertices, row by row, at place(u, v) with u and v in 0..1. Diagonals alternate. */
export function grid(columns, rows, place, { quads = false } = {}) {
  const positions = Float32Array.from({ length: 3 * columns * rows }, (_, i) => {
    const vertex = Math.floor(i / 3);
    return place((vertex % columns) / (columns - 1), Math.floor(vertex / columns) / (rows - 1))[i % 3];
  });
  const indices = [];
  for (let row = 1; row < rows; row++) {
    for (let column = 1; column < columns; column++) {
      const far = row * columns + column;
      const ring = [far - columns - 1, far - 1, far, far - columns];
      const corners = quads ? [0, 1, 2, 3] : (row + column) % 2 ? [0, 1, 3, 3, 1, 2] : [0, 1, 2, 0, 2, 3];
      indices.push(...corners.map((k) => ring[k]));
    }
  }
  return { positions, indices, ...(quads && { faceSizes: Array(indices.length / 4).fill(4) }) };
}

/** A level square, facing up, centred over the origin. */
export const square = (n, size, height = 0) => grid(n, n, (u, v) => [(u - 0.5) * size, height, (v - 0.5) * size]);

/** An upright square in the plane z = 0, hanging from y = 0. Its first row is the top. */
export const curtain = (n, size) => grid(n, n, (u, v) => [(u - 0.5) * size, -v * size, 0]);

export const firstIndices = (count) => Array.from({ length: count }, (_, i) => i);

/** A sphere with outward faces, doubled vertices along its seam and collapsed triangles at its poles. */
export function ball(radius, [x, y, z] = [0, 0, 0], n = 24) {
  return grid(2 * n + 1, n + 1, (u, v) => {
    const ring = radius * Math.sin(Math.PI * v);
    return [
      x + ring * Math.sin(2 * Math.PI * u),
      y + radius * Math.cos(Math.PI * v),
      z + ring * Math.cos(2 * Math.PI * u),
    ];
  });
}

/** A box of six outward quads. */
export function cuboid(center, halfExtents) {
  const corners = firstIndices(8).flatMap((i) =>
    [0, 1, 2].map((k) => center[k] + halfExtents[k] * (i & (1 << k) ? 1 : -1)),
  );
  const indices = [0, 4, 6, 2, 1, 3, 7, 5, 0, 1, 5, 4, 2, 6, 7, 3, 0, 2, 3, 1, 4, 5, 7, 6];
  return { positions: Float32Array.from(corners), indices, faceSizes: Array(6).fill(4) };
}

/** Several meshes as one. */
export const joined = (...parts) =>
  parts.reduce((all, part) => ({
    positions: Float32Array.of(...all.positions, ...part.positions),
    indices: [...all.indices, ...Array.from(part.indices, (i) => i + all.positions.length / 3)],
  }));
