import { describe, DrapeError } from "../errors.js";
import { MAX_FIT_VERTICES } from "../fit/limits.js";
import { type AttributedMesh, pickRows } from "../mesh/attributes.js";
import { checkMesh, CORNERS_PER_VERTEX } from "../mesh/meshData.js";
import { objText } from "./objText.js";

/** Statements of the format that say nothing about polygons. */
const IGNORED = new Set(
  (
    "o g s mg l p vp usemtl mtllib usemap maplib cstype deg bmat step curv curv2 surf parm trim hole scrv sp end con bevel " +
    "c_interp d_interp lod shadow_obj trace_obj ctech stech call csh"
  ).split(" "),
);
const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const CORNER = /^([+-]?\d+)(?:\/([+-]?\d+)?(?:\/([+-]?\d+)?)?)?$/;
const KINDS = ["vertex", "texture coordinate", "normal"];
const MAX_CORNERS = CORNERS_PER_VERTEX * MAX_FIT_VERTICES;
const MAX_STATEMENT_LENGTH = 2 ** 24;

/**
 * Reads a Wavefront OBJ file, keeping its faces whole. All its objects and groups become one mesh.
 * Vertices keep the file's numbering; one that has several UVs or normals is copied, and the copies come last.
 * @example
 * const cage = readObj(await (await fetch("cage.obj")).text());
 */
export function readObj(file: string | Uint8Array | ArrayBuffer): AttributedMesh {
  const reader = new ObjReader();
  forEachStatement(objText(file), (words, line) => reader.read(words, line));
  const mesh = reader.finish();
  if (mesh.indices.length === 0)
    throw new DrapeError("INVALID_FILE", "readObj: the file has no faces. Give an OBJ file with f lines.");
  checkMesh(mesh, "readObj", MAX_FIT_VERTICES);
  return mesh;
}

