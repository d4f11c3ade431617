// Arms and legs from a rig's shape alone. Hair, skirts and wings are mirrored chains too, so every chain is scored.
// A score is the logarithm of a limb's length, less a cost for each way in which it is unlike a limb: a cost of 0.7
// counts the same as being half as long. The weights of the costs are empirical: they were chosen together on about 70
// published rigs, from toys to adults to animals, and on the generated rigs of the tests.
import type { Vec3 } from "../mesh/meshData.js";
import { addScaled, distance, dot, subtract } from "../mesh/vec3.js";
import { type Limb, type Limbs, middle, type Rig, towards, UPRIGHT } from "./humanoidRig.js";
import { symmetryOf, type Symmetry } from "./humanoidSymmetry.js";

/** `base` is the bone of the trunk that carries the pair. */
interface Candidate {
  pair: Limb[];
  score: number;
  length: number;
  base: number;
}

/** A shoulder's and a hip's distance from the midline, over the limb's length, and an adult's arm over their leg. */
const SHOULDER_OFFSET = 0.25,
  HIP_OFFSET = 0.15,
  ARM_OVER_LEG = 0.7;
/** An adult's upper arm over their forearm, and roughly their thigh over their shin. */
const UPPER_OVER_LOWER = 1.15;
/** Up to this many bones make up an upper arm or a thigh, its twist bones included. */
const MAX_SEGMENTS = 3;

const mismatch = (a: number, b: number): number => Math.abs(Math.log(a / b));
const offLine = (point: Vec3, origin: Vec3, direction: Vec3): number =>
  distance(point, addScaled(origin, direction, dot(subtract(point, origin), direction)));

/** Twist bones lie on the line between two joints, and are cheap to pass over. A bend is a joint, and is not. */
function costOfSkipping(rig: Rig, from: number, to: number): number {
  const length = rig.apart(from, to);
  let cost = 0;
  for (let bone = rig.parent(to); bone !== from; bone = rig.parent(bone)) {
    const detour = (rig.apart(from, bone) + rig.apart(bone, to)) / length;
    cost += 0.15 + 2 * Math.sqrt(Math.max(detour * detour - 1, 0));
  }
  return cost;
}

/** As an arm, then as a leg. `first` is the bone by which its chain leaves the trunk. */
function scoresOf(rig: Rig, { offsets, twins }: Symmetry, limb: Limb, first: number, isLoose: boolean): number[] {
  const { upper, lower, end } = limb,
    { at } = rig;
  const length = rig.lengthOf(limb),
    upperLength = rig.apart(upper, lower),
    shin = towards(at[lower], rig.endOf(limb));
  const tips = (rig.children[end] ?? []).filter((tip) => rig.step[tip] > 0);
  const bend = 1 - dot(towards(at[upper], at[lower]), shin);
  const shared =
    Math.log(length) -
    1.25 * mismatch(upperLength / (length - upperLength), UPPER_OVER_LOWER) ** 2 -
    costOfSkipping(rig, upper, lower) -
    (end < 0 ? 1 : isLoose ? 0.1 : costOfSkipping(rig, lower, end)) -
    (rig.tree.skinned?.[lower] === 0 ? 0.05 : 0);
  // The lesser side, since one hand may hold a prop.
  const beyond = end < 0 ? 0 : Math.min(rig.reach[end], rig.reach[twins[end]]) / length;
  const offset = Math.abs(offsets[upper]) / length;
  const spread = Math.abs(offsets[lower] - offsets[upper]) / upperLength;
  let pastCollar = 0;
  for (let bone = upper; rig.depth[bone] > rig.depth[first] + 1; bone = rig.parent(bone)) pastCollar += rig.step[bone];
  // An arm starts one bone from the trunk at most, well off the midline. It points outwards, and ends in fingers.
  const asArm =
    (-3 * pastCollar) / length -
    Math.max(Math.log(SHOULDER_OFFSET / offset), 0) / 2 +
    spread / 2 -
    bend +
    (tips.length > 2 ? 1 : -Math.max(beyond - 0.75, 0));
  // A leg starts at the trunk. It is straight and plumb, and its toes turn away from it by 30° or more.
  const hasToes = tips.some((tip) => dot(towards(at[end], at[tip]), shin) < Math.cos(Math.PI / 6));
  const asLeg =
    (-2 * rig.apart(first, upper)) / length -
    0.3 * mismatch(offset, HIP_OFFSET) -
    spread -
    4 * bend -
    Math.max(beyond - 1, 0) +
    (hasToes ? 0.6 : 0);
  return [shared + asArm, shared + asLeg];
}

