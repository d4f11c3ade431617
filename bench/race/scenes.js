import { bumps, bumpyBall, irregularSheet, sheet } from "../harness/meshes.js";

const RADIUS = 0.25;
const DROP_HEIGHT = 0.3;

// An obstacle is a collider, and how deep a point lies inside it.
const sphere = () => ({
  collider: { kind: "sphere", center: [0, 0, 0], radius: RADIUS },
  depth: (x, y, z) => RADIUS - Math.sqrt(x * x + y * y + z * z),
});

const ball = () => ({
  collider: { kind: "mesh", mesh: bumpyBall(5000, RADIUS) },
  depth(x, y, z) {
    const r = Math.sqrt(x * x + y * y + z * z);
    return RADIUS * bumps(x / r, y / r, z / r) - r;
  },
});

// `target` is where the centre of mass belongs when it is at its lowest.
const hang = (n) => ({ mesh: sheet(n, 0), pins: [0, n - 1], target: { at: [0, -0.5, -0.5], within: 0.15 } });
const drape = (mesh, obstacle) => ({ mesh, pins: [], ...obstacle, target: { at: [0, 0.03, 0], within: 0.07 } });

/** `efforts` holds what `--search` found for each peer; null means that no effort passes the gate. */
export const scenes = {
  "hang-64": {
    title: "64² cloth hanging from two corners",
    build: () => hang(64),
    efforts: { Jolt: { bendCompliance: 0.03, iterations: 12 }, Ammo: { iterations: 2, steps: 12 } },
  },
  "drape-sphere-64": {
    title: "64² cloth on a sphere",
    build: () => drape(sheet(64, DROP_HEIGHT), sphere()),
    efforts: { Jolt: { bendCompliance: 0.1, iterations: 19 }, Ammo: { iterations: 2, steps: 12 } },
  },
  "drape-sphere-128": {
    title: "128² cloth on a sphere",
    build: () => drape(sheet(128, DROP_HEIGHT), sphere()),
    efforts: { Jolt: { bendCompliance: 0.1, iterations: 33 }, Ammo: { iterations: 4, steps: 14 } },
    playOnce: ["Ammo"], // far behind Jolt, and too slow to replay
  },
  "drape-mesh-64": {
    title: "64² cloth on a mesh of 5,000 triangles",
    build: () => drape(sheet(64, DROP_HEIGHT), ball()),
    efforts: { Jolt: { bendCompliance: 0.1, iterations: 20 }, Ammo: null },
  },
  "irregular-64": {
    title: "Irregular 64² cloth on a sphere",
    build: () => drape(irregularSheet(64, DROP_HEIGHT), sphere()),
    efforts: { Jolt: { bendCompliance: 0.03, iterations: 19 }, Ammo: { iterations: 4, steps: 8 } },
  },
};
