import { ClothSim, FABRICS } from "babylon-drape/kernel";
import { animate, IN_VACUUM, makeCloth, WEIGHTLESS } from "../support/cloth.js";
import {
  apart,
  average,
  centreOf,
  greatest,
  lengthRatios,
  mapPoints,
  pointOf,
  pointsOf,
  shifts,
  smallest,
} from "../support/geometry.js";
import {
  CANTILEVER,
  cantilever,
  catenary,
  CUSICK,
  cusick,
  fall,
  G,
  hangingStrip,
  incline,
  rootMeanSquare,
} from "../support/labTests.js";
import { curtain, firstIndices, grid, square } from "../support/shapes.js";

const expectWithin = (share, actual, expected) => expect(Math.abs(actual / expected - 1)).toBeLessThan(share);

describe("laboratory tests", () => {
  test.each(CANTILEVER)(
    "a cantilever of Γ = %d bends as the elastica does, at two mesh densities",
    (gamma, drop, reach) => {
      for (const [segments, substeps] of [
        [10, 150],
        [20, 600],
      ]) {
        const tip = cantilever(ClothSim, gamma, segments, substeps);
        expectWithin(0.1, tip.drop, drop);
        expect(Math.abs(tip.reach - reach)).toBeLessThan(0.02);
      }
    },
  );

  test.each([
    [50, 60],
    [100, 120],
  ])("a limp strip of %d segments hangs as a catenary", (segments, substeps) => {
    expectWithin(0.01, catenary(ClothSim, segments, substeps), 0.2654);
  });

  test.each([
    [100, 20],
    [100, 40],
    [1000, 20],
    [1000, 40],
  ])("a strip of %d N/m in %d segments stretches by w L² / 2k", (stiffness, segments) => {
    expectWithin(0.05, hangingStrip(ClothSim, stiffness, segments, 15 * segments), (0.2 * G) / (2 * stiffness));
  });

  test("cloth sticks on a slope below the friction angle", () => {
    expect(incline(ClothSim, 25, 5)).toBeLessThan(0.001);
  });

  test.each([30, 40])("on a slope of %d° it slides at g (sin θ - μ cos θ)", (degrees) => {
    const angle = (degrees * Math.PI) / 180;
    expectWithin(0.05, incline(ClothSim, degrees, 1), (G * (Math.sin(angle) - 0.5 * Math.cos(angle))) / 2);
  });

  test("in a vacuum it falls g t² / 2", () => {
    expectWithin(0.01, fall(ClothSim, 0, 60).at(-1), G / 2);
  });

  test("in air it speeds up as vt tanh(g t / vt)", () => {
    const terminal = Math.sqrt((2 * 0.2 * G) / (1.225 * 1.28));
    const drops = fall(ClothSim, 1.28, 90);
    const speedAt = (step) => 30 * (drops[step] - drops[step - 2]);
    expectWithin(0.02, speedAt(12), terminal * Math.tanh((G * 0.2) / terminal));
    expectWithin(0.02, speedAt(88), terminal);
  });

  test.each(["weave", "rings"])("six measured fabrics drape as they did in the laboratory, meshed as %s", (kind) => {
    const errors = CUSICK.map(({ fabric, drape }) => cusick(ClothSim, fabric, kind, 1, 60) - drape);
    expect(rootMeanSquare(errors)).toBeLessThanOrEqual(0.1);
  });
});

test("at default quality, presets with a longer bending length droop less", () => {
  const strip = grid(4, 8, (u, v) => [0.03 * u, 0, 0.07 * v - 0.01]);
  const bendingLength = ({ bendStiffness, density }) => Math.cbrt(bendStiffness / (density * G));
  const reaches = ["stretch", "wool", "silk", "cotton", "canvas"].map((fabric) => {
    const cloth = makeCloth(strip, { fabric, pins: firstIndices(8) });
    cloth.run(3);
    return [bendingLength(FABRICS[fabric]), cloth.positions.at(-1)];
  });
  reaches.slice(1).forEach(([length, reach], i) => {
    expect(length).toBeGreaterThan(reaches[i][0]);
    expect(reach).toBeGreaterThan(reaches[i][1]);
  });
});

test.each(["cotton", "canvas", "leather"])(
  "a flat strip of %s droops as one with a crease too slight to see",
  (fabric) => {
    const tipWith = (crease) => {
      const cloth = makeCloth(
        grid(4, 12, (u, v) => [0.03 * u, v > 0.95 ? crease : 0, 0.11 * v - 0.01]),
        { fabric, pins: firstIndices(8), substeps: 200 },
      );
      cloth.run(4);
      return pointOf(cloth.positions, 47);
    };
    const [flat, creased] = [0, 1e-4].map(tipWith);
    expect(flat[1]).toBeLessThan(-0.005);
    expect(apart(flat, creased)).toBeLessThan(0.1 * -flat[1]);
  },
);