/** Goes through the lines one by one, since a list of them all could be too long to hold. A backslash joins two. */
function forEachStatement(text: string, use: (words: string[], line: number) => void): void {
  const lines = /([^#\r\n]*)[^\r\n]*(?:\r\n?|\n)?/y;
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
  private readonly colors: number[] = [];
  private readonly uvs: number[] = [];
  private readonly normals: number[] = [];
  /** Three per corner: its position, UV and normal, counted from 0, or -1. */
  private readonly corners: number[] = [];
  private readonly faceSizes: number[] = [];
  private readonly faceLines: number[] = [];
  private hasColors = false;
  private line = 0;

  read([keyword, ...words]: string[], line: number): void {
    this.line = line;
    if (keyword === "v") this.readVertex(words);
    else if (keyword === "vt") this.uvs.push(...[...this.numbers(words, [1, 2, 3], "u and v"), 0].slice(0, 2));
    else if (keyword === "vn") this.normals.push(...this.numbers(words, [3], "x, y and z"));
    else if (keyword === "f" || keyword === "fo") this.readFace(words);
    else if (!IGNORED.has(keyword)) this.fail(`${quote(keyword)} is not an OBJ statement. Put # before a comment.`);
    if (this.positions.length > 3 * MAX_FIT_VERTICES) throw tooMany(line, MAX_FIT_VERTICES, "vertices");
    if (this.corners.length > 3 * MAX_CORNERS || this.uvs.length > 2 * MAX_CORNERS || this.normals.length > 3 * MAX_CORNERS) {
      throw tooMany(line, MAX_CORNERS, "corners, texture coordinates or normals");
    }
  }

  finish(): AttributedMesh {
    this.checkRanges();
    const { corners } = this;
    // For each vertex of the result: what it is made of, and the next copy of the same position.
    const positionOf = Array.from({ length: this.positions.length / 3 }, (_, i) => i);
    const uvOf: number[] = Array(positionOf.length).fill(-1);
    const normalOf = uvOf.slice();
    const isUsed = new Uint8Array(positionOf.length);
    const copies = new Map<string, number>();
    const indices = new Uint32Array(corners.length / 3).map((_, corner) => {
      const [position, uv, normal] = [corners[3 * corner], corners[3 * corner + 1], corners[3 * corner + 2]];
      let vertex = position;
      if (isUsed[position] && (uvOf[position] !== uv || normalOf[position] !== normal)) {
        const key = `${position}/${uv}/${normal}`;
        vertex = copies.get(key) ?? positionOf.push(position) - 1;
        copies.set(key, vertex);
        if (vertex === MAX_FIT_VERTICES) throw tooMany(this.line, MAX_FIT_VERTICES, "vertices, with the copies at seams");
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
    return {
      positions: pickRows(this.positions, 3, positionOf),
      indices,
      faceSizes: new Uint32Array(this.faceSizes),
      ...(uvOf.some((uv) => uv >= 0) && { uvs: optional(this.uvs, 2, uvOf) }),
      ...(normalOf.some((normal) => normal >= 0) && { normals: optional(this.normals, 3, normalOf) }),
      ...(this.hasColors && { colors: this.finishColors(positionOf) }),
    };
  }

  private finishColors(positionOf: number[]): Float32Array {
    const colors = pickRows(this.colors, 4, positionOf);
    return colors.every((value, i) => i % 4 < 3 || value === 1) ? colors.filter((_, i) => i % 4 < 3) : colors;
  }

  private readVertex(words: string[]): void {
    // A fourth number alone is a weight for curves, and means nothing to a polygon.
    const [x, y, z, ...color] = this.numbers(words, [3, 4, 6, 7], "x, y and z, then red, green and blue if it has a colour");
    this.positions.push(x, y, z);
    if (color.length >= 3) this.colors.push(color[0], color[1], color[2], color[3] ?? 1);
    else this.colors.push(1, 1, 1, 1);
    this.hasColors ||= color.length >= 3;
  }

  private readFace(words: string[]): void {
    if (words.length < 3) this.fail(`the face has ${words.length} corners. Give three or more.`);
    const counts = this.counts();
    for (const word of words) {
      const parts =
        CORNER.exec(word) ?? this.fail(`${quote(word)} is not a corner. Write v, v/vt, v//vn or v/vt/vn, in whole numbers.`);
      counts.forEach((count, kind) => {
        const index = Number(parts[kind + 1]); // NaN where it is left out
        if (index === 0 || index < -count) {
          this.fail(`there is no ${KINDS[kind]} ${index}. Count up from 1, or back from -1 through the ${count} so far.`);
        }
        this.corners.push(index > 0 ? index - 1 : index < 0 ? count + index : -1);
      });
    }
    this.faceSizes.push(words.length);
    this.faceLines.push(this.line);
  }

  /** Left until the end, since a face may come before its vertices. */
  private checkRanges(): void {
    const counts = this.counts();
    let at = 0;
    this.faceSizes.forEach((size, face) => {
      this.line = this.faceLines[face];
      for (const end = at + 3 * size; at < end; at++) {
        if (this.corners[at] < counts[at % 3]) continue;
        this.fail(
          `there is no ${KINDS[at % 3]} ${this.corners[at] + 1}: the file has ${counts[at % 3]}. Export it again, whole.`,
        );
      }
    });
  }

  private counts(): number[] {
    return [this.positions.length / 3, this.uvs.length / 2, this.normals.length / 3];
  }

  private numbers(words: string[], counts: number[], wanted: string): number[] {
    const numbers = words.map((word) => {
      if (NUMBER.test(word) && Number.isFinite(Math.fround(Number(word)))) return Number(word);
      return this.fail(`${quote(word)} is not a finite number. Write it as 1.5 or 1.5e-3, with spaces between numbers.`);
    });
    return counts.includes(numbers.length) ? numbers : this.fail(`there are ${numbers.length} numbers. Give ${wanted}.`);
  }

  private fail(fault: string): never {
    throw new DrapeError("INVALID_FILE", `readObj: line ${this.line}: ${fault}`);
  }
}

/** A file of another format may have no spaces for megabytes. */
const quote = (word: string): string => describe(word.length > 40 ? `${word.slice(0, 40)}…` : word);
