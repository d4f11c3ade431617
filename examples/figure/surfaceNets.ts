import { distance, gradient, project, type Field, type Point } from "./fields.js";

const { abs, ceil, min, sqrt } = Math;

/** Triangles wind as MeshBuilder's do. */
export interface Surface {
  positions: number[];
  normals: number[];
  indices: number[];
  uvs?: number[];
}

/** Samples per side of a block that is skipped when its middle is far from the surface. */
const BLOCK = 3;

function sampleGrid(field: Field, low: Point, [nx, ny, nz]: number[], cell: number): Float32Array {
  const values = new Float32Array(nx * ny * nz);
  for (let k0 = 0; k0 < nz; k0 += BLOCK)
    for (let j0 = 0; j0 < ny; j0 += BLOCK)
      for (let i0 = 0; i0 < nx; i0 += BLOCK) {
        const middle = field(low[0] + (i0 + 1) * cell, low[1] + (j0 + 1) * cell, low[2] + (k0 + 1) * cell);
        const far = abs(middle) > 3.5 * cell; // twice the block's radius, because the fields are not exact distances
        for (let k = k0; k < min(k0 + BLOCK, nz); k++)
          for (let j = j0; j < min(j0 + BLOCK, ny); j++) {
            for (let i = i0; i < min(i0 + BLOCK, nx); i++) {
              values[i + nx * (j + ny * k)] = far
                ? middle
                : field(low[0] + i * cell, low[1] + j * cell, low[2] + k * cell);
            }
          }
      }
  return values;
}

/** Two inside samples that touch only across a diagonal would give an edge with four faces. Joins them by a third. */
function joinDiagonals(values: Float32Array, strides: number[]): void {
  for (let changed = true; changed;) {
    changed = false;
    for (let index = 0; index < values.length; index++) {
      if (values[index] >= 0) continue;
      for (let axis = 0; axis < 3; axis++)
        for (let sign = -1; sign <= 1; sign += 2) {
          const a = index + strides[axis],
            b = index + sign * strides[(axis + 1) % 3];
          if (!(values[a + b - index] < 0 && values[a] >= 0 && values[b] >= 0)) continue;
          values[values[a] < values[b] ? a : b] = -1;
          changed = true;
        }
    }
  }
}

/** Moves each point to the mean of the quads around it, which evens out the grid's stairs. */
function relax(points: Point[], quads: number[][]): Point[] {
  const sums = points.map(() => [0, 0, 0, 0]);
  for (const quad of quads)
    for (const vertex of quad)
      for (const other of quad) {
        const sum = sums[vertex],
          point = points[other];
        sum[0] += point[0];
        sum[1] += point[1];
        sum[2] += point[2];
        sum[3]++;
      }
  return sums.map((sum) => [sum[0] / sum[3], sum[1] / sum[3], sum[2] / sum[3]]);
}

/** A closed mesh of the solid within the box `low`..`high` (Gibson, "Constrained Elastic Surface Nets"). */
export function surfaceNets(field: Field, low: Point, high: Point, cell: number): Surface {
  const counts = low.map((from, axis) => ceil((high[axis] - from) / cell) + 1),
    [nx, ny, nz] = counts;
  const values = sampleGrid(field, low, counts, cell),
    strides = [1, nx, nx * ny];
  joinDiagonals(values, strides);
  const centres: Point[] = [],
    quads: number[][] = [],
    vertexOfCell = new Int32Array(values.length).fill(-1);

  const vertexIn = (index: number): number => {
    if (vertexOfCell[index] < 0) {
      const centre = low.map((from, axis) => from + ((((index / strides[axis]) | 0) % counts[axis]) + 0.5) * cell);
      vertexOfCell[index] = centres.push(centre as Point) - 1;
    }
    return vertexOfCell[index];
  };
  // Each grid edge that crosses the surface gives a quad that joins the four cells around it.
  for (let k = 1; k < nz - 1; k++)
    for (let j = 1; j < ny - 1; j++)
      for (let i = 1; i < nx - 1; i++) {
        const index = i + nx * (j + ny * k),
          inside = values[index] < 0;
        for (let axis = 0; axis < 3; axis++) {
          if (inside === values[index + strides[axis]] < 0) continue;
          const u = strides[(axis + 1) % 3],
            v = strides[(axis + 2) % 3];
          const quad = [index, index - v, index - u - v, index - u].map(vertexIn);
          quads.push(inside ? quad : quad.reverse());
        }
      }

  let points = centres;
  for (let pass = 0; pass < 2; pass++) points = relax(points, quads).map((point) => project(field, point));

  const apart = (a: number, b: number): number => distance(points[a], points[b]);
  return {
    positions: points.flat(),
    normals: points.flatMap((point) => {
      const [x, y, z] = gradient(field, ...point, cell / 3),
        length = sqrt(x * x + y * y + z * z);
      return [x / length, y / length, z / length];
    }),
    indices: quads.flatMap(([a, b, c, d]) => (apart(a, c) < apart(b, d) ? [a, b, c, a, c, d] : [a, b, d, b, c, d])),
  };
}
