// Each part of a figure as a chain of segments, and a point's coordinates along and across its chain.
import type { Vec3 } from "../mesh/meshData.js";
import { nextCorner } from "../mesh/topology.js";
import { addScaled, cross, dot, lerp, normalized, subtract } from "../mesh/vec3.js";
import { ARM, armShareOf, FOOT, HAND, HEAD, LEG, PARTS, type Placed, sideOf, TRUNK } from "./stick.js";

const { abs, max, min } = Math;

const [X, Y, Z, DOWN]: Vec3[] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
  [0, -1, 0],
];
/** A person's, from the joint to the end of the flesh. */
const USUAL = { head: 0.16, hand: 0.18, foot: 0.18, shoulder: 0.075 };
/** A leg within 15° of upright is cut level, so that a hem stays level whatever the stance. */
const UPRIGHT = 0.966;
/** The top of the shoulder is measured this far from the spine towards the joint. */
const MID_SHOULDER = 0.65;
/** It is at most this many times as high as usual. More than the first, in a garment, is padding. */
const [PADDED, FLESHY] = [1.3, 2.5];

/** Its sections are square to `along`, and centred on the line from `a` to `b`. */
export interface Segment {
  a: Vec3;
  b: Vec3;
  along: Vec3;
  u: Vec3;
  v: Vec3;
  length: number;
}

/** The chain midway between the legs, which a skirt hangs round. No point is measured against it. */
export const SKIRT = PARTS;

/** By part. A hand is the last segment of its arm, and has no chain of its own. */
export type Chains = Segment[][];

function segment(a: Vec3, b: Vec3, along: Vec3, v: Vec3): Segment {
  return { a, b, along, u: cross(along, v), v, length: max(dot(subtract(b, a), along), 1e-3) };
}

/** Turns a vector by the least rotation that takes one direction to another. */
function swung(vector: Vec3, from: Vec3, to: Vec3): Vec3 {
  const middle = normalized(addScaled(from, to, 1));
  return addScaled(vector, middle, -2 * dot(vector, middle));
}

function limb(joints: Vec3[], first: Vec3, steer: (along: Vec3) => Vec3): Segment[] {
  let [along, v] = [first, Z];
  return joints.slice(1).map((b, i) => {
    const next = steer(normalized(subtract(b, joints[i])));
    [along, v] = [next, swung(v, along, next)];
    return segment(joints[i], b, along, v);
  });
}

/** Where no joint marks the end of a part, the surface does. A garment may stop short of the end, and a body does not. */
export function chainsOf(figure: Placed, isGarment: boolean): Chains {
  const { points, shares, stick } = figure;
  const tipOf = (part: number, joint: Vec3, along: Vec3, usual: number): Vec3 => {
    let reach = 0;
    for (let point = 0, i = 0; i < points.length; point++, i += 3) {
      if (shares[PARTS * point + part] > 0.5)
        reach = max(
          reach,
          points[i] * along[0] + points[i + 1] * along[1] + points[i + 2] * along[2] - dot(joint, along),
        );
    }
    const isKnown = isGarment ? part !== HEAD && reach > 0.7 * usual : reach > 0.2 * usual;
    return addScaled(joint, along, isKnown ? reach : usual);
  };
  const shoulders = lerp(stick.arms[0][0], stick.arms[1][0], 0.5);
  const top = addScaled(
    shoulders,
    Y,
    min(shoulderHeightOf(figure, shoulders[1]), (isGarment ? PADDED : FLESHY) * USUAL.shoulder),
  );
  const neck: Vec3 = [stick.head[0], max(stick.head[1], top[1] + 0.04), stick.head[2]];
  const chains: Chains = Array.from({ length: PARTS }, () => []);
  chains[TRUNK] = [segment([0, 0, 0], shoulders, Y, Z), segment(shoulders, top, Y, Z), segment(top, neck, Y, Z)];
  chains[HEAD] = [segment(stick.head, tipOf(HEAD, stick.head, Y, USUAL.head), Y, Z)];
  for (const side of [0, 1]) {
    const [[, elbow, wrist], ankle] = [stick.arms[side], stick.legs[side][2]];
    const fingertips = tipOf(HAND + side, wrist, normalized(subtract(wrist, elbow)), USUAL.hand);
    chains[ARM + side] = limb([...stick.arms[side], fingertips], [1 - 2 * side, 0, 0], (along) => along);
    chains[LEG + side] = limb(stick.legs[side], DOWN, (along) => (-along[1] > UPRIGHT ? DOWN : along));
    chains[FOOT + side] = [segment(ankle, tipOf(FOOT + side, ankle, Z, USUAL.foot), Z, cross(X, Z))];
  }
  chains[SKIRT] = limb(
    stick.legs[0].map((joint, i) => lerp(joint, stick.legs[1][i], 0.5)),
    DOWN,
    () => DOWN,
  );
  return chains;
}

