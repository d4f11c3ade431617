// Finds the person in a mesh that has no skeleton, by fitting a mannequin of round cones inside it.
// The mesh is taken to be upright and to face +z, as glTF has it. Its units and its place are found.
import { areaNormal, boundsOf } from "../mesh/measure.js";
import type { Vec3 } from "../mesh/meshData.js";
import { addScaled, subtract } from "../mesh/vec3.js";
import type { Work } from "../work.js";
import { ARM, type FigureSpace, FOOT, HAND, HEAD, LEG, type Stick, TRUNK } from "./stick.js";
import type { WearMesh } from "./wearData.js";

const { abs, cos, exp, log, max, min, sin, sqrt } = Math;

const SAMPLES = 240;
/** From the floor to the hip joints. */
export const HIP_HEIGHT = 0.91;
/** Cloth within about this distance of the mannequin counts as lying on it. */
const NEAR = 0.02;
/** What the priors weigh beside the mean cost of a sample. */
const PRIOR = 0.03;
/** A mesh that was modelled standing on y = 0 is far likelier than one that floats. */
const FLOATING = 0.35;
/** Where things end at the top: the crown, neck, armpits, waist and knee, with the leeway and the width that each has. */
const TOPS = [
  { height: 0.79, leeway: 0.04, width: 0.18 },
  { height: 0.58, leeway: 0.04, width: 0.38 },
  { height: 0.38, leeway: 0.04, width: 0.32 },
  { height: 0.13, leeway: 0.04, width: 0.33 },
  { height: -0.45, leeway: 0.12, width: 0.33 },
  { height: -0.78, leeway: 0.06, width: 0.33 },
];

/** The numbers that are searched, and the first step of each. Sizes are logarithms, and angles radians. */
const [SIZE, LIFT, DEPTH, GIRTH, DROOP, SWING, ELBOW, STANCE, SHOULDER, REACH] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
const STEPS = [0.04, 0.04, 0.02, 0.08, 0.15, 0.12, 0.25, 0.04, 0.015, 0.05];

const UNITS = [1, 100];

/** People are mostly modelled at about life size, in metres or centimetres. */
const oddnessOf = (scale: number): number =>
  min(FLOATING, ...UNITS.map((unit) => PRIOR * (log(scale * unit) / 0.08) ** 2));

/** The side towards +x. */
function stickOf(pose: number[]): Stick {
  const direction = (swing: number): Vec3 => [
    cos(pose[DROOP]) * cos(swing),
    -sin(pose[DROOP]) * cos(swing),
    sin(swing),
  ];
  const shoulder: Vec3 = [0.18 + pose[SHOULDER], 0.475, -0.01];
  const elbow = addScaled(shoulder, direction(pose[SWING]), 0.255 * exp(pose[REACH]));
  const arm = [shoulder, elbow, addScaled(elbow, direction(pose[SWING] + pose[ELBOW]), 0.235 * exp(pose[REACH]))];
  const leg = [0, 0.415, 0.835].map((length) =>
    addScaled([0.095, 0, 0], [sin(pose[STANCE]), -cos(pose[STANCE]), 0], length),
  );
  const both = (chain: Vec3[]): Vec3[][] => [chain, chain.map(([x, y, z]): Vec3 => [-x, y, z])];
  return { head: [0, 0.65, 0.01], arms: both(arm), legs: both(leg) };
}

/** Ten numbers for each cone: its start, the way to its end, one over that squared, two radii and its part. */
function conesOf(pose: number[]): Float64Array {
  const { arms, legs } = stickOf(pose);
  const [[shoulder, elbow, wrist], [hip, knee, ankle]] = [arms[0], legs[0]];
  // prettier-ignore
  const cones: [Vec3, Vec3, number, number, number][] = [
    [[0.06, 0.02, -0.01], [0.04, 0.19, 0.01], 0.11, 0.095, TRUNK],
    [[0.04, 0.19, 0.01], [0.045, 0.36, 0.015], 0.095, 0.115, TRUNK],
    [[0.03, 0.475, -0.015], addScaled(shoulder, [1, 0, 0], -0.03), 0.08, 0.055, TRUNK],
    [[0, 0.5, -0.015], [0, 0.62, 0], 0.058, 0.055, TRUNK],
    [[0, 0.65, 0.035], [0, 0.7, 0.02], 0.07, 0.088, HEAD],
    [shoulder, elbow, 0.052, 0.04, ARM],
    [elbow, wrist, 0.042, 0.027, ARM],
    [wrist, addScaled(wrist, subtract(wrist, elbow), 0.6), 0.03, 0.025, HAND],
    [hip, knee, 0.088, 0.055, LEG],
    [knee, ankle, 0.058, 0.038, LEG],
    [addScaled(ankle, [0, -0.035, -0.02], 1), addScaled(ankle, [0, -0.05, 0.15], 1), 0.042, 0.03, FOOT],
  ];
  const [packed, girth] = [new Float64Array(10 * cones.length), exp(pose[GIRTH])];
  cones.forEach(([a, b, radiusA, radiusB, part], i) => {
    const [x, y, z] = subtract(b, a);
    packed.set(
      [a[0], a[1], a[2], x, y, z, 1 / (x * x + y * y + z * z), girth * radiusA, girth * radiusB, part],
      10 * i,
    );
  });
  return packed;
}

