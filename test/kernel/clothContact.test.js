import { animate, FLOOR, makeCloth, speedsOf, WEIGHTLESS } from "../support/cloth.js";
import {
  along,
  apart,
  average,
  centreOf,
  crossingCount,
  greatest,
  mapPoints,
  minus,
  pointOf,
  pointsOf,
  smallest,
} from "../support/geometry.js";
import { ball, cuboid, curtain, firstIndices, grid, joined, square } from "../support/shapes.js";

const THICKNESS = 0.008;
const heights = (cloth) => pointsOf(cloth.positions).map(([, y]) => y);
const speck = (at) => grid(2, 2, (u, v) => along(at, [u - 0.5, 0, v - 0.5], 0.002));
const moved = (mesh, by) => ({ ...mesh, positions: mapPoints(mesh.positions, (p) => along(p, by, 1)) });

describe("cloth comes to rest one thickness off", () => {
  const sphereGap = (p) => apart(p, [0, 0, 0]) - 0.25;
  const [a, b] = [
    [-0.3, 0, 0],
    [0.3, 0, 0],
  ];
  // A tapered capsule is the union of the spheres between its ends.
  const capsuleGap = (p) =>
    smallest(firstIndices(201).map((i) => apart(p, along(a, minus(b, a), i / 200)) - (0.22 - (0.1 * i) / 200)));
  const turn = Math.PI / 6;
  const boxGap = ([x, y, z]) => {
    const beyond = [x * Math.cos(turn) - z * Math.sin(turn), y, x * Math.sin(turn) + z * Math.cos(turn)].map(
      (v, k) => Math.abs(v) - [0.3, 0.2, 0.1][k],
    );
    return Math.hypot(...beyond.map((v) => Math.max(v, 0))) + Math.min(0, greatest(beyond));
  };
  test.each([
    ["a sphere", { kind: "sphere", center: [0, 0, 0], radius: 0.25 }, sphereGap],
    ["a tapered capsule", { kind: "capsule", a, b, radius: 0.22, radiusB: 0.12 }, capsuleGap],
    ["a plane", { ...FLOOR, normal: [0, 3, 0] }, ([, y]) => y],
    [
      "a turned box",
      {
        kind: "box",
        center: [0, 0, 0],
        halfExtents: [0.3, 0.2, 0.1],
        rotation: [0, Math.sin(turn / 2), 0, Math.cos(turn / 2)],
      },
      boxGap,
    ],
    ["a mesh", { kind: "mesh", mesh: ball(0.25) }, sphereGap],
    ["a mirrored mesh", { kind: "mesh", mesh: { ...ball(0.25), indices: ball(0.25).indices.reverse() } }, sphereGap],
    [
      "an open, one-sided mesh, from behind",
      { kind: "mesh", mesh: { ...square(3, 2), indices: square(3, 2).indices.reverse() } },
      ([, y]) => y,
    ],
    ["a mesh 2 mm thin", { kind: "mesh", mesh: cuboid([0, -0.001, 0], [1, 0.001, 1]) }, ([, y]) => y],
  ])("%s", (_, shape, gapOf) => {
    const cloth = makeCloth(square(25, 0.8, 0.3), { friction: 0.8, thickness: THICKNESS, sleep: false });
    cloth.addCollider(shape);
    cloth.run(4);
    expect(Math.abs(smallest(pointsOf(cloth.positions).map(gapOf)) - THICKNESS)).toBeLessThan(0.002);
    expect(average(speedsOf(cloth))).toBeLessThan(0.002);
  });
});

// Cloth that is flat at rest has a bending model of its own, and the slightest crease gives it the other.
test.each([
  ["silk", 0],
  ["denim", 0],
  ["canvas", 1e-4],
  ["leather", 1e-4],
])("%s creased by %d m grows calm on a sphere at any substeps", (fabric, crease) => {
  const mesh = square(41, 0.6, 0.16);
  mesh.positions[1] += crease;
  for (const substeps of [5, 10, 16, 40]) {
    const cloth = makeCloth(mesh, { fabric, substeps, sleep: false, friction: 1 });
    cloth.addCollider({ kind: "sphere", center: [0, 0, 0], radius: 0.15 });
    cloth.run(6);
    expect(greatest(heights(cloth))).toBeCloseTo(0.15 + THICKNESS, 2);
    expect(average(speedsOf(cloth))).toBeLessThan(0.005);
  }
});

