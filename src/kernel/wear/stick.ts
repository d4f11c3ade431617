// Brings figures of any size, heading and rig into one space, and says which part each of their points follows.
//
// In figure space the hips are at the origin, y is up and z is forward, and the figure has the size of a person of 1.7 m.
// Every length in this folder is in those metres. Of two sides, 0 is the one towards +x.
import type { HumanBoneName } from "../figure/humanoid.js";
import { ARM, findLimbs, FOOT, HAND, HEAD, TRUNK } from "../figure/limbs.js";
import type { Vec3 } from "../mesh/meshData.js";
import { addScaled, cross, distance, dot, lerp, normalized, scaled, subtract, vec3At } from "../mesh/vec3.js";
import type { WearMesh } from "./wearData.js";

const { abs, max, min } = Math;

export { ARM, FOOT, HAND, HEAD, TRUNK };
export const LEG = 8;
export const PARTS = 10;

/** From the ankles to the shoulder joints of a person of 1.7 m. */
const STANDARD_LENGTH = 1.31;

export interface Stick {
  head: Vec3;
  /** For each side: the shoulder, elbow and wrist, and the hip, knee and ankle. */
  arms: Vec3[][];
  legs: Vec3[][];
}

/** A similarity: figure space is `scale` times the way from `origin`, along each of `axes`. */
export interface FigureSpace {
  origin: Vec3;
  axes: Vec3[];
  scale: number;
}

/** A surface in figure space. */
export interface Placed {
  points: Float32Array;
  triangles: Uint32Array;
  space: FigureSpace;
  stick: Stick;
  /** `PARTS` numbers per point, which add up to 1. */
  shares: Float32Array;
}

export const smoothstep = (from: number, to: number, value: number): number => {
  const t = min(1, max(0, (value - from) / (to - from)));
  return t * t * (3 - 2 * t);
};

export function intoSpace({ origin, axes, scale }: FigureSpace, points: ArrayLike<number>): Float32Array {
  const out = new Float32Array(points.length);
  axes.forEach(([x, y, z], k) => {
    const shift = dot(origin, axes[k]);
    for (let i = 0; i < out.length; i += 3)
      out[i + k] = scale * (points[i] * x + points[i + 1] * y + points[i + 2] * z - shift);
  });
  return out;
}

export function outOfSpace({ origin, axes: [x, y, z], scale }: FigureSpace, points: Float32Array): Float32Array {
  const out = new Float32Array(points.length);
  for (let k = 0; k < 3; k++) {
    for (let i = 0; i < out.length; i += 3)
      out[i + k] = origin[k] + (points[i] * x[k] + points[i + 1] * y[k] + points[i + 2] * z[k]) / scale;
  }
  return out;
}

/** The same space for vectors, which have no place. */
export const forVectors = (space: FigureSpace): FigureSpace => ({ ...space, origin: [0, 0, 0] });

export function placeRigged({ points, triangles, rig }: WearMesh, isRightHanded: boolean): Placed {
  const { bones, influences } = rig!;
  const { limbs, up, stance, zoneOfBone } = findLimbs({
    ...rig!,
    points,
    triangles,
    hidden: new Uint8Array(0),
    worldUp: [0, 1, 0],
  });
  const jointOf = (name: HumanBoneName): Vec3 | undefined =>
    bones.names.includes(name) ? vec3At(bones.positions, bones.names.indexOf(name)) : undefined;
  const chainsOf = (kind: "arm" | "leg"): Vec3[][] =>
    [0, 1].map((side) => {
      const [lower, upper] = limbs.filter((limb) => limb.kind === kind && limb.side === side);
      return [upper.a, upper.b, lower.b];
    });
  const [arms, legs] = [chainsOf("arm"), chainsOf("leg")];
  const shoulders = lerp(arms[0][0], arms[1][0], 0.5);

  // A mirrored figure has its left on the right, so the toes say which way it faces where they can.
  const square = normalized(cross(stance!.left, up));
  const stride = (["leftToes", "rightToes"] as const).reduce(
    (sum, name, side) => sum + dot(subtract(jointOf(name) ?? legs[side][2], legs[side][2]), square),
    0,
  );
  const isLeftFirst = abs(stride) > 0.05 * stance!.legLength ? stride > 0 : isRightHanded;
  const forward = scaled(square, isLeftFirst ? 1 : -1);
  const space: FigureSpace = {
    origin: stance!.hips,
    axes: [cross(up, forward), up, forward],
    scale: STANDARD_LENGTH / (stance!.legLength + distance(stance!.hips, shoulders)),
  };
  const moved = (joint: Vec3): Vec3 => vec3At(intoSpace(space, joint), 0);
  const sided = (chains: Vec3[][]): Vec3[][] => (isLeftFirst ? chains : chains.reverse()).map((one) => one.map(moved));
  const head = moved(jointOf("head") ?? addScaled(shoulders, up, 0.17 / space.scale));

  const legOf = (bone: number): number => {
    const name = bone < 0 ? "hips" : bones.names[bone];
    return !name ? legOf(bones.parents[bone]) : name.endsWith("Leg") ? LEG + Number(name.startsWith("right")) : TRUNK;
  };
  const partOfBone = zoneOfBone.map((zone, bone) => {
    const part = zone === TRUNK ? legOf(bone) : zone;
    return isLeftFirst || part < ARM ? part : part ^ 1;
  });
  const shares = new Float32Array((PARTS * points.length) / 3);
  for (let point = 0; 3 * point < points.length; point++) {
    for (let i = influences.starts[point]; i < influences.starts[point + 1]; i++)
      shares[PARTS * point + (partOfBone[influences.joints[i]] ?? TRUNK)] += influences.weights[i];
  }
  const stick = { head, arms: sided(arms), legs: sided(legs) };
  return { points: intoSpace(space, points), triangles, space, stick, shares };
}

/** How much of a point follows the arm or the hand on one side. */
export const armShareOf = (shares: Float32Array, point: number, side: number): number =>
  shares[PARTS * point + ARM + side] + shares[PARTS * point + HAND + side];

/** The leg that a point is on, or failing that the half of the figure. */
export function sideOf({ points, shares }: Pick<Placed, "points" | "shares">, point: number): number {
  const at = PARTS * point;
  const lead = shares[at + LEG] + shares[at + FOOT] - shares[at + LEG + 1] - shares[at + FOOT + 1];
  return Number((abs(lead) > 0.75 ? lead : points[3 * point]) < 0);
}

/** The farthest that a joint of one figure's limbs is from the same joint of another's. */
export function distanceBetweenSticks(one: Stick, other: Stick): number {
  const [these, those] = [one, other].map(({ arms, legs }) => [...arms, ...legs].flat());
  return max(...these.map((joint, i) => distance(joint, those[i])));
}
