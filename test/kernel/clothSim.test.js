import { ClothSim, wasmBytesInUse } from "babylon-drape/kernel";
import fc from "fast-check";
import { animate, FLOOR, makeCloth, speedsOf } from "../support/cloth.js";
import { expectDrapeError } from "../support/errors.js";
import { apart, greatest, mapPoints, pointOf, pointsOf, seededRandom, shifts } from "../support/geometry.js";
import { ball, curtain, firstIndices, grid, square } from "../support/shapes.js";

const BUSY = { pins: [0, 11], wind: [3, 0, 1], selfCollision: true };

function busyCloth() {
  const cloth = makeCloth(square(12, 1, 0.4), BUSY);
  cloth.addCollider({ kind: "mesh", mesh: ball(0.25) });
  return cloth;
}

test("the same input gives the same bits, in a second cloth and after a reset", () => {
  const [one, other] = [busyCloth(), busyCloth()];
  one.run(1);
  other.run(0.37);
  other.reset();
  expect(other.positions).toEqual(square(12, 1, 0.4).positions);
  other.run(1);
  expect(other.positions).toEqual(one.positions);
  expect(greatest(shifts(one.positions, square(12, 1, 0.4).positions))).toBeGreaterThan(0.1);
});

test("pins reach their targets by the end of the step", () => {
  const mesh = curtain(5, 1);
  const cloth = makeCloth(mesh, { pins: [0, 4] });
  const targets = mapPoints(mesh.positions, ([x, y, z]) => [x + 0.05, y + 0.02, z]);
  cloth.setTargets(targets);
  cloth.step(1 / 60);
  for (const pin of [0, 4]) expect(apart(pointOf(cloth.positions, pin), pointOf(targets, pin))).toBeLessThan(1e-6);
});

test("falling cloth stops at each vertex's tether, which travels with the targets", () => {
  const mesh = square(6, 1);
  const maxDistance = Float32Array.from(pointsOf(mesh.positions), ([x]) => 0.05 * (x + 0.5));
  const cloth = makeCloth(mesh, { maxDistance });
  const posed = (time) => mapPoints(mesh.positions, ([x, y, z]) => [x, y, z + time]);
  const distances = (time) => shifts(cloth.positions, posed(time));
  animate(
    cloth,
    1,
    (time) => cloth.setTargets(posed(time)),
    (time) => {
      expect(greatest(distances(time).map((distance, i) => distance - maxDistance[i]))).toBeLessThan(1e-5);
    },
  );
  distances(1).forEach((distance, i) => expect(distance).toBeCloseTo(maxDistance[i], 3));
});

test("a backstop holds cloth behind its targets, and leaves it free in front", () => {
  const [down, up] = [-9.81, 9.81].map((g) => makeCloth(square(4, 1), { backstop: 0.03, gravity: [0, g, 0] }));
  down.run(1);
  up.run(1);
  expect(down.positions[1]).toBeCloseTo(-0.03, 4);
  expect(up.positions[1]).toBeGreaterThan(0.5);
});

test("a mesh with no shared vertices moves as the welded one does", () => {
  const mesh = square(7, 1);
  const soup = {
    positions: Float32Array.from(mesh.indices.flatMap((i) => pointOf(mesh.positions, i))),
    indices: firstIndices(mesh.indices.length),
  };
  const [whole, split] = [
    makeCloth(mesh, { pins: [0, 6] }),
    makeCloth(soup, { pins: [0, 6].map((pin) => mesh.indices.indexOf(pin)) }),
  ];
  whole.run(0.4);
  split.run(0.4);
  mesh.indices.forEach((vertex, corner) => {
    expect(pointOf(split.positions, corner)).toEqual(pointOf(split.positions, mesh.indices.indexOf(vertex)));
    expect(apart(pointOf(split.positions, corner), pointOf(whole.positions, vertex))).toBeLessThan(0.005);
  });
});

test("bake keeps polygons and vertex order, and shares nothing with the cloth or the input", () => {
  const mesh = grid(4, 4, (u, v) => [u, 0, v], { quads: true });
  const original = structuredClone(mesh);
  const cloth = makeCloth(mesh, { pins: [0, 3] });
  cloth.run(0.5);
  const baked = cloth.bake();
  expect(baked).toEqual({ positions: cloth.positions, indices: mesh.indices, faceSizes: mesh.faceSizes });
  cloth.run(0.1);
  expect(baked.positions).not.toEqual(cloth.positions);
  expect(JSON.stringify(mesh)).toBe(JSON.stringify(original));
});

test("a step of zero changes nothing, and a long one is cut into short ones", () => {
  const [one, other] = [0, 1].map(() => makeCloth(square(6, 1), { pins: [0, 5] }));
  one.step(0);
  expect(one.positions).toEqual(square(6, 1).positions);
  one.step(0.5);
  other.run(0.5);
  expect(greatest(shifts(one.positions, other.positions))).toBeLessThan(1e-4);
});

test("cloth at rest sleeps, and wakes when its support goes", () => {
  const cloth = makeCloth(square(6, 1, 0.05));
  const floor = cloth.addCollider(FLOOR);
  cloth.run(3);
  expect(greatest(speedsOf(cloth))).toBe(0);
  floor.remove();
  cloth.run(0.5);
  expect(cloth.positions[1]).toBeLessThan(-0.2);
});

