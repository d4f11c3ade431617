import { readObj, writeObj } from "babylon-drape/kernel";
import fc from "fast-check";
import { expectDrapeError } from "../../support/errors.js";
import { seededRandom } from "../../support/geometry.js";
import { cuboid } from "../../support/shapes.js";
import { facesOf, fixtureText, unshared } from "../fit/support.js";

const house = fixtureText("house.obj");
const TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.25 0.5\nvn 0 0 1\n";

/** What each corner carries, whatever the vertices' numbering. */
const byCorner = (mesh, name) =>
  Array.from(mesh.indices, (vertex) => {
    const width = mesh[name].length / (mesh.positions.length / 3);
    return [...mesh[name].slice(width * vertex, width * (vertex + 1))];
  });

test("faces stay whole, vertices keep their numbers, and a seam's copies come last", () => {
  const mesh = readObj(house);
  expect(facesOf(mesh)).toEqual([
    [0, 1, 2, 3, 4],
    [8, 5, 6, 9],
    [9, 6, 7],
  ]);
  expect([...mesh.positions.slice(24)]).toEqual([2, 0, 0, 2, 1.5, 0]);
  expect(byCorner(mesh, "uvs")[1]).toEqual([0.5, 0]);
  expect(byCorner(mesh, "normals")[5]).toEqual([1, 0, 0]);
});

test.each([
  ["1 2 3", false, false],
  ["1/1 2/1 3/1", true, false],
  ["1//1 2//1 3//1", false, true],
  ["1/1/1 2/1/1 3/1/1", true, true],
  ["-3/-1/-1 -2/-1/-1 -1/-1/-1", true, true],
  ["1/ 2// 3", false, false],
])("f %s is one triangle", (corners, hasUvs, hasNormals) => {
  const mesh = readObj(`${TRIANGLE}f ${corners}`);
  expect([[...mesh.indices], "uvs" in mesh, "normals" in mesh]).toEqual([[0, 1, 2], hasUvs, hasNormals]);
});

test("negative indices count back from the face, not from the end of the file", () => {
  expect([...readObj(`${TRIANGLE}f -3 -2 -1\n`.repeat(2)).indices]).toEqual([0, 1, 2, 3, 4, 5]);
});

test.each([
  ["a BOM", `\ufeff${house}`],
  ["CRLF", house.replaceAll("\n", "\r\n")],
  ["CR", house.replaceAll("\n", "\r")],
  ["tabs", house.replaceAll(" ", "\t ")],
  ["comments after statements", house.replaceAll("\n", " # note\n")],
  ["continued lines", house.replaceAll(/^(f \S+) /gm, "$1 \\\n")],
  ["a path that ends in a backslash", house.replace(/^v /m, "mtllib C:\\maps\\\nv ")],
  ["Ctrl-Z at the end", `${house}\x1a`],
  ["UTF-8 bytes", new TextEncoder().encode(house).buffer],
  ["UTF-16 bytes", Buffer.from(`\ufeff${house}`, "utf16le")],
  ["big-endian UTF-16 bytes", Buffer.from(`\ufeff${house}`, "utf16le").swap16()],
])("a file with %s reads the same", (_, file) => expect(readObj(file)).toEqual(readObj(house)));

test("vertex colours are read, and a vertex without one is white", () => {
  expect([...readObj("v 0 0 0 1 0.5 0\nv 1 0 0 1\nv 0 1 0\nf 1 2 3").colors]).toEqual([1, 0.5, 0, 1, 1, 1, 1, 1, 1]);
});

test.each([
  ["v 1 2", "2 numbers"],
  ["v 1,5 2 3", '"1,5"'],
  ["v 1 2 nan", '"nan"'],
  ["v 1 2 1e99", '"1e99"'],
  ["v 1 2 0x10", '"0x10"'],
  ["f 1 2", "2 corners"],
  ["f 0 1 2", "vertex 0"],
  ["f 1 2 4", "vertex 4"],
  ["f 1 2 -4", "vertex -4"],
  ["f 1 2 1.5", '"1.5"'],
  ["vt 0,5 1", '"0,5"'],
  ["<html>", "not an OBJ statement"],
])("%s is refused with its line", (line, words) => {
  expectDrapeError(() => readObj(`${TRIANGLE}${line}\nf 1 2 3\n`), "INVALID_FILE", "line 6:", words);
});

const NOT_FINITE = [
  "-1.#IND00",
  "1.#INF00",
  "1.#QNAN0",
  "-1.#J",
  "1.#INF00e+000",
  "nan",
  "-nan(ind)",
  "NaN",
  "inf",
  "-Infinity",
  "1e99",
];

