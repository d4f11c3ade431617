// Lays a stick figure through a rig's joints, and says which part of it each point belongs to.
import { boundsOf } from "../mesh/measure.js";
import type { Vec3 } from "../mesh/meshData.js";
import {
  addScaled,
  distance,
  distanceToSegment,
  dot,
  dotWith,
  lerp,
  normalized,
  scaled,
  subtract,
  vec3At,
} from "../mesh/vec3.js";
import type { FigureBones, FigureData } from "./figureData.js";
import type { HumanBoneName } from "./humanoid.js";

// Zones. Add 1 for the right side. The trunk and the legs are one zone, since a skirt's weights go either way.
export const TRUNK = 0;
export const HEAD = 1;
export const ARM = 2;
export const HAND = 4;
export const FOOT = 6;
const ZONES = 8;

/** A person's height over the length from the soles to the shoulder joints. */
const STATURE_PER_SHOULDER_HEIGHT = 1.22;
/** A figure that leans less than about 25° from one of its axes stands along that. */
const UPRIGHT = 0.9;
/** A bone outside the humanoid is part of a limb if it lies within this share of the limb's length from it. */
const ON_LIMB = 0.15;
/** Of a rig that is not a humanoid, bones that move less than this share of the most skin are no limbs. */
const LEAST_SKIN = 0.04;

export interface Limb {
  kind: "trunk" | "arm" | "hand" | "leg" | "foot" | "other";
  /** 0 for left, 1 for right. */
  side: number;
  bone: number;
  /** `b` is the end away from the hips. */
  a: Vec3;
  b: Vec3;
  /** The length of the whole arm, leg or trunk that it is part of. */
  reach: number;
}

export interface Stance {
  /** Midway between the hip joints, and the direction from there to the left one. */
  hips: Vec3;
  left: Vec3;
  hipWidth: number;
  legLength: number;
}

export interface StickFigure {
  /** Each arm and leg is listed from its tip inwards. */
  limbs: Limb[];
  /** Missing for a rig that is not a humanoid. */
  stance: Stance | undefined;
  up: Vec3;
  floor: Vec3;
  stature: number;
  /** Per point. */
  zones: Uint8Array;
  zoneOfBone: number[];
  /** Per point: grows down the body, and along each arm. Cloth hangs that way. */
  depths: Float32Array;
}

export function findLimbs(figure: FigureData): StickFigure {
  const boneOf = (name: string): number => figure.bones.names.indexOf(name as HumanBoneName);
  const needed = ["UpperLeg", "LowerLeg", "UpperArm", "LowerArm"].flatMap((name) => [`left${name}`, `right${name}`]);
  return needed.every((name) => boneOf(name) >= 0) ? ofHumanoid(figure, boneOf) : ofAnyRig(figure);
}

