// The textile laboratory's standard tests, run on ClothSim. Both the tests and the validation page use them.
import { average, pointOf, seededRandom, trianglesOf } from "./geometry.js";
import { firstIndices, grid } from "./shapes.js";

const { abs, ceil, floor, hypot, max, min, PI, sqrt } = Math;

export const G = 9.81;
const DENSITY = 0.2;

/** Simulates, lets `read` look at the result, and frees the cloth. */
function withCloth(ClothSim, mesh, options, read) {
  const cloth = new ClothSim(mesh, { airDrag: 0, sleep: false, ...options });
  try {
    return read(cloth);
  } finally {
    cloth.dispose();
  }
}

/** Γ = w L³ / B, then the tip's drop and reach over L, from the elastica θ'' = -Γ (1 - s) cos θ. */
export const CANTILEVER = [
  [1, 0.1235, 0.9912],
  [3, 0.3396, 0.9315],
  [8, 0.6406, 0.7244],
  [20, 0.8299, 0.4452],
  [50, 0.9079, 0.245],
];

/** A level strip 2 cm wide, clamped, with 10 cm free in `segments`. Returns the tip's drop and reach over that length. */
export function cantilever(ClothSim, gamma, segments, substeps) {
  const [length, columns] = [0.1, segments / 5 + 1];
  const mesh = grid(columns, segments + 2, (u, v) => [0.02 * u, 0, (v * (segments + 1) - 1) * (length / segments)]);
  const fabric = { density: DENSITY, stretchStiffness: 1e4, bendStiffness: (DENSITY * G * length ** 3) / gamma };
  return withCloth(ClothSim, mesh, { fabric, pins: firstIndices(2 * columns), substeps, damping: 25 }, (cloth) => {
    cloth.run(0.6);
    const tip = firstIndices(columns).map((i) => pointOf(cloth.positions, columns * (segments + 1) + i));
    return { drop: -average(tip.map((p) => p[1])) / length, reach: average(tip.map((p) => p[2])) / length };
  });
}

/** A limp strip of 1 m whose ends are brought to 0.8 m apart. Returns its sag. */
export function catenary(ClothSim, segments, substeps) {
  const mesh = grid(2, segments + 1, (u, v) => [0.05 * u, 0, v]);
  const fabric = { density: DENSITY, stretchStiffness: 1e4, bendStiffness: 0 };
  return withCloth(
    ClothSim,
    mesh,
    { fabric, pins: [0, 1, 2 * segments, 2 * segments + 1], substeps, damping: 5 },
    (cloth) => {
      for (let frame = 1; frame <= 60; frame++) {
        cloth.setTargets(mesh.positions.map((value, i) => (i % 3 === 2 ? value * (1 - (0.2 * frame) / 60) : value)));
        cloth.step(1 / 60);
      }
      cloth.run(3);
      return -cloth.positions[3 * segments + 1];
    },
  );
}

/** A strip of 1 m hanging from its top edge. Returns how much longer it gets. */
export function hangingStrip(ClothSim, stretchStiffness, segments, substeps) {
  const mesh = grid(3, segments + 1, (u, v) => [0.1 * u, -v, 0]);
  return withCloth(
    ClothSim,
    mesh,
    { fabric: { density: DENSITY, stretchStiffness }, pins: [0, 1, 2], substeps, damping: 10 },
    (cloth) => {
      cloth.run(2);
      return -cloth.positions.at(-2) - 1;
    },
  );
}

/** A square let go on a slope with μ = 0.5. Returns how far it slides in `seconds`. */
export function incline(ClothSim, degrees, seconds) {
  const [sin, cos, thickness] = [Math.sin((degrees * PI) / 180), Math.cos((degrees * PI) / 180), 0.005];
  const mesh = grid(5, 5, (u, v) => [0.1 * u * cos + thickness * sin, -0.1 * u * sin + thickness * cos, 0.1 * v]);
  return withCloth(ClothSim, mesh, { friction: 0.5, damping: 0, thickness }, (cloth) => {
    cloth.addCollider({ kind: "plane", point: [0, 0, 0], normal: [sin, cos, 0] });
    cloth.run(seconds);
    return hypot(cloth.positions[0] - mesh.positions[0], cloth.positions[1] - mesh.positions[1]);
  });
}

/** A level square dropped in air of this drag coefficient. Returns how far it has fallen after each step of 1/60 s. */
export function fall(ClothSim, airDrag, steps) {
  const mesh = grid(9, 9, (u, v) => [u / 2, 0, v / 2]);
  return withCloth(ClothSim, mesh, { fabric: { density: DENSITY }, damping: 0, airDrag }, (cloth) =>
    Array.from({ length: steps }, () => (cloth.step(1 / 60), -cloth.positions[3 * 40 + 1])),
  );
}