/** Writes a point's height over the nearest cone, how well its normal agrees with the cone's, and the cone's part. */
function measure(
  cones: Float64Array,
  x: number,
  y: number,
  z: number,
  normals: Float32Array,
  at: number,
  out: Float64Array,
): void {
  for (let c = 0; c < cones.length; c += 10) {
    let dx = abs(x) - cones[c];
    let dy = y - cones[c + 1];
    let dz = z - cones[c + 2];
    const t = min(1, max(0, (dx * cones[c + 3] + dy * cones[c + 4] + dz * cones[c + 5]) * cones[c + 6]));
    dx -= t * cones[c + 3];
    dy -= t * cones[c + 4];
    dz -= t * cones[c + 5];
    const length = sqrt(dx * dx + dy * dy + dz * dz);
    const height = length - cones[c + 7] - t * (cones[c + 8] - cones[c + 7]);
    if (c > 0 && height >= out[0]) continue;
    out[0] = height;
    out[1] = ((x < 0 ? -dx : dx) * normals[at] + dy * normals[at + 1] + dz * normals[at + 2]) / (length || 1);
    out[2] = cones[c + 9] + (cones[c + 9] >= ARM && x < 0 ? 1 : 0);
  }
}

/** Face centres at even steps of area, with their normals. */
function sampleEvenly({ points, triangles }: WearMesh): { places: Float32Array; normals: Float32Array } {
  const normal = new Float64Array(3);
  const areaOf = (t: number): number => areaNormal(points, triangles[t], triangles[t + 1], triangles[t + 2], normal);
  let [total, count] = [0, 0];
  for (let t = 0; t < triangles.length; t += 3) total += areaOf(t);
  const [places, normals] = [new Float32Array(3 * SAMPLES), new Float32Array(3 * SAMPLES)];
  for (let t = 0, sum = 0; t < triangles.length; t += 3) {
    const area = areaOf(t);
    for (sum += area; count < SAMPLES && (count + 0.5) * total < SAMPLES * sum; count++) {
      for (let k = 0; k < 3; k++) {
        for (let corner = t; corner < t + 3; corner++) places[3 * count + k] += points[3 * triangles[corner] + k] / 3;
        normals[3 * count + k] = normal[k] / area;
      }
    }
  }
  return { places, normals };
}

export interface Mannequin {
  space: FigureSpace;
  stick: Stick;
  /** For each point in figure space: the nearest part, and whether the point lies on it and faces away from it. */
  partsOf(points: Float32Array, normals: Float32Array): { parts: Uint8Array; isSure: Uint8Array };
}

