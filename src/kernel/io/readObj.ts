import { describe, DrapeError } from "../errors.js";
import { MAX_FIT_VERTICES } from "../mesh/limits.js";
import { type AttributedMesh, pickRows } from "../mesh/attributes.js";
import { checkMesh, CORNERS_PER_VERTEX } from "../mesh/meshData.js";
import { facesOf, polygonVertexNormals } from "../mesh/polygons.js";
import { finishColors, UNSCALED_COLORS } from "./objColors.js";
import { objText } from "./objText.js";

/** Statements of the format that say nothing about polygons. */
const IGNORED = new Set(
  (
    "o g s mg l p vp usemtl mtllib usemap maplib cstype deg bmat step curv curv2 surf parm trim hole scrv sp end con bevel " +
    "c_interp d_interp lod shadow_obj trace_obj ctech stech call csh"
  ).split(" "),
);
const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
/** As C, Python, Java and .NET print them. Microsoft's C prints 1.#INF00 or -1.#IND00, and rounds those to 1.#J. */
const NOT_FINITE = /^[+-]?(nan[qs]?(\(\w*\))?|[qs]nan|inf(inity)?|∞|1\.[#$][\w+-]*)$/i;
const CORNER = /^([+-]?\d+)(?:\/([+-]?\d+)?(?:\/([+-]?\d+)?)?)?$/;
const MAX_CORNERS = CORNERS_PER_VERTEX * MAX_FIT_VERTICES;
const MAX_STATEMENT_LENGTH = 2 ** 24;

/**
 * Reads a Wavefront OBJ file, keeping its faces whole. All its objects and groups become one mesh.
 * Vertices keep the file's numbering; one that has several UVs or normals is copied, and the copies come last.
 * @example
 * const cage = readObj(await (await fetch("cage.obj")).text());
 */
export function readObj(file: string | Uint8Array | ArrayBuffer): AttributedMesh {
  const [reader, text] = [new ObjReader(), objText(file)];
  forEachStatement(text, (words, line) => reader.read(words, line));
  const mesh = reader.finish(text.startsWith(UNSCALED_COLORS));
  if (mesh.indices.length === 0)
    throw new DrapeError("INVALID_FILE", "readObj: the file has no faces. Give an OBJ file with f lines.");
  checkMesh(mesh, "readObj", MAX_FIT_VERTICES);
  return mesh;
}

/** Goes through the lines one by one, since a list of them all could be too long to hold. A backslash joins two. */
function forEachStatement(text: string, use: (words: string[], line: number) => void): void {
  // The # of -1.#IND00 starts no comment.
  const lines = /([^#\r\n]*(?:(?<=\s[+-]?1\.)#(?=[IJQRS])[^#\r\n]*)*)[^\r\n]*(?:\r\n?|\n)?/y;
  let parts: string[] = [];
  for (let line = 1, length = 0; lines.lastIndex < text.length; line++) {
    const part = lines.exec(text)![1].trim();
    length += part.length;
    if (length > MAX_STATEMENT_LENGTH) throw tooMany(line, MAX_STATEMENT_LENGTH, "characters in one statement");
    const continues = part.endsWith("\\") && (parts.length > 0 || /^(?:[flp]|v[tn]?)\s/.test(part));
    parts.push(continues ? part.slice(0, -1) : part);
    if (continues && lines.lastIndex < text.length) continue;
    if (length > 0) use(parts.join(" ").trim().split(/\s+/), line + 1 - parts.length);
    parts = [];
    length = 0;
  }
}

const tooMany = (line: number, limit: number, what: string): DrapeError =>
  new DrapeError("LIMIT_EXCEEDED", `readObj: line ${line}: over ${limit} ${what}. Split the mesh.`);

class ObjReader {
  private readonly positions: number[] = [];
  /** In these three, NaN stands for a number that the file lacks. */
  private readonly colors: number[] = [];
  private readonly uvs: number[] = [];
  private readonly normals: number[] = [];
  /** Three per corner: its position, UV and normal, counted from 0. The last two may name nothing. */
  private readonly corners: number[] = [];
  private readonly faceSizes: number[] = [];
  private readonly faceLines: number[] = [];
  private line = 0;

  read([keyword, ...words]: string[], line: number): void {
    this.line = line;
    if (keyword === "v") this.readVertex(words);
    else if (keyword === "vt") this.uvs.push(...padded(this.numbers(words.length === 1 ? [...words, "0"] : words), 2));
    else if (keyword === "vn") this.normals.push(...padded(this.numbers(words), 3));
    else if (keyword === "f" || keyword === "fo") this.readFace(words);
    else if (!IGNORED.has(keyword)) this.fail(`${quote(keyword)} is not an OBJ statement. Put # before a comment.`);
    if (this.positions.length > 3 * MAX_FIT_VERTICES) throw tooMany(line, MAX_FIT_VERTICES, "vertices");
    if (
      this.corners.length > 3 * MAX_CORNERS ||
      this.uvs.length > 2 * MAX_CORNERS ||
      this.normals.length > 3 * MAX_CORNERS
    ) {
      throw tooMany(line, MAX_CORNERS, "corners, texture coordinates or normals");
    }
  }

  finish(hasUnscaledColors: boolean): AttributedMesh {
    this.checkRanges();
    const { corners } = this;
    // For each vertex of the result: what it is made of, and the next copy of the same position.
    const positionOf = Array.from({ length: this.positions.length / 3 }, (_, i) => i);
    const uvOf: number[] = Array(positionOf.length).fill(-1);
    const normalOf = uvOf.slice();
    const isUsed = new Uint8Array(positionOf.length);
    const copies = new Map<string, number>();
    const indices = new Uint32Array(corners.length / 3).map((_, corner) => {
      const position = corners[3 * corner];
      const uv = usable(this.uvs, 2, corners[3 * corner + 1]);
      const normal = usable(this.normals, 3, corners[3 * corner + 2]);
      let vertex = position;
      if (isUsed[position] && (uvOf[position] !== uv || normalOf[position] !== normal)) {
        const key = `${position}/${uv}/${normal}`;
        vertex = copies.get(key) ?? positionOf.push(position) - 1;
        copies.set(key, vertex);
        if (vertex === MAX_FIT_VERTICES)
          throw tooMany(this.line, MAX_FIT_VERTICES, "vertices, with the copies at seams");
      }
      isUsed[position] = 1;
      uvOf[vertex] = uv;
      normalOf[vertex] = normal;
      return vertex;
    });
    // A corner with no UV or normal reads a row of zeros put before the file's own.
    const optional = (values: number[], width: number, picked: number[]): Float32Array =>
      pickRows(
        Array(width).fill(0).concat(values),
        width,
        picked.map((index) => index + 1),
      );
    const faceSizes = new Uint32Array(this.faceSizes);
    const colors = finishColors(pickRows(this.colors, 4, positionOf), hasUnscaledColors);
    const normals = normalOf.some((normal) => normal >= 0) ? optional(this.normals, 3, normalOf) : undefined;
    if (normals && normalOf.includes(-1)) {
      const positions = Float32Array.from(this.positions);
      const faces = facesOf({ positions, indices: indices.map((vertex) => positionOf[vertex]), faceSizes });
      const smooth = polygonVertexNormals(positions, faces);
      positionOf.forEach((position, vertex) => {
        if (normalOf[vertex] < 0) normals.set(smooth.subarray(3 * position, 3 * position + 3), 3 * vertex);
      });
    }
    return {
      positions: pickRows(this.positions, 3, positionOf),
      indices,
      faceSizes,
      ...(uvOf.some((uv) => uv >= 0) && { uvs: optional(this.uvs, 2, uvOf) }),
      ...(normals && { normals }),
      ...(colors && { colors }),
    };
  }

  private readVertex(words: string[]): void {
    const [x, y, z, ...color] = this.numbers(words);
    const lost = [x, y, z].findIndex(Number.isNaN);
    if (lost >= 0) this.fail(`${quote(words[lost])} is not a finite number. Mend that vertex, and export again.`);
    if (![3, 4, 6, 7].includes(words.length)) {
      this.fail(`there are ${words.length} numbers. Give x, y and z, then red, green and blue if it has a colour.`);
    }
    this.positions.push(x, y, z);
    // A fourth number alone is a weight for curves, and means nothing to a polygon.
    this.colors.push(...padded(color.length >= 3 ? color : [], 4));
  }

  private readFace(words: string[]): void {
    if (words.length < 3) this.fail(`the face has ${words.length} corners. Give three or more.`);
    const counts = this.counts();
    for (const word of words) {
      const parts =
        CORNER.exec(word) ??
        this.fail(`${quote(word)} is not a corner. Write v, v/vt, v//vn or v/vt/vn, in whole numbers.`);
      counts.forEach((count, kind) => {
        const index = Number(parts[kind + 1]); // NaN where it is left out
        if (kind === 0 && (index === 0 || index < -count)) {
          this.fail(`there is no vertex ${index}. Count up from 1, or back from -1 through the ${count} so far.`);
        }
        this.corners.push(index > 0 ? index - 1 : index < 0 ? count + index : -1);
      });
    }
    this.faceSizes.push(words.length);
    this.faceLines.push(this.line);
  }

  /** Left until the end, since a face may come before its vertices. */
  private checkRanges(): void {
    const [count] = this.counts();
    let at = 0;
    this.faceSizes.forEach((size, face) => {
      this.line = this.faceLines[face];
      for (const end = at + 3 * size; at < end; at += 3) {
        if (this.corners[at] < count) continue;
        this.fail(`there is no vertex ${this.corners[at] + 1}: the file has ${count}. Export it again, whole.`);
      }
    });
  }

  private counts(): number[] {
    return [this.positions.length / 3, this.uvs.length / 2, this.normals.length / 3];
  }

  /** NaN for each that is not finite. */
  private numbers(words: string[]): number[] {
    return words.map((word) => {
      if (NUMBER.test(word)) return Number.isFinite(Math.fround(Number(word))) ? Number(word) : NaN;
      if (NOT_FINITE.test(word)) return NaN;
      return this.fail(`${quote(word)} is not a number. Write it as 1.5 or 1.5e-3, with spaces between numbers.`);
    });
  }

  private fail(fault: string): never {
    throw new DrapeError("INVALID_FILE", `readObj: line ${this.line}: ${fault}`);
  }
}

const padded = (numbers: number[], width: number): number[] => [...numbers, NaN, NaN, NaN, NaN].slice(0, width);

/** The row, or -1 if it is missing or has a hole. Exporters leave such UVs and normals on faces that are sound. */
function usable(values: number[], width: number, row: number): number {
  for (let k = 0; k < width; k++) if (!Number.isFinite(values[width * row + k])) return -1;
  return row;
}

/** A file of another format may have no spaces for megabytes. */
const quote = (word: string): string => describe(word.length > 40 ? `${word.slice(0, 40)}…` : word);
