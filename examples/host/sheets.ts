import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { VertexData } from "@babylonjs/core/Meshes/mesh.vertexData.js";
import type { Scene } from "@babylonjs/core/scene.js";

/** A grid of quads, with `place(u, v)` giving each vertex. With u to the right and v up, it faces the viewer. */
export function createSheet(
  name: string,
  scene: Scene,
  columns: number,
  rows: number,
  place: (u: number, v: number) => [number, number, number],
): Mesh {
  const data = { positions: [] as number[], uvs: [] as number[], indices: [] as number[], normals: [] as number[] };
  for (let row = 0, vertex = 0; row <= rows; row++) {
    for (let column = 0; column <= columns; column++, vertex++) {
      data.positions.push(...place(column / columns, row / rows));
      data.uvs.push(column / columns, row / rows);
      const above = vertex + columns + 1;
      if (row < rows && column < columns) data.indices.push(vertex, vertex + 1, above + 1, vertex, above + 1, above);
    }
  }
  VertexData.ComputeNormals(data.positions, data.indices, data.normals);
  const mesh = new Mesh(name, scene);
  Object.assign(new VertexData(), data).applyToMesh(mesh);
  return mesh;
}