test("cloth stays outside a mesh with holes", () => {
  const cloth = makeCloth(square(25, 0.8, 0.3), { friction: 0.8 });
  cloth.addCollider({
    kind: "mesh",
    mesh: { ...ball(0.25), indices: ball(0.25).indices.filter((_, i) => Math.floor(i / 3) % 41 !== 0) },
  });
  cloth.run(4);
  expect(smallest(pointsOf(cloth.positions).map((p) => apart(p, [0, 0, 0])))).toBeGreaterThan(0.25);
  expect(greatest(heights(cloth))).toBeGreaterThan(0.25);
});

test("a hundred colliders all act", () => {
  const centres = pointsOf(square(10, 0.9).positions);
  const cloth = makeCloth(square(30, 0.9, 0.1));
  for (const center of centres) cloth.addCollider({ kind: "sphere", center, radius: 0.04 });
  cloth.run(1.5);
  for (const centre of centres)
    expect(smallest(pointsOf(cloth.positions).map((p) => apart(p, centre)))).toBeGreaterThan(0.04);
  expect(centreOf(cloth.positions)[1]).toBeGreaterThan(0);
});

describe("nothing tunnels through a curtain", () => {
  const rod = (z) => ({ kind: "capsule", a: [-2, -0.4, z], b: [2, -0.4, z], radius: 0.02 });
  test.each([
    ["a 4 cm capsule at 10 m/s", 10, rod],
    ["a mesh at 5 m/s", 5, (z) => ({ kind: "mesh", mesh: ball(0.15, [0, -0.4, z], 10) })],
    ["a flat open mesh at 5 m/s", 5, (z) => ({ kind: "mesh", mesh: moved(curtain(2, 0.4), [0, -0.2, z]) })],
    ["a thin box at 10 m/s", 10, (z) => ({ kind: "box", center: [0, -0.4, z], halfExtents: [0.2, 0.2, 0.005] })],
  ])("%s", (_, speed, shapeAt) => {
    const cloth = makeCloth(curtain(21, 0.8), { gravity: [0, 0, 0] });
    const collider = cloth.addCollider(shapeAt(-0.31));
    animate(cloth, 0.2, (time) => collider.set(shapeAt(-0.31 + speed * time)));
    expect(pointOf(cloth.positions, 220)[2]).toBeGreaterThan(-0.31 + speed * 0.2);
  });
});

test.each(["box", "mesh"])("cloth rides a moving %s tray, and slips off the pace without friction", (kind) => {
  const trayAt = (x) =>
    kind === "box"
      ? { kind, center: [x, -0.1, 0], halfExtents: [2, 0.1, 1] }
      : { kind, mesh: cuboid([x, -0.1, 0], [2, 0.1, 1]) };
  const travel = (friction) => {
    const cloth = makeCloth(square(5, 0.2, THICKNESS), { friction, damping: 0, airDrag: 0 });
    const tray = cloth.addCollider(trayAt(0));
    animate(cloth, 1, (time) => tray.set(trayAt(time * time)));
    return centreOf(cloth.positions)[0];
  };
  // The tray speeds up at 2 m/s². A μ of 0.5 can give 4.9; one of 0.1 gives μ g.
  expect(travel(0.5)).toBeCloseTo(1, 1);
  expect(travel(0.1)).toBeCloseTo(0.981 / 2, 1);
});

test("a mesh that swells lifts the cloth on it", () => {
  const cloth = makeCloth(square(15, 0.6, 0.12), { friction: 1 });
  const balloon = cloth.addCollider({ kind: "mesh", mesh: ball(0.1) });
  animate(cloth, 1.5, (time) => balloon.set({ kind: "mesh", mesh: ball(0.1 + 0.2 * Math.min(1, time)) }));
  expect(smallest(pointsOf(cloth.positions).map((p) => apart(p, [0, 0, 0])))).toBeGreaterThan(0.3);
  expect(greatest(heights(cloth))).toBeLessThan(0.32);
});