function ofHumanoid(figure: FigureData, boneOf: (name: string) => number): StickFigure {
  const { points, bones, axes } = figure;
  const placeOf = (bone: number): Vec3 => vec3At(bones.positions, bone);
  const chainsOf = (...names: string[]): { bones: number[]; joints: Vec3[]; reach: number }[] =>
    ["left", "right"].map((side) => {
      const chain = names.map((name) => boneOf(side + name));
      const [first, second] = chain.map(placeOf);
      const third = chain[2] >= 0 ? placeOf(chain[2]) : lerp(first, second, 2);
      return { bones: chain, joints: [first, second, third], reach: distance(first, second) + distance(second, third) };
    });
  const [arms, legs] = [chainsOf("UpperArm", "LowerArm", "Hand"), chainsOf("UpperLeg", "LowerLeg", "Foot")];
  const middle = (chains: typeof arms, joint: number): Vec3 =>
    lerp(chains[0].joints[joint], chains[1].joints[joint], 0.5);
  const [hips, shoulders] = [middle(legs, 0), middle(arms, 0)];
  const lean = normalized(subtract(shoulders, middle(legs, 2)));
  const axis = axes.find((candidate) => Math.abs(dot(candidate, lean)) > UPRIGHT);
  const up = axis ? scaled(axis, Math.sign(dot(axis, lean))) : lean;

  const zoneOfBone = zonesOfBones(bones, (place) => {
    const head = boneOf("head") >= 0 ? placeOf(boneOf("head")) : undefined;
    for (const side of [0, 1]) {
      const {
        joints: [shoulder, elbow, wrist],
        reach,
      } = arms[side];
      if (distanceToSegment(place, wrist, lerp(elbow, wrist, 1.7)) < ON_LIMB * reach) return HAND + side;
      const fromArm = Math.min(distanceToSegment(place, shoulder, elbow), distanceToSegment(place, elbow, wrist));
      if (fromArm < ON_LIMB * reach) return ARM + side;
    }
    return head && dot(subtract(place, head), up) > 0 ? HEAD : TRUNK;
  });
  const zones = heaviestOf(figure, zoneOfBone, ZONES);
  const centres = centresOf(points, zones, ZONES);

  const limbs: Limb[] = [];
  const addExtremity = (kind: Limb["kind"], zone: number, bone: number, reach: number): void => {
    if (bone < 0 || !centres[zone]) return;
    limbs.push({ kind, side: zone & 1, bone, a: placeOf(bone), b: lerp(placeOf(bone), centres[zone], 1.6), reach });
  };
  for (const [chains, kind, tip, zone] of [
    [legs, "leg", "foot", FOOT],
    [arms, "arm", "hand", HAND],
  ] as const) {
    chains.forEach(({ bones: chain, joints, reach }, side) => {
      addExtremity(tip, zone + side, chain[2], reach);
      for (const i of [1, 0]) limbs.push({ kind, side, bone: chain[i], a: joints[i], b: joints[i + 1], reach });
    });
  }
  // The spine's own joints may zigzag, or lie along the back. The line from the hips to the shoulders is always inside.
  const spine = ["hips", "spine", "chest", "upperChest"].map(boneOf).filter((bone) => bone >= 0);
  const trunkLength = distance(hips, shoulders);
  for (let third = 0; third < 3; third++) {
    const [a, b] = [third, third + 1].map((end) => lerp(hips, shoulders, end / 3));
    const below = spine.filter((bone) => dot(subtract(placeOf(bone), lerp(a, b, 0.5)), up) < 0);
    const bone = (third > 0 ? below.at(-1) : undefined) ?? spine[0] ?? legs[0].bones[0];
    limbs.push({ kind: "trunk", side: 0, bone, a, b, reach: trunkLength });
  }

  const depths = depthsBelow(points, up);
  arms.forEach(({ joints: [shoulder, , wrist] }, side) => {
    const along = normalized(subtract(wrist, shoulder));
    const start = -dot(shoulder, up) - dot(shoulder, along);
    for (let point = 0; point < zones.length; point++) {
      if (zones[point] === ARM + side || zones[point] === HAND + side)
        depths[point] = start + dotWith(points, point, along);
    }
  });
  const ankles = middle(legs, 2);
  const floor =
    lowestOf(points, up, (point) => zones[point] >= FOOT) ?? lowestOf(points, up, (point) => zones[point] === TRUNK);
  const sole = floor && dot(floor, up) < dot(ankles, up) ? floor : ankles;
  const [leftHip, rightHip] = legs.map(({ joints }) => joints[0]);
  return {
    limbs,
    up,
    zones,
    zoneOfBone,
    depths,
    floor: addScaled(ankles, up, dot(subtract(sole, ankles), up)),
    stature: STATURE_PER_SHOULDER_HEIGHT * dot(subtract(shoulders, sole), up),
    stance: {
      hips,
      left: normalized(subtract(leftHip, rightHip)),
      hipWidth: distance(leftHip, rightHip),
      legLength: legs[0].reach,
    },
  };
}

/** A bone is in the zone of the nearest humanoid bone above it. Rigs that hang everything from the trunk go by `placed`. */
function zonesOfBones({ parents, positions, names }: FigureBones, placed: (place: Vec3) => number): number[] {
  const zones: number[] = [];
  const zoneOf = (bone: number): number => {
    if (zones[bone] !== undefined) return zones[bone];
    const name = names[bone];
    if (name) return (zones[bone] = zoneOfName(name));
    const inherited = parents[bone] >= 0 ? zoneOf(parents[bone]) : TRUNK;
    return (zones[bone] = inherited === TRUNK ? placed(vec3At(positions, bone)) : inherited);
  };
  return names.map((_, bone) => zoneOf(bone));
}

