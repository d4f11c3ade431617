import { recoverQuads } from "babylon-drape/kernel";
import { readFileSync } from "node:fs";
import { pointOf, seededRandom } from "../../support/geometry.js";
import { grid } from "../../support/shapes.js";
import { sharedPath, testWithShared } from "../../support/shared.js";
import { facesOf, inverted, model, unshared } from "../fit/support.js";

/** Each face by its corners' positions, from whichever corner sorts first. */
const outlines = (mesh) =>
  facesOf(mesh)
    .map((face) => {
      const corners = face.map((vertex) =>
        pointOf(mesh.positions, vertex)
          .map((value) => value + 0)
          .join(),
      );
      const first = corners.indexOf(corners.toSorted()[0]);
      return [...corners.slice(first), ...corners.slice(0, first)].join(" ");
    })
    .sort();

const cut = (quads, order) => ({
  positions: quads.positions,
  indices: facesOf(quads).flatMap((face, f) => order(f).map((k) => face[k])),
});
/** Too sheared and folded to be recognised by shape. */
const awkward = grid(6, 6, (u, v) => [u + 3 * v, Math.sin(40 * u * v), v], { quads: true });
const FAN = [0, 1, 2, 0, 2, 3];

test.each([
  ["as fans", () => FAN],
  ["along the other diagonal", () => [0, 1, 3, 1, 2, 3]],
  ["along either diagonal", (face) => (face % 3 ? FAN : [0, 1, 3, 1, 2, 3])],
])("quads cut %s come back whatever their shape, with or without shared vertices", (_, order) => {
  expect(outlines(recoverQuads(cut(awkward, order)))).toEqual(outlines(awkward));
  expect(outlines(recoverQuads(unshared(cut(awkward, order))))).toEqual(outlines(awkward));
});

test("a lone triangle among the quads does not put the pairs after it out of step", () => {
  const { faceSizes } = recoverQuads(cut(awkward, (face) => (face === 7 ? [0, 2, 3] : FAN)));
  expect([...faceSizes]).toEqual(Array(25).fill(4).with(7, 3));
});

test("shuffled triangles are paired by shape", () => {
  const quads = grid(8, 8, (u, v) => [u, 0.1 * u * v, v], { quads: true });
  const random = seededRandom(1);
  const indices = facesOf(cut(quads, () => FAN))
    .map((face) => [random(), face])
    .sort(([a], [b]) => a - b)
    .flatMap(([, face]) => face);
  expect(outlines(recoverQuads({ positions: quads.positions, indices }))).toEqual(outlines(quads));
});

test("no quad spans a UV seam, and other polygons are kept", () => {
  const halves = unshared(grid(2, 2, (u, v) => [u, 0, v]));
  expect([...recoverQuads({ ...halves, uvs: Float32Array.from({ length: 12 }, (_, i) => i) }).faceSizes]).toEqual([
    3, 3,
  ]);
  expect(facesOf(recoverQuads(awkward))).toEqual(facesOf(awkward));
});

testWithShared("every quad of tshirt.obj survives Babylon's OBJ loader", async () => {
  const { NullEngine } = await import("@babylonjs/core/Engines/nullEngine.js");
  const { Scene } = await import("@babylonjs/core/scene.js");
  const { OBJFileLoader } = await import("@babylonjs/loaders/OBJ/objFileLoader.js");
  const { Logger } = await import("@babylonjs/core/Misc/logger.js");
  Logger.LogLevels = Logger.ErrorLogLevel;
  const engine = new NullEngine();
  const text = readFileSync(sharedPath("models/garments/tshirt.obj"), "utf8");
  const { meshes } = await new OBJFileLoader({ skipMaterials: true, useLegacyBehavior: true }).importMeshAsync(
    null,
    new Scene(engine),
    text,
    "",
  );
  const [positions, uvs] = ["position", "uv"].map((kind) => Float32Array.from(meshes[0].getVerticesData(kind)));
  // Babylon winds faces clockwise.
  expect(outlines(recoverQuads({ positions, uvs, indices: meshes[0].getIndices() }))).toEqual(
    outlines(inverted(model("garments/tshirt"))),
  );
  engine.dispose();
});
