import type { AttributedMesh } from "../mesh/attributes.js";
import { facesOf, normalizeEach, polygonVertexNormals } from "../mesh/polygons.js";
import { shortest } from "./writeObj.js";

/** A `v`, `vn` or `f` statement, through any lines that a backslash joins to it, up to its comment. */
const STATEMENT = /^[ \t]*(vn?|fo?)[ \t]+((?:\\[ \t]*(?:\r\n?|\n)|[^#\r\n]|#(?=[IJQRS])(?<=\s[+-]?1\.#))*)/gm;

/**
 * The text of an OBJ file with its vertices moved, and its normals made anew. Objects, groups, materials, UVs and
 * comments stay as they are. `mesh` is what `readObj` made of the text, and `positions` has a place for each of its vertices.
 */
export function reshapeObj(text: string, mesh: AttributedMesh, positions: Float32Array): string {
  const wordsOf = (rest: string): string[] => rest.split(/[\s\\]+/).filter(Boolean);
  const row = (values: Float32Array, at: number): string =>
    Array.from(values.subarray(3 * at, 3 * at + 3), shortest).join(" ");

  // Corners that had one place and one normal get one normal again, so hard edges stay hard and UV seams stay smooth.
  const [numbers, vertices] = [new Map<string, number>(), [] as number[]];
  const normalOf = Uint32Array.from(mesh.normals ? mesh.indices : [], (vertex) => {
    const key = [mesh.positions, mesh.normals!]
      .map((values) => values.subarray(3 * vertex, 3 * vertex + 3).join())
      .join();
    return numbers.get(key) ?? numbers.set(key, vertices.push(vertex) - 1).get(key)!;
  });
  const places = new Float32Array(3 * vertices.length).map((_, i) => positions[3 * vertices[(i / 3) | 0] + (i % 3)]);
  const normals = mesh.normals && normalizeEach(polygonVertexNormals(places, facesOf({ ...mesh, indices: normalOf })));

  const newline = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  let [vertex, corner, hasNormals] = [0, 0, false];
  const reshaped = text.replace(STATEMENT, (whole, keyword: string, rest: string) => {
    if (keyword === "v") return ["v", row(positions, vertex++), ...wordsOf(rest).slice(3)].join(" ");
    if (!normals) return whole;
    const first = hasNormals ? [] : vertices.map((_, i) => `vn ${row(normals, i)}`);
    hasNormals = true;
    if (keyword === "vn") return first.join(newline) || DROPPED;
    const corners = wordsOf(rest)
      .map((word) => word.split("/"))
      .map(([v, vt = ""]) => `${v}/${vt}/${normalOf[corner++] + 1}`);
    return [...first, `${keyword} ${corners.join(" ")}`].join(newline);
  });
  return reshaped.replace(new RegExp(`^${DROPPED}(\\r\\n?|\\n)?`, "gm"), "");
}

/** Marks a line to take out, with its line break. No sound file has a line that starts so. */
const DROPPED = "~";