function zoneOfName(name: HumanBoneName): number {
  const side = Number(name.startsWith("right"));
  if (/head|jaw|Eye/.test(name)) return HEAD;
  if (/Foot|Toes/.test(name)) return FOOT + side;
  if (/Arm/.test(name)) return ARM + side;
  return /Hand|Thumb|Index|Middle|Ring|Little/.test(name) ? HAND + side : TRUNK;
}

/** Each bone that moves much skin is a limb, from its joint through the middle of that skin. */
function ofAnyRig(figure: FigureData): StickFigure {
  const { points, triangles, bones, worldUp: up } = figure;
  const boneCount = bones.names.length;
  const mainBones = heaviestOf(figure, Array.from(bones.names.keys()), boneCount, Uint32Array);
  const counts = new Uint32Array(boneCount);
  for (const bone of mainBones) counts[bone]++;
  const least = LEAST_SKIN * counts.reduce((a, b) => Math.max(a, b), 0);
  const { min, max } = boundsOf(points, triangles);
  const stature = Math.max(...subtract(max, min));
  const centres = centresOf(points, mainBones, boneCount);
  const limbs = centres.flatMap((centre, bone): Limb[] => {
    if (!centre || counts[bone] < least) return [];
    const a = vec3At(bones.positions, bone);
    const children = Array.from(bones.names.keys()).filter((child) => bones.parents[child] === bone);
    const tip = lerp(a, centre, 2);
    const ends = children.map((child) => vec3At(bones.positions, child)).filter((end) => distance(end, a) > 0);
    const b = ends.sort((one, other) => distance(one, tip) - distance(other, tip))[0] ?? tip;
    return distance(a, b) > 0 ? [{ kind: "other", side: 0, bone, a, b, reach: distance(a, b) }] : [];
  });
  const zones = new Uint8Array(points.length / 3);
  return {
    limbs,
    stance: undefined,
    up,
    floor: lowestOf(points, up, () => true)!,
    stature,
    zones,
    zoneOfBone: bones.names.map(() => TRUNK),
    depths: depthsBelow(points, up),
  };
}

/** For each point, the group of bones that has most of its weight. */
function heaviestOf(figure: FigureData, groupOfBone: number[], count: number): Uint8Array;
function heaviestOf(figure: FigureData, groupOfBone: number[], count: number, list: typeof Uint32Array): Uint32Array;
function heaviestOf(
  { influences: { starts, joints, weights } }: FigureData,
  groupOfBone: number[],
  count: number,
  list: typeof Uint8Array | typeof Uint32Array = Uint8Array,
): Uint8Array | Uint32Array {
  const heaviest = new list(starts.length - 1);
  const sums = new Float32Array(count);
  for (let point = 0; point < heaviest.length; point++) {
    let best = groupOfBone[joints[starts[point]]] ?? 0;
    for (let i = starts[point]; i < starts[point + 1]; i++) {
      const group = groupOfBone[joints[i]] ?? 0;
      if ((sums[group] += weights[i]) > sums[best]) best = group;
    }
    heaviest[point] = best;
    for (let i = starts[point]; i < starts[point + 1]; i++) sums[groupOfBone[joints[i]] ?? 0] = 0;
  }
  return heaviest;
}

function centresOf(points: Float32Array, groups: ArrayLike<number>, count: number): (Vec3 | undefined)[] {
  const [sums, sizes] = [new Float64Array(3 * count), new Uint32Array(count)];
  for (let point = 0; point < groups.length; point++) {
    sizes[groups[point]]++;
    for (let k = 0; k < 3; k++) sums[3 * groups[point] + k] += points[3 * point + k];
  }
  return Array.from(sizes, (size, group) => (size > 0 ? scaled(vec3At(sums, group), 1 / size) : undefined));
}

function depthsBelow(points: Float32Array, up: Vec3): Float32Array {
  const depths = new Float32Array(points.length / 3);
  for (let point = 0; point < depths.length; point++) depths[point] = -dotWith(points, point, up);
  return depths;
}

function lowestOf(points: Float32Array, up: Vec3, counts: (point: number) => boolean): Vec3 | undefined {
  let [lowest, height] = [-1, Infinity];
  for (let point = 0; 3 * point < points.length; point++) {
    if (dotWith(points, point, up) < height && counts(point)) [lowest, height] = [point, dotWith(points, point, up)];
  }
  return lowest < 0 ? undefined : vec3At(points, lowest);
}
