import { findClipping, fixClipping, wasmBytesInUse } from "babylon-drape/kernel";
import { expectDrapeError } from "../support/errors.js";
import { crossingCount, greatest, mapPoints, norm, pointOf, pointsOf, shifts } from "../support/geometry.js";
import { ball } from "../support/shapes.js";

afterEach(() => expect(wasmBytesInUse()).toBe(0));

const shiftedBy = (x) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, 0, 1];
const shell = ball(0.21, [0, 0, 0], 16);
const inside = ball(0.2, [0, 0, 0], 16);
/** Its side at +x is 1 cm through the shell. */
const poking = ball(0.2, [0.02, 0, 0], 16);
/** The facets span 5.6° each way, and lie up to 1% under their sphere. */
const FACETS = 0.002;

/** Joint 1 takes the ball to where `poking` is, in the last pose. Joint 0 would take it the other way. */
const count = inside.positions.length / 3;
const moving = {
  ...inside,
  skin: { joints: Array(count).fill([0, 1]).flat(), weights: Float32Array.from(Array(count).fill([0, 1]).flat()) },
  poses: [0, 0.002, 0.02].map((x) => Float32Array.of(...shiftedBy(-x), ...shiftedBy(x))),
};

test("a ball inside a shell does not clip, and is left as it is", () => {
  expect(findClipping([inside, shell])).toEqual([]);
  expect(fixClipping([inside, shell]).positions).toEqual([inside.positions, shell.positions]);
});

test.each([
  ["at rest", poking, 0],
  ["in its last pose", moving, 2],
])("a ball that is 1 cm through a shell %s is found there, with every vertex that is outside", (_, mesh, pose) => {
  const [region, ...others] = findClipping([mesh, shell]);
  expect(others).toEqual([]);
  expect(region).toMatchObject({ layer: 0, against: 1, pose });
  expect(Math.abs(region.depth - 0.01)).toBeLessThan(FACETS);
  const outside = pointsOf(poking.positions).flatMap((point, vertex) => (norm(point) > 0.21 ? [vertex] : []));
  expect([...region.vertices]).toEqual(expect.arrayContaining(outside));
  const errors = Array.from(region.vertices, (vertex, i) =>
    Math.abs(norm(pointOf(poking.positions, vertex)) - 0.21 - region.depths[i]),
  );
  expect(greatest(errors)).toBeLessThan(FACETS);
});

test.each([
  ["inner", 1],
  ["outer", 0],
])("moving the %s layer leaves no crossing in the worst pose, and the other layer as it was", (move, still) => {
  const layers = [moving, shell];
  const given = structuredClone(layers);
  const { positions, regions, remaining } = fixClipping(layers, { move });
  expect(crossingCount(poking, shell)).toBeGreaterThan(0);
  const posed = { ...inside, positions: mapPoints(positions[0], ([x, y, z]) => [x + 0.02, y, z]) };
  expect(crossingCount(posed, { ...shell, positions: positions[1] })).toBe(0);
  expect(positions[still]).toEqual(layers[still].positions);
  // The depth and the clearance come to 1.3 cm.
  expect(greatest(shifts(positions[1 - still], layers[1 - still].positions))).toBeLessThan(0.02);
  expect(regions[0].depth).toBeGreaterThan(0);
  expect(remaining.filter(({ depth }) => depth > 0)).toEqual([]);
  expect(JSON.stringify(layers)).toBe(JSON.stringify(given));
});

test.each([
  ["one layer", [shell], {}, "INVALID_ARGUMENT", "two or more"],
  ["a layer that is no mesh", [shell, null], {}, "INVALID_MESH", "layer 1"],
  ["unequal poses", [moving, { ...shell, poses: [shiftedBy(0)] }], {}, "INVALID_ARGUMENT", "a list of 3"],
  ["a joint with no matrix", [{ ...moving, poses: [shiftedBy(0)] }, shell], {}, "INVALID_ARGUMENT", "2 joints"],
  ["a pose that is not finite", [{ ...inside, poses: [shiftedBy(NaN)] }, shell], {}, "NON_FINITE", "poses[0]"],
  ["a clearance past maxDepth", [inside, shell], { clearance: 0.1 }, "INVALID_OPTION", "maxDepth"],
])("%s is refused", (_, layers, options, code, words) => {
  expectDrapeError(() => findClipping(layers, options), code, words);
});