/** The best arm and the best leg in each mirrored branch of the trunk. */
function candidatesOf(rig: Rig, symmetry: Symmetry): Candidate[][] {
  const { twins } = symmetry;
  const sided = rig.order.filter((bone) => twins[bone] >= 0);
  const firsts = sided.filter((bone) => !(twins[rig.parent(bone)] >= 0));
  const below = (bone: number, levels: number): number[] =>
    levels === 0
      ? []
      : rig.children[bone].flatMap((child) => (twins[child] < 0 ? [] : [child, ...below(child, levels - 1)]));
  const lists: Candidate[][] = [[], []];
  for (const first of firsts) {
    const tops: (Candidate | undefined)[] = [];
    const roots = firsts.filter((bone) => rig.depth[bone] < rig.depth[first]);
    const consider = (limb: Limb, isLoose: boolean): void => {
      scoresOf(rig, symmetry, limb, first, isLoose).forEach((score, kind) => {
        if (!(score > (tops[kind]?.score ?? -Infinity))) return;
        const twin = { upper: twins[limb.upper], lower: twins[limb.lower], end: twins[limb.end] ?? -1 };
        tops[kind] = { pair: [limb, twin], score, length: rig.lengthOf(limb), base: rig.parent(first) };
      });
    };
    for (const upper of [first, ...below(first, MAX_SEGMENTS)]) {
      for (const lower of below(upper, MAX_SEGMENTS)) {
        const ends = below(lower, MAX_SEGMENTS);
        for (const end of ends) consider({ upper, lower, end }, false);
        if (ends.length > 1 || rig.depth[lower] > rig.depth[first] + 2) continue;
        // A rig made for IK parents its feet to the root: look for one where the shin would end.
        const stump = { upper, lower, end: -1 },
          ankle = rig.endOf(stump),
          slack = 0.75 * rig.apart(upper, lower);
        const loose = roots.filter((bone) => distance(rig.at[bone], ankle) < slack);
        for (const end of loose) consider({ upper, lower, end }, true);
        if (ends.length === 0) consider(stump, false);
      }
    }
    tops.forEach((top, kind) => lists[kind].push(top!));
  }
  return lists;
}

/** How unlike one figure's arms and legs these are. It is never negative. */
function costOfFigure(rig: Rig, leg: Candidate, arm: Candidate): number {
  const uprightness = rig.uprightness({ legs: leg.pair, arms: arm.pair });
  if (!(uprightness > UPRIGHT)) return Infinity;
  const seat = rig.between(leg.pair),
    shoulders = rig.between(arm.pair),
    up = towards(seat, shoulders);
  const trunk = distance(seat, shoulders),
    ratio = arm.length / Math.sqrt(ARM_OVER_LEG * leg.length * trunk);
  const depthOf = (bone: number): number => rig.depth[bone] ?? -1;
  const [spine, pelvis] = [arm, leg].map(({ base }) => depthOf(base) - depthOf(rig.fork(arm.base, leg.base)));
  // A rig is rooted near its hips. Otherwise an animal's ears would pass for the legs of a figure on its head.
  if (pelvis > spine + 1) return Infinity;
  // The spine must stand too: tall ears or antlers can be well above an animal's hips.
  const chest = rig.at[arm.base] ?? seat,
    feet = middle(rig.endOf(leg.pair[0]), rig.endOf(leg.pair[1]));
  if (distance(seat, chest) > trunk / 2 && dot(towards(feet, seat), towards(seat, chest)) < UPRIGHT) return Infinity;
  // An insect's legs sprawl sideways.
  if (distance(seat, feet) < leg.length / 2) return Infinity;
  // A skirt starts at the waist, too near the hips to be the arms.
  if ((spine < 2 && trunk < leg.length / 3) || mismatch(ratio, 1) > Math.log(4)) return Infinity;
  // Hair leaves the trunk further up than the arms do. Wings are longer, and reach up or behind it.
  const hands = middle(rig.endOf(arm.pair[0]), rig.endOf(arm.pair[1]));
  const sweep = (offLine(hands, shoulders, up) + Math.max(dot(subtract(hands, shoulders), up), 0)) / arm.length;
  return 3 * (1 - uprightness) + 0.4 * spine + 2 * Math.max(Math.log(ratio), 0) + sweep;
}

/** Which of each pair is on the left is still to be found. */
export function limbsByShape(rig: Rig): Limbs | undefined {
  const symmetry = symmetryOf(rig);
  if (!symmetry) return undefined;
  const [arms, legs] = candidatesOf(rig, symmetry).map((list) => list.sort((a, b) => b.score - a.score));
  let figure: Candidate[] | undefined,
    top = -Infinity;
  for (const leg of legs)
    for (const arm of arms) {
      if (leg.score + arm.score <= top) break;
      const score = leg.score + arm.score - costOfFigure(rig, leg, arm);
      if (score > top) [figure, top] = [[leg, arm], score];
    }
  if (!figure) return undefined;
  // An animal's forelegs and its ears or antlers stand upright too, but it has hind legs nearer the root.
  const [leg, arm] = figure,
    down = ([limb]: Limb[]): Vec3 => towards(rig.at[limb.upper], rig.endOf(limb));
  const hasHindLegs = legs.some(
    ({ pair, base, length }) =>
      base !== leg.base &&
      rig.fork(base, leg.base) === base &&
      mismatch(length, leg.length) < Math.LN2 &&
      dot(down(pair), down(leg.pair)) > UPRIGHT &&
      offLine(rig.between(pair), rig.between(leg.pair), down(leg.pair)) > leg.length / 2,
  );
  return hasHindLegs ? undefined : { legs: leg.pair, arms: arm.pair };
}