test("any heap of triangles stays finite and near, however degenerate", () => {
  fc.assert(
    fc.property(fc.integer(), fc.integer({ min: 3, max: 25 }), (seed, count) => {
      const random = seededRandom(seed);
      // On a lattice, so that points coincide and line up.
      const positions = Float32Array.from({ length: 3 * count }, () => Math.floor(4 * random()) / 8);
      positions.set([0, 0, 0, 1, 0, 0, 0, 0, 1]);
      const indices = [0, 1, 2, ...Array.from({ length: 6 * count }, () => Math.floor(count * random()))];
      const cloth = makeCloth({ positions, indices }, { pins: [0], selfCollision: seed % 2 === 0 });
      cloth.addCollider({ kind: "sphere", center: [0.2, -0.3, 0.2], radius: 0.3 });
      cloth.run(0.5);
      expect(greatest(shifts(cloth.positions, positions))).toBeLessThan(3);
    }),
    { seed: 20261225, numRuns: 60 },
  );
});

test("dispose frees all wasm memory, and later use is refused", () => {
  const before = wasmBytesInUse();
  const cloth = busyCloth();
  const collider = cloth.addCollider(FLOOR);
  cloth.run(0.5);
  collider.set({ kind: "mesh", mesh: ball(0.1) });
  cloth.setOptions({ pins: [3] });
  cloth.dispose();
  collider.remove();
  expect(wasmBytesInUse()).toBe(before);
  expectDrapeError(() => cloth.step(0.01), "DISPOSED");
});

describe("bad input is refused", () => {
  const mesh = square(3, 1);
  test.each([
    [
      "a NaN position",
      { ...mesh, positions: mesh.positions.map((value, i) => (i === 7 ? NaN : value)) },
      {},
      "NON_FINITE",
      "vertex 2",
    ],
    ["an index past the end", { ...mesh, indices: [0, 1, 9] }, {}, "INDEX_OUT_OF_RANGE", "indices[2]"],
    ["no faces", { ...mesh, indices: [] }, {}, "INVALID_MESH", "no faces"],
    ["only collapsed faces", { ...mesh, indices: [1, 1, 2] }, {}, "INVALID_MESH", "collapsed"],
    ["face sizes that do not add up", { ...mesh, faceSizes: [4] }, {}, "INVALID_MESH", "faceSizes"],
    [
      "too many vertices",
      { positions: new Float32Array(1_500_003), indices: [0, 1, 2] },
      {},
      "LIMIT_EXCEEDED",
      "500000",
    ],
    ["a pin past the end", mesh, { pins: [9] }, "INDEX_OUT_OF_RANGE", "pins[0]"],
    ["a fractional pin", mesh, { pins: [0.5] }, "INDEX_OUT_OF_RANGE", "whole numbers"],
    ["an unknown fabric", mesh, { fabric: "toString" }, "INVALID_OPTION", '"denim"'],
    ["a fabric without mass", mesh, { fabric: { density: 0 } }, "INVALID_OPTION", "density"],
    ["a misspelt option", mesh, { dampening: 1 }, "INVALID_OPTION", "damping"],
    ["a negative thickness", mesh, { thickness: -1 }, "INVALID_OPTION", "thickness"],
    ["a fraction of a substep", mesh, { substeps: 1.5 }, "INVALID_OPTION", "whole number"],
    ["a wind of two numbers", mesh, { wind: [1, 2] }, "INVALID_OPTION", "wind"],
    ["too few tethers", mesh, { maxDistance: new Float32Array(2) }, "INVALID_OPTION", "2 values for 9 vertices"],
  ])("%s", (_, badMesh, options, code, words) => {
    const before = wasmBytesInUse();
    expectDrapeError(() => new ClothSim(badMesh, options), code, words);
    expect(wasmBytesInUse()).toBe(before);
  });

  test("a bad call leaves a running cloth as it was", () => {
    const [cloth, untouched] = [0, 1].map(() => makeCloth(mesh, { pins: [0] }));
    const [collider] = [cloth, untouched].map((each) => each.addCollider({ ...FLOOR, point: [0, -0.2, 0] }));
    expectDrapeError(() => cloth.step(NaN), "INVALID_ARGUMENT", "dt");
    expectDrapeError(() => cloth.run(-1), "INVALID_ARGUMENT", "seconds");
    expectDrapeError(() => cloth.setTargets(new Float32Array(3)), "INVALID_ARGUMENT", "9 points");
    expectDrapeError(() => cloth.setTargets(mesh.positions.map(() => Infinity)), "NON_FINITE");
    expectDrapeError(() => cloth.setOptions({ damping: 9, pins: [-1] }), "INDEX_OUT_OF_RANGE");
    expectDrapeError(() => cloth.addCollider({ kind: "cone" }), "INVALID_ARGUMENT", '"cone"');
    expectDrapeError(
      () => cloth.addCollider({ kind: "sphere", center: [0, 0, 0], radius: -1 }),
      "INVALID_ARGUMENT",
      "radius",
    );
    expectDrapeError(() => collider.set({ ...FLOOR, normal: [0, 0, 0] }), "INVALID_ARGUMENT", "normal");
    cloth.run(0.5);
    untouched.run(0.5);
    expect(cloth.positions).toEqual(untouched.positions);
  });
});
