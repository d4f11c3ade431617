import { MAX_FIT_VERTICES } from "../mesh/limits.js";
import { type AttributedMesh, checkAttributedMesh } from "../mesh/attributes.js";
import { facesOf } from "../mesh/polygons.js";
import { UNSCALED_COLORS } from "./objColors.js";

/**
 * A Wavefront OBJ file with the mesh's faces whole, and its UVs, normals and colours. Numbers read back exactly.
 * Vertices that differ only in UV or normal share one `v`, so that other programs see closed seams.
 */
export function writeObj(mesh: AttributedMesh): string {
  checkAttributedMesh(mesh, "writeObj", MAX_FIT_VERTICES);
  const { positions, colors, uvs, normals } = mesh;
  const count = positions.length / 3;
  const lines: string[] = colors?.some((value) => value > 1) ? [UNSCALED_COLORS] : [];
  const row = (values: Float32Array, vertex: number): string => {
    const width = values.length / count;
    return Array.from(values.slice(width * vertex, width * (vertex + 1)), shortest).join(" ");
  };
  /** Writes a statement per vertex, or per distinct one, and returns each vertex's number in the file. */
  const write = (share: boolean, statementOf: (vertex: number) => string): Uint32Array => {
    const before = lines.length;
    const numbers = new Map<string, number>();
    return new Uint32Array(count).map((_, vertex) => {
      const statement = statementOf(vertex);
      const number = numbers.get(statement) ?? lines.push(statement) - before;
      if (share) numbers.set(statement, number);
      return number;
    });
  };
  const v = write(
    Boolean(uvs ?? normals),
    (vertex) => `v ${row(positions, vertex)}${colors ? ` ${row(colors, vertex)}` : ""}`,
  );
  const vt = uvs && write(true, (vertex) => `vt ${row(uvs, vertex)}`);
  const vn = normals && write(true, (vertex) => `vn ${row(normals, vertex)}`);
  const corner = (i: number): string =>
    vn ? `${v[i]}/${vt?.[i] ?? ""}/${vn[i]}` : vt ? `${v[i]}/${vt[i]}` : `${v[i]}`;

  const { starts, items } = facesOf(mesh);
  for (let face = 0; face < starts.length - 1; face++) {
    lines.push(`f ${Array.from(items.subarray(starts[face], starts[face + 1]), corner).join(" ")}`);
  }
  return `${lines.join("\n")}\n`;
}

/** The fewest digits that give the same float32. Nine always do. */
export function shortest(value: number): number {
  for (let digits = 6; digits < 9; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return rounded;
  }
  return Number(value.toPrecision(9));
}