/** Petrak et al. 2021, doi:10.3390/ma14216259 (CC BY 4.0), with the FAST instrument's values: g/m², µN·m, N/m, N/m, drape. */
export const CUSICK = [
  ["F1 polyester twill", 135.2, 2.92, 4735, 23, 0.222],
  ["F3 stretch twill", 286.1, 6.96, 831, 27, 0.285],
  ["F4 wool", 161.8, 5.44, 3744, 33, 0.319],
  ["F6 polyester", 159.8, 9.2, 1703, 24, 0.403],
  ["F7 polyester/elastane", 178.1, 10.8, 2973, 38, 0.442],
  ["F9 polyester/viscose", 366.8, 46.97, 4785, 67, 0.647],
].map(([name, grams, bend, stretchStiffness, shearStiffness, drape]) => ({
  name,
  drape,
  fabric: { density: grams / 1e3, bendStiffness: bend / 1e6, stretchStiffness, shearStiffness },
}));

const [SAMPLE_RADIUS, DISC_RADIUS] = [0.15, 0.09];

/** A round sample of 5 mm edges: cut from a square "weave", or made of "rings" of near-equilateral triangles. */
function roundSample(kind) {
  if (kind === "weave") {
    const { positions, indices } = grid(63, 63, (u, v) => [(u - 0.5) * 0.31, 0, (v - 0.5) * 0.31]);
    const inside = (t) =>
      hypot(...[0, 2].map((k) => average([0, 1, 2].map((c) => positions[3 * indices[3 * t + c] + k])))) < SAMPLE_RADIUS;
    return { positions, indices: indices.filter((_, i) => inside(floor(i / 3))) };
  }
  const [positions, indices, rings] = [[0, 0, 0], [], 30];
  const at = (ring, i) => (ring === 0 ? 0 : 1 + 3 * ring * (ring - 1) + (i % (6 * ring)));
  for (let ring = 1; ring <= rings; ring++) {
    for (let i = 0; i < 6 * ring; i++) {
      const [angle, radius, inner] = [(PI * i) / (3 * ring), (SAMPLE_RADIUS * ring) / rings, i - floor(i / ring)];
      positions.push(radius * Math.cos(angle), 0, radius * Math.sin(angle));
      indices.push(at(ring, i), at(ring - 1, inner), at(ring, i + 1));
      if (i % ring < ring - 1) indices.push(at(ring, i + 1), at(ring - 1, inner), at(ring - 1, inner + 1));
    }
  }
  return { positions: Float32Array.from(positions), indices };
}

/** The area under a mesh, counted in cells of 1 mm. */
function shadowArea(mesh) {
  const cells = new Uint8Array(400 * 400);
  for (const corners of trianglesOf(mesh)) {
    const [a, b, c] = corners.map((p) => [1000 * p[0] + 200.3, 1000 * p[2] + 200.6]);
    const side = (p, q, x, y) => (q[0] - p[0]) * (y - p[1]) - (q[1] - p[1]) * (x - p[0]);
    for (let x = ceil(min(a[0], b[0], c[0])); x <= max(a[0], b[0], c[0]); x++) {
      for (let y = ceil(min(a[1], b[1], c[1])); y <= max(a[1], b[1], c[1]); y++) {
        const sides = [side(a, b, x, y), side(b, c, x, y), side(c, a, x, y)];
        if (abs(sides[0] + sides[1] + sides[2]) >= (abs(sides[0]) + abs(sides[1]) + abs(sides[2])) * 0.999999)
          cells[400 * x + y] = 1;
      }
    }
  }
  return cells.reduce((sum, cell) => sum + cell) / 1e6;
}

/** The drape coefficient of a 30 cm sample on an 18 cm disc, with 0.1 mm of seeded noise to start the folds. */
export function cusick(ClothSim, fabric, kind, seed, substeps) {
  const random = seededRandom(seed);
  const flat = roundSample(kind);
  const mesh = {
    ...flat,
    positions: flat.positions.map((value, i) => (i % 3 === 1 ? (random() - 0.5) * 1e-4 : value)),
  };
  const pins = firstIndices(mesh.positions.length / 3).filter(
    (i) => hypot(flat.positions[3 * i], flat.positions[3 * i + 2]) < DISC_RADIUS + 1e-6,
  );
  return withCloth(ClothSim, mesh, { fabric, pins, substeps, damping: 6 }, (cloth) => {
    cloth.run(1.5);
    return (shadowArea(cloth.bake()) / PI - DISC_RADIUS ** 2) / (SAMPLE_RADIUS ** 2 - DISC_RADIUS ** 2);
  });
}

export const rootMeanSquare = (errors) => sqrt(average(errors.map((error) => error * error)));