test.each(NOT_FINITE)("%s is refused in a position, and is no value in a UV, a normal or a colour", (word) => {
  for (const numbers of [`${word} 0 0`, `0 ${word} 0`, `0 0 ${word}`]) {
    expectDrapeError(() => readObj(`${TRIANGLE}v ${numbers}\nf 1 2 4`), "INVALID_FILE", "line 6:", word);
    const mesh = readObj(`${TRIANGLE}v 0 1 0 ${numbers}\nvt 1 ${word}\nvn ${numbers}\nf 1/1/1 2/1/1 4/2/2`);
    expect(byCorner(mesh, "uvs")).toEqual([
      [0.25, 0.5],
      [0.25, 0.5],
      [0, 0],
    ]);
    expect(byCorner(mesh, "normals")[2]).toEqual([0, 0, 1]);
    expect(byCorner(mesh, "colors")[2].toSorted()).toEqual([0, 0, 1]);
  }
});

test("a comment may touch a number", () => {
  expect(readObj("v 0 0 1.# top\nv 1 0 1#Inner\nv 0 1 1.0#J\nf 1 2 3").positions).toEqual(
    Float32Array.of(0, 0, 1, 1, 0, 1, 0, 1, 1),
  );
});

test.each([0, 2, 99, -2])("a UV or normal numbered %i is missing, and the normal comes from the faces", (index) => {
  expect(Object.keys(readObj(`${TRIANGLE}f 1/${index}/${index} 2 3`))).toEqual(["positions", "indices", "faceSizes"]);
  for (const [size, angle] of [
    [0.01, 0.3],
    [1, 2],
    [170, 4.5],
  ]) {
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    const text = `v 0 0 0\nv ${size} 0 0\nv 0 ${size * cos} ${size * sin}\nvn 1 0 0\nf 1//1 2//1 3//${index}`;
    expect(byCorner(readObj(text), "normals")[2]).toEqual([0, -sin, cos].map((value) => expect.closeTo(value, 5)));
  }
});

test.each([
  ["255 0 51", [1, 0, 0.2]],
  ["255.000 127.5 0", [1, 0.5, 0]],
  ["3 0 1", [3 / 255, 0, 1 / 255]],
  ["255 0 51 255", [1, 0, 0.2]],
  ["255 0 51 51", [1, 0, 0.2, 0.2]],
  ["255 0 51 0.5", [1, 0, 0.2, 0.5]],
  ["1 0 1", [1, 0, 1]],
  ["1.000001 0.5 0", [1.000001, 0.5, 0]],
  ["2.5 1 0", [2.5, 1, 0]],
])("the colour %s is %j, beside a vertex that stays white", (words, color) => {
  const [first, second] = byCorner(readObj(`v 0 0 0 ${words}\nv 1 0 0\nv 0 1 0\nf 1 2 3`), "colors");
  expect([first, second]).toEqual([color.map(Math.fround), color.map(() => 1)]);
});

test("colours brighter than white are not taken for bytes when they are read back", () => {
  const mesh = { ...readObj(`${TRIANGLE}f 1 2 3`), colors: Float32Array.of(2, 0, 0, 0, 40, 0, 0, 0, 1) };
  expect(readObj(writeObj(mesh))).toEqual(mesh);
});

test("a file with no faces, or no file, is refused", () => {
  expectDrapeError(() => readObj(TRIANGLE), "INVALID_FILE", "no faces");
  expectDrapeError(() => readObj(undefined), "INVALID_ARGUMENT", "text");
});

test("whatever is written reads back bit for bit", () => {
  const names = fc.subarray(["uvs", "normals", "colors"]);
  fc.assert(
    fc.property(fc.integer(), names, (seed, attributes) => {
      const random = seededRandom(seed);
      const values = (width) =>
        Float32Array.from({ length: 12 * width }, () => (random() - 0.5) * 10 ** (16 * random() - 10));
      const faceSizes = Array.from({ length: 6 }, () => 3 + Math.floor(4 * random()));
      const indices = faceSizes.flatMap((size) => Array.from({ length: size }, () => Math.floor(12 * random())));
      const widths = { uvs: 2, normals: 3, colors: seed % 2 ? 3 : 4 };
      const mesh = {
        positions: values(3),
        indices,
        faceSizes,
        ...Object.fromEntries(attributes.map((name) => [name, values(widths[name])])),
      };
      const read = readObj(writeObj(mesh));
      expect(facesOf(read)).toEqual(facesOf(mesh));
      for (const name of ["positions", ...attributes]) expect(byCorner(read, name)).toEqual(byCorner(mesh, name));
    }),
    { seed: 20261225, numRuns: 40 },
  );
});

test("UV seams are written closed", () => {
  const cut = { ...unshared(cuboid([0, 0, 0], [1, 1, 1])), uvs: Float32Array.from({ length: 48 }, (_, i) => i) };
  expect(writeObj(cut).match(/^v /gm).length).toBe(8);
  expect(byCorner(readObj(writeObj(cut)), "uvs")).toEqual(byCorner(cut, "uvs"));
});