test.each(["sphere", "mesh"])(
  "cloth that starts deep in a %s eases out by the nearest way, and is not thrown",
  (kind) => {
    const cloth = makeCloth(speck([0.2, 0, 0]), { ...WEIGHTLESS, thickness: THICKNESS });
    cloth.addCollider(kind === "sphere" ? { kind, center: [0, 0, 0], radius: 0.5 } : { kind, mesh: ball(0.5) });
    for (let step = 0; step < 120; step++) expect(greatest(speedsOf(cloth))).toBeLessThan(1);
    expect(apart(centreOf(cloth.positions), [0.5 + THICKNESS, 0, 0])).toBeLessThan(0.06);
    expect(apart(centreOf(cloth.positions), [0, 0, 0])).toBeGreaterThan(0.5);
  },
);

test("between overlapping bodies the deepest push wins, in whichever order they were added", () => {
  const deep = { kind: "plane", point: [0, 0.1, 0], normal: [0, 1, 0] };
  const shallow = { kind: "plane", point: [0, -0.02, 0], normal: [0, -1, 0] };
  const ends = [
    [deep, shallow],
    [shallow, deep],
  ].map((shapes) => {
    const cloth = makeCloth(speck([0, 0, 0]), WEIGHTLESS);
    shapes.forEach((shape) => cloth.addCollider(shape));
    cloth.run(1);
    expect(greatest(speedsOf(cloth))).toBeLessThan(0.01);
    return cloth.positions[1];
  });
  expect(ends[0]).toBeGreaterThan(0.03);
  expect(ends[1]).toBeCloseTo(ends[0], 4);
});

test("cloth pinched in a gap narrower than its thickness lies still, and falls free when it opens", () => {
  const jaws = (gap) => {
    const [left, right] = [-1, 1].map((side) => cuboid([0, -0.25, side * (0.1 + gap / 2)], [0.5, 0.1, 0.1]));
    const faceSizes = [...left.faceSizes, ...right.faceSizes];
    return {
      kind: "mesh",
      mesh: {
        positions: Float32Array.of(...left.positions, ...right.positions),
        indices: [...left.indices, ...right.indices.map((i) => i + 8)],
        faceSizes,
      },
    };
  };
  const cloth = makeCloth(curtain(13, 0.5), { pins: firstIndices(13), sleep: false });
  const vice = cloth.addCollider(jaws(0.1));
  animate(cloth, 2, (time) => vice.set(jaws(Math.max(0.004, 0.1 - 0.2 * time))));
  expect(average(speedsOf(cloth))).toBeLessThan(0.005);
  cloth.setOptions({ pins: [] });
  animate(cloth, 1.5, (time) => vice.set(jaws(0.004 + time)));
  expect(greatest(heights(cloth))).toBeLessThan(-0.4);
});

test("a hammock catches a ball, and then bears its weight", () => {
  const mass = 0.5;
  const cloth = makeCloth(square(21, 1), {
    pins: [...firstIndices(21), ...firstIndices(21).map((i) => 420 + i)],
    friction: 0.5,
  });
  let [center, velocity] = [
    [0, 0.5, 0],
    [0, 0, 0],
  ];
  const body = cloth.addCollider({ kind: "sphere", center, radius: 0.12 }, { mass });
  const lifts = [];
  animate(
    cloth,
    4,
    () => {
      velocity = along(velocity, [0, -9.81, 0], 1 / 60);
      center = along(center, velocity, 1 / 60);
      body.set({ kind: "sphere", center, radius: 0.12 });
    },
    () => {
      velocity = along(velocity, body.impulse, 1 / mass);
      lifts.push(60 * body.impulse[1]);
    },
  );
  expect(center[1]).toBeGreaterThan(-0.15);
  expect(smallest(heights(cloth))).toBeCloseTo(center[1] - 0.12 - THICKNESS, 2);
  expect(average(lifts.slice(-60)) / (mass * 9.81)).toBeCloseTo(1, 1);
});

