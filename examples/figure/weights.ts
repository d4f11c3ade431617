import { arms, onLimb, torso } from "./anatomy.js";
import { ease } from "./curves.js";
import { ARM, BALL_Z, CHEST_Y, LEG, NECK_Y, SPINE_Y } from "./proportions.js";
import { BONE_NAMES, sided } from "./rig.js";

const { abs, max } = Math;

type Weights = [bone: string, weight: number][];
/** Skin weights as a smooth function of the rest position, so that whatever lies on the skin moves with it. */
export type Weighting = (x: number, y: number, z: number) => Weights;

const downArm = onLimb(ARM, (_, y) => -y);
const downLeg = onLimb(LEG, (_, y) => -y);

/** Shares `total` along a chain of bones. `passed[i]` tells how far the point is past the joint after bone i. */
function chain(total: number, bones: string[], passed: number[]): Weights {
  return bones.map((bone, i) => {
    const share = total * (1 - (passed[i] ?? 0));
    total -= share;
    return [bone, share];
  });
}

const past = (joint: number, width: number, at: number): number => ease(joint - width, joint + width, at);

export const bodyWeights: Weighting = (x, y, z) => {
  const limb = (...names: string[]): string[] => names.map((name) => sided(name, x < 0 ? -1 : 1));
  const alongArm = downArm(x, y, z),
    alongLeg = downLeg(x, y, z);
  // Wide over the shoulder, and tight in the armpit, where the ribs must not follow the arm.
  const armBlend = 0.022 + 0.04 * ease(1.27, 1.36, y);
  const arm = y < 0.7 ? 0 : past(0, armBlend, torso(x, y, z) - arms(x, y, z)) * past(-0.01, 0.05, alongArm);
  // The hip's crease runs from the crotch up and outwards.
  const leg =
    (1 - arm) * past(0.085 - 0.65 * abs(x), 0.075, alongLeg) * max(ease(0, 0.05, abs(x)), ease(0.82, 0.76, y));
  const clavicle = (1 - arm - leg) * ease(0.03, 0.15, abs(x)) * ease(1.27, 1.37, y) * ease(1.49, 1.45, y);
  return [
    [limb("clavicle")[0], clavicle],
    ...chain(arm, limb("upperArm", "forearm", "hand"), [
      past(ARM.upper, 0.04, alongArm),
      past(ARM.upper + ARM.lower, 0.025, alongArm),
    ]),
    ...chain(leg, limb("thigh", "calf", "foot", "toes"), [
      past(LEG.upper, 0.055, alongLeg),
      past(LEG.upper + LEG.lower - 0.005, 0.03, alongLeg + 0.4 * max(z, 0)),
      past(BALL_Z, 0.02, z),
    ]),
    ...chain(
      1 - arm - leg - clavicle,
      ["pelvis", "spine", "chest", "neck", "head"],
      [
        past(SPINE_Y - 0.01, 0.07, y),
        past(CHEST_Y - 0.02, 0.07, y),
        past(NECK_Y + 0.005, 0.035, y),
        past(1.51, 0.022, y + 0.55 * z),
      ],
    ),
  ];
};

export const hairWeights: Weighting = () => [["head", 1]];

/** The bodice follows the skin. The skirt is weighted as one is for a game without cloth: shared between the thighs. */
export const dressWeights: Weighting = (x, y, z) => {
  if (y > 1) return bodyWeights(x, y, z);
  const thighs = 0.85 * ease(0.99, 0.68, y),
    right = past(0, 0.16, x);
  return [
    ["pelvis", 1 - thighs],
    [sided("thigh", 1), thighs * right],
    [sided("thigh", -1), thighs * (1 - right)],
  ];
};

/** The four strongest bones of each vertex, as Babylon's vertex buffers want them. */
export function skin(
  positions: number[],
  weighting: Weighting,
): { matricesIndices: number[]; matricesWeights: number[] } {
  const matricesIndices: number[] = [],
    matricesWeights: number[] = [];
  for (let i = 0; i < positions.length; i += 3) {
    const all = weighting(positions[i], positions[i + 1], positions[i + 2]);
    const strongest = all
      .filter((entry) => entry[1] > 1e-4)
      .sort((a, b) => b[1] - a[1])
      .slice(0, 4);
    const total = strongest.reduce((sum, entry) => sum + entry[1], 0);
    for (let slot = 0; slot < 4; slot++) {
      matricesIndices.push(slot < strongest.length ? BONE_NAMES.indexOf(strongest[slot][0]) : 0);
      matricesWeights.push(slot < strongest.length ? strongest[slot][1] / total : 0);
    }
  }
  return { matricesIndices, matricesWeights };
}