/** Riggers put the shoulder joint at different depths, and clothes rest on the flesh. */
function shoulderHeightOf({ points, triangles, shares, stick }: Placed, level: number): number {
  const x = MID_SHOULDER * stick.arms[0][0][0];
  let height = 0;
  for (let corner = 0; corner < triangles.length; corner++) {
    const a = 3 * triangles[corner];
    const b = 3 * triangles[nextCorner(corner)];
    const t = (x - abs(points[a])) / (abs(points[b]) - abs(points[a]));
    if (!(t >= 0 && t <= 1) || shares[PARTS * triangles[corner] + HEAD] > 0.25) continue;
    height = max(height, points[a + 1] + t * (points[b + 1] - points[a + 1]) - level);
  }
  return height > 0.2 * USUAL.shoulder ? height : USUAL.shoulder;
}

/** Writes the share of the way along a segment, and the distances along `u` and `v`. */
export function locate(segment: Segment, points: Float32Array, point: number, out: Float64Array): void {
  const { a, b, along, u, v, length } = segment;
  let x = points[3 * point] - a[0];
  let y = points[3 * point + 1] - a[1];
  let z = points[3 * point + 2] - a[2];
  const t = (out[0] = (x * along[0] + y * along[1] + z * along[2]) / length);
  const within = min(1, max(0, t));
  x -= within * (b[0] - a[0]);
  y -= within * (b[1] - a[1]);
  z -= within * (b[2] - a[2]);
  out[1] = x * u[0] + y * u[1] + z * u[2];
  out[2] = x * v[0] + y * v[1] + z * v[2];
}

/** How far a point is past the plane that halves the bend at the start of segment `k`. */
export function pastJoint(chain: Segment[], k: number, points: Float32Array, point: number): number {
  const { a, along } = chain[k];
  let sum = 0;
  for (let axis = 0; axis < 3; axis++)
    sum += (points[3 * point + axis] - a[axis]) * (along[axis] + chain[k - 1].along[axis]);
  return sum / 2;
}

export interface Coordinates {
  /** Per point: the part that it mostly follows. */
  parts: Uint8Array;
  /** Per point: the number of its segment plus the share of the way along it, and then `u` and `v`. */
  local: Float32Array;
  /** The direction away from its chain. */
  outward: Float32Array;
}

/** The trunk takes in the top of the thighs, down to this share of their length. */
export const CROTCH = 0.25;

export function coordinatesOf(figure: Placed, chains: Chains): Coordinates {
  const { points, shares, stick } = figure;
  const parts = new Uint8Array(points.length / 3);
  const [local, outward] = [new Float32Array(points.length), new Float32Array(points.length)];
  const found = new Float64Array(3);
  for (let point = 0; point < parts.length; point++) {
    const side = sideOf(figure, point);
    let part = points[3 * point + 1] < CROTCH * stick.legs[side][1][1] ? LEG + side : TRUNK;
    if (shares[PARTS * point + HEAD] > 0.5) part = HEAD;
    if (shares[PARTS * point + FOOT + side] > 0.5) part = FOOT + side;
    for (let arm = 0; arm < 2; arm++) if (armShareOf(shares, point, arm) > 0.5) part = ARM + arm;
    const chain = chains[(parts[point] = part)];
    let k = 0;
    while (k + 1 < chain.length && pastJoint(chain, k + 1, points, point) > 0) k++;
    locate(chain[k], points, point, found);
    const radius = Math.hypot(found[1], found[2]) || 1;
    for (let axis = 0; axis < 3; axis++) {
      local[3 * point + axis] = found[axis] + (axis ? 0 : k);
      outward[3 * point + axis] = (found[1] * chain[k].u[axis] + found[2] * chain[k].v[axis]) / radius;
    }
  }
  return { parts, local, outward };
}
