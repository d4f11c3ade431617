import fc from "fast-check";
import { weld } from "../../src/kernel/mesh/weld.ts";
import { along, apart, pointOf, seededRandom } from "../support/geometry.js";

/** Loose triangles between a few places in a unit cube. Each corner is off its place by a rounding error. */
function soupOf(seed, offset) {
  const random = seededRandom(seed);
  const vector = () => [random() - 0.5, random() - 0.5, random() - 0.5];
  const places = Array.from({ length: 300 }, () => along([offset, -offset, 0], vector(), 1));
  const faces = Array.from({ length: 150 }, () => [0, 1, 2].map(() => Math.floor(random() * places.length)));
  // Some are repeated, in either winding.
  const corners = [...faces, ...faces.slice(0, 20), ...faces.slice(20, 40).map((face) => face.toReversed())].flat();
  return { corners, positions: Float32Array.from(corners.flatMap((place) => along(places[place], vector(), 8e-6))) };
}

test("welding joins just the vertices that brute force finds together, and keeps each face once", () => {
  fc.assert(
    fc.property(fc.nat(), fc.constantFrom(0, 0.5, 7), (seed, offset) => {
      const { corners, positions } = soupOf(seed, offset);
      const { pointOfVertex, vertexOfPoint, triangles } = weld(positions, Uint32Array.from(corners.keys()));
      const firstTwins = corners.map((_, i) =>
        corners.findIndex((__, j) => apart(pointOf(positions, i), pointOf(positions, j)) < 1e-4),
      );
      expect(Array.from(pointOfVertex, (point) => vertexOfPoint[point])).toEqual(firstTwins);
      const facesOf = (list) =>
        Array.from({ length: list.length / 3 }, (_, i) => [...new Set(list.slice(3 * i, 3 * i + 3))].sort());
      const wanted = new Set(
        facesOf(firstTwins)
          .filter((face) => face.length === 3)
          .map(String),
      );
      expect(facesOf(Array.from(triangles, (point) => vertexOfPoint[point])).map(String)).toEqual([...wanted]);
    }),
    { seed: 1, numRuns: 12 },
  );
});