/** `ease` is how far the mesh usually is from the skin: 0 for a body. */
export function* fitMannequin(mesh: WearMesh, ease: number): Work<Mannequin> {
  const { places, normals } = sampleEvenly(mesh);
  const { min: low, max: high, diagonal } = boundsOf(mesh.points, mesh.triangles);
  const [floor, middle] = [-mesh.anchor[1], (low[0] + high[0]) / 2];
  const found = new Float64Array(3);
  // One that was moved is mostly centred on the origin, or set down on the floor.
  const floating = low[1] - floor > 0.05 * diagonal ? 2 * FLOATING : FLOATING;

  // At any size but a person's, too many things would pass for boots.
  const starts = TOPS.filter(({ height }) => height > 0).flatMap((top) => {
    const overFloor = (HIP_HEIGHT + top.height) / (high[1] - floor);
    const stands = overFloor > 0 && (low[1] - floor) * overFloor > -0.05;
    // Sleeves may be most of a garment's width, so its depth is tried too.
    const sizes = [top.width / (high[0] - low[0]), (0.75 * top.width) / (high[2] - low[2])];
    return [...(stands ? [overFloor] : []), ...sizes.filter(Number.isFinite)].map((scale, i) => ({
      top,
      scale,
      stands: stands && i === 0,
    }));
  });
  for (const unit of UNITS) {
    const height = (high[1] - floor) / unit - HIP_HEIGHT;
    const top = TOPS.reduce((best, one) => (abs(one.height - height) < abs(best.height - height) ? one : best));
    if (abs(height) < HIP_HEIGHT + 0.2) starts.push({ top, scale: 1 / unit, stands: true });
  }
  const searches = starts.map(({ top, scale: first, stands }) => {
    const spaceOf = (pose: number[]): FigureSpace => {
      const scale = first * exp(pose[SIZE]);
      const y = stands ? floor + HIP_HEIGHT / scale : high[1] - (top.height + pose[LIFT]) / scale;
      const axes: Vec3[] = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]; // prettier-ignore
      return { origin: [middle, y, (low[2] + high[2]) / 2 + pose[DEPTH] / scale], axes, scale };
    };
    const costOf = (pose: number[]): number => {
      const [{ origin, scale }, cones] = [spaceOf(pose), conesOf(pose)];
      // Shrunk far enough, anything lies on the mannequin, so small things are held to a closer fit.
      const near = NEAR * min(1, 2 * scale * diagonal);
      let cost = 0;
      for (let i = 0; i < places.length; i += 3) {
        const x = scale * (places[i] - origin[0]);
        const y = scale * (places[i + 1] - origin[1]);
        measure(cones, x, y, scale * (places[i + 2] - origin[2]), normals, i, found);
        const off = (found[0] - ease) / near;
        // Cloth may hang far from the body, but cannot be deep in it or under the floor.
        cost += off < 0 ? 1.5 * log(1 + off * off) : 1 - (0.5 + 0.5 * max(0, found[1])) / (1 + off * off) + 0.02 * off;
        // Most sleeves end at the wrist.
        if (ease > 0 && (found[2] & ~1) === HAND) cost += 0.7;
        cost += 0.5 * (1 - abs(found[1])) + max(0, -HIP_HEIGHT - y) / NEAR;
      }
      const surprises = [
        // A belt or a bracer ends anywhere.
        min(stands ? 1.7 : Infinity, abs(scale * (high[1] - origin[1]) - top.height) / top.leeway),
        pose[REACH] / 0.2,
        pose[GIRTH] / 0.12,
        pose[SHOULDER] / 0.025,
        pose[SWING] / 0.3,
        min(0, pose[ELBOW]) / 0.05,
        pose[ELBOW] / 1.5,
        (pose[STANCE] - 0.05) / 0.12,
        max(0, abs(pose[DROOP] - 0.55) - 0.65) / 0.05,
      ];
      return (
        cost / SAMPLES +
        PRIOR * surprises.reduce((sum, one) => sum + one * one, 0) +
        (stands ? 0 : floating) +
        oddnessOf(scale)
      );
    };
    const poses = [0, 0.4, 0.8, 1.15].flatMap((droop) =>
      [0.02, 0.1, 0.18].map((stance) => [0, 0, 0, 0, droop, 0, 0.2, stance, 0, 0]),
    );
    const costs = poses.map(costOf);
    return { spaceOf, costOf, pose: poses[costs.indexOf(min(...costs))], cost: min(...costs) };
  });

  // A compass search, which drops the worse half of the starts each time that it shortens its steps.
  for (let round = 0; round < 5; round++) {
    searches.sort((a, b) => a.cost - b.cost).splice(max(1, 8 >> round));
    for (const search of searches) {
      for (let pass = 0, hasMoved = true; hasMoved && pass < 3 + round; pass++) {
        hasMoved = false;
        for (let move = 0; move < 2 * STEPS.length; move++) {
          const pose = search.pose.slice();
          pose[move >> 1] += ((move & 1 ? -1 : 1) * STEPS[move >> 1]) / 1.6 ** round;
          const cost = search.costOf(pose);
          if (!(cost < search.cost)) continue;
          Object.assign(search, { pose, cost });
          hasMoved = true;
          move |= 1;
        }
        yield round / 5;
      }
    }
  }
  const [{ pose, spaceOf }] = searches;
  const cones = conesOf(pose);
  return {
    space: spaceOf(pose),
    stick: stickOf(pose),
    partsOf(points, normals) {
      const [parts, isSure] = [new Uint8Array(points.length / 3), new Uint8Array(points.length / 3)];
      for (let point = 0, i = 0; point < parts.length; point++, i += 3) {
        measure(cones, points[i], points[i + 1], points[i + 2], normals, i, found);
        parts[point] = found[2];
        isSure[point] = Number(found[1] > 0.5 && found[0] < 3 * NEAR);
      }
      return { parts, isSure };
    },
  };
}