describe("self-collision", () => {
  const selfCrossings = (cloth) => crossingCount(cloth.bake(), cloth.bake());
  const ribbon = grid(5, 81, (u, v) => [0.1 * u + 0.01 * v, 0.05 + 2 * v, 0.02 * Math.sin(9 * v)]);

  test("a 2 m ribbon piles up on the floor without crossing itself", () => {
    const [without, within] = [false, true].map((selfCollision) => {
      const cloth = makeCloth(ribbon, { selfCollision });
      cloth.addCollider(FLOOR);
      cloth.run(3);
      expect(greatest(heights(cloth))).toBeLessThan(0.3);
      return selfCrossings(cloth);
    });
    expect(without).toBeGreaterThan(0);
    expect(within).toBe(0);
  });

  test("a fine sheet lands on a coarse one, selfDistance above it", () => {
    const [coarse, fine] = [square(3, 1), moved(square(12, 0.2), [0.17, 0.1, 0.11])];
    const both = {
      positions: Float32Array.of(...coarse.positions, ...fine.positions),
      indices: [...coarse.indices, ...fine.indices.map((i) => i + 9)],
    };
    const cloth = makeCloth(both, { selfCollision: true, selfDistance: 0.012 });
    cloth.addCollider({ ...FLOOR, point: [0, -THICKNESS, 0] });
    cloth.run(2);
    expect(selfCrossings(cloth)).toBe(0);
    expect(Math.abs(average(heights(cloth).slice(9)) - 0.012)).toBeLessThan(0.002);
  });

  // The patch is smaller than a face of the coarser beds, and the last bed is tilted.
  test.each([
    [2, 1, 0],
    [4, 3, 0],
    [15, 0.5, 0],
    [6, 1, 0.3],
  ])("cloth lands on its own pinned faces: %d² of %d m, sloping by %d", (n, size, slope) => {
    const bed = grid(n, n, (u, v) => [size * (u - 0.5), slope * size * (u - 0.5), size * (v - 0.5)]);
    const both = joined(bed, moved(square(6, 0.2), [0.03, 0.15, 0.02]));
    const cloth = makeCloth(both, { pins: firstIndices(n * n), friction: 1, selfDistance: 0.006 });
    cloth.step(1 / 60);
    cloth.setOptions({ selfCollision: true });
    cloth.run(1.5);
    const patch = pointsOf(cloth.positions).slice(n * n);
    for (const [x, y] of patch) expect((y - slope * x) / Math.hypot(1, slope)).toBeCloseTo(0.006, 3);
  });

  test.each([0.002, 0.005, 0.05])("by default, layers of faces %d m wide keep half that, up to 10 mm", (width) => {
    const strip = (y, turn) =>
      grid(21, 3, (u, v) => {
        const [x, z] = [20 * width * (u - 0.5), 0.4 * (v - 0.5)];
        return [x + turn * z, y, z - turn * x];
      });
    const cloth = makeCloth(joined(strip(0, 0), strip(0.03, 0.01)), { pins: firstIndices(63), selfCollision: true });
    cloth.run(1);
    expect(heights(cloth)[63 + 31] / Math.min(0.01, width / 2)).toBeCloseTo(1, 1);
  });

  test("cloth on a sphere comes to rest", () => {
    const cloth = makeCloth(square(28, 1, 0.3), { selfCollision: true, sleep: false, friction: 0.5 });
    cloth.addCollider({ kind: "sphere", center: [0, 0, 0], radius: 0.25 });
    cloth.run(5);
    expect(selfCrossings(cloth)).toBe(0);
    expect(average(speedsOf(cloth))).toBeLessThan(0.002);
  });

  test("parts that cross at rest do not fight", () => {
    const [one, other] = [square(6, 0.2), moved(curtain(6, 0.2), [0.013, 0.11, 0.007])];
    const both = {
      positions: Float32Array.of(...one.positions, ...other.positions),
      indices: [...one.indices, ...other.indices.map((i) => i + 36)],
    };
    const cloth = makeCloth(both, { ...WEIGHTLESS, selfCollision: true, sleep: false });
    cloth.run(1);
    expect(greatest(speedsOf(cloth))).toBeLessThan(1e-3);
  });
});