test("a pleat pulled flat springs back to its rest angle", () => {
  const pleat = grid(3, 2, (u, v) => [0.03 * u, u === 0.5 ? 0.02 : 0, 0.03 * v]);
  const cloth = makeCloth(pleat, { gravity: [0, 0, 0], fabric: "canvas", pins: firstIndices(6) });
  cloth.setTargets(mapPoints(pleat.positions, ([x, y, z]) => [(x * 0.048) / 0.03, y && 0.007, z]));
  cloth.run(0.5);
  expect(apart(pointOf(cloth.positions, 0), pointOf(cloth.positions, 2))).toBeCloseTo(0.048, 4);
  cloth.setOptions({ pins: [] });
  cloth.run(4);
  expect(apart(pointOf(cloth.positions, 0), pointOf(cloth.positions, 2))).toBeCloseTo(0.03, 3);
});

test("damping takes velocity off as exp(-damping t)", () => {
  const cloth = makeCloth(square(3, 1), { ...IN_VACUUM, sleep: false });
  cloth.run(0.5);
  const start = cloth.positions[1];
  cloth.setOptions({ gravity: [0, 0, 0], damping: 3 });
  cloth.run(4);
  expectWithin(0.04, start - cloth.positions[1], (G * 0.5) / 3);
});

test("damping does not drag against a pose that moves steadily", () => {
  const mesh = curtain(6, 0.5);
  const cloth = makeCloth(mesh, { pins: firstIndices(6), damping: 6, airDrag: 0 });
  const posed = (time) => mapPoints(mesh.positions, ([x, y, z]) => [x, y, z + 2 * time]);
  animate(cloth, 4, (time) => cloth.setTargets(posed(time)));
  expect(greatest(shifts(cloth.positions, posed(4)))).toBeLessThan(0.003);
});

test("long-range attachments hold a long strip to its length with few substeps", () => {
  const strip = grid(3, 101, (u, v) => [0.04 * u, -2 * v, 0]);
  const lengthWith = (longRangeAttachments) => {
    const cloth = makeCloth(strip, { pins: [0, 1, 2], substeps: 4, longRangeAttachments });
    cloth.run(2);
    return -cloth.positions.at(-2);
  };
  expect(lengthWith(true)).toBeLessThan(2.005);
  expect(lengthWith(false)).toBeGreaterThan(2.05);
});

test("a tether that is shortened brings the cloth in without throwing it", () => {
  const mesh = square(5, 0.5);
  const cloth = makeCloth(mesh, { ...IN_VACUUM, maxDistance: 0.5 });
  cloth.run(1);
  cloth.setOptions({ maxDistance: 0.2 });
  animate(
    cloth,
    0.5,
    () => {},
    () => expect(centreOf(cloth.positions)[1]).toBeCloseTo(-0.2, 3),
  );
});

test("a load stretches a fine curtain little more at the default substeps than its fabric would", () => {
  const cloth = makeCloth(curtain(61, 1), {
    pins: firstIndices(61),
    longRangeAttachments: false,
    fabric: { density: 0.2, stretchStiffness: 500 },
  });
  cloth.run(4);
  // By its links alone a particle of mass m is no stiffer than m / h², which is 51 N/m here.
  const stretch = -cloth.positions.at(-3 * 30 - 2) - 1;
  expect(stretch).toBeGreaterThan((0.2 * G) / (2 * 500));
  expect(stretch).toBeLessThan((0.2 * G) / (2 * 150));
});

test("a swing is the same 10 km from the origin, and at twice the frame rate", () => {
  const swing = (shift, rate) => {
    const mesh = grid(9, 9, (u, v) => [shift + u / 2, 0, v / 2]);
    const cloth = makeCloth(mesh, { pins: firstIndices(9) });
    for (let step = 0; step < rate / 2; step++) cloth.step(1 / rate);
    return mapPoints(cloth.positions, ([x, y, z]) => [x - shift, y, z]);
  };
  // The result is a float32, which has steps of 1 mm out there.
  expect(greatest(shifts(swing(0, 60), swing(10_000, 60)))).toBeLessThan(0.002);
  expect(greatest(shifts(swing(0, 60), swing(0, 120)))).toBeLessThan(0.01);
});

test("a flag streams downwind and keeps fluttering", () => {
  const mesh = grid(25, 17, (u, v) => [1.2 * u, -0.8 * v, 0]);
  const cloth = makeCloth(mesh, { fabric: "silk", pins: firstIndices(17).map((row) => 25 * row), wind: [7, 0, 0] });
  const tips = [];
  cloth.run(3);
  animate(
    cloth,
    3,
    () => {},
    () => tips.push(pointOf(cloth.positions, 25 * 8 + 24)),
  );
  expect(average(tips.map(([x]) => x))).toBeGreaterThan(0.8);
  expect(greatest(tips.map(([, , z]) => z)) - smallest(tips.map(([, , z]) => z))).toBeGreaterThan(0.15);
  expect(average(lengthRatios(mesh, cloth.positions))).toBeLessThan(1.03);
});

test("a tilted sheet in a level wind gets lift", () => {
  const cloth = makeCloth(
    grid(4, 4, (u, v) => [u, -0.5 * u, v]),
    { ...WEIGHTLESS, airDrag: 1.28, wind: [3, 0, 0], gustiness: 0 },
  );
  const before = centreOf(cloth.positions);
  cloth.run(0.2);
  expect(centreOf(cloth.positions)[1] - before[1]).toBeGreaterThan(0.02);
  expect(pointsOf(cloth.positions).flat().every(Number.isFinite)).toBe(true);
});
