// Which bone is which in a stranger's rig: by names where they agree with its shape, and otherwise by shape alone.
import { CENTRE, LEFT, Names, RIGHT } from "./humanoidNames.js";
import { fingersOf, isLeftFirst, phalangesOf, trunkOf } from "./humanoidParts.js";
import { type BoneTree, type Limb, type Limbs, Rig, UPRIGHT } from "./humanoidRig.js";
import { limbsByShape } from "./humanoidShape.js";

export type { BoneTree };

type SidedName =
  | "Eye"
  | "UpperLeg"
  | "LowerLeg"
  | "Foot"
  | "Toes"
  | "Shoulder"
  | "UpperArm"
  | "LowerArm"
  | "Hand"
  | `Thumb${"Metacarpal" | "Proximal" | "Distal"}`
  | `${"Index" | "Middle" | "Ring" | "Little"}${"Proximal" | "Intermediate" | "Distal"}`;

/** The bones of VRM 1.0's humanoid. Left and right are the figure's own. */
export type HumanBoneName =
  "hips" | "spine" | "chest" | "upperChest" | "neck" | "head" | "jaw" | `${"left" | "right"}${SidedName}`;

type Humanoid = Partial<Record<HumanBoneName, number>>;

const FINGERS = ["Thumb", "Index", "Middle", "Ring", "Little"] as const;

/**
 * The index of each humanoid bone, or null for a rig that does not stand on two legs with two arms and a head.
 * The hips, the head and the upper and lower bone of each limb are always there; any other may be missing.
 * A bone need not descend from the one before it: some rigs parent their feet to the root.
 */
export function findHumanoid(tree: BoneTree): Partial<Record<HumanBoneName, number>> | null {
  const rig = new Rig(tree);
  if (rig.order.length < rig.at.length) return null;
  const names = new Names(rig),
    named = names.limbs();
  if (named && rig.uprightness(named) > UPRIGHT) return humanoidFrom(rig, named, names);
  const limbs = limbsByShape(rig);
  if (!limbs) return null;
  // Names that say nothing else may still give the side.
  const side = names.sides[limbs.arms[0].upper],
    other = names.sides[limbs.arms[1].upper];
  const keepsOrder = side + other === LEFT + RIGHT ? side === LEFT : isLeftFirst(rig, limbs);
  if (!keepsOrder) for (const pair of [limbs.legs, limbs.arms]) pair.reverse();
  return humanoidFrom(rig, limbs);
}

/** Of the bones that every humanoid has, those that no bone is named as. */
export function unnamedBonesOf(names: string[]): string[] {
  const found = new Names(
    new Rig({ names, parents: names.map(() => -1), positions: new Float64Array(3 * names.length) }),
  );
  const limbs = (["upperLeg", "lowerLeg", "upperArm", "lowerArm"] as const).flatMap((part) =>
    ["left", "right"].flatMap((prefix, side) =>
      found.find(part, side) < 0 ? prefix + part[0].toUpperCase() + part.slice(1) : [],
    ),
  );
  return [...(["hips", "head"] as const).filter((part) => found.find(part, CENTRE) < 0), ...limbs];
}

function humanoidFrom(rig: Rig, limbs: Limbs, names?: Names): Humanoid | null {
  const [hips, neck, head] = (["hips", "neck", "head"] as const).map((part) => names?.find(part, CENTRE) ?? -1);
  const trunk = trunkOf(rig, limbs, { hips, neck, head });
  if (!trunk) return null;
  const humanoid: Humanoid = {},
    taken = new Set([-1]);
  const put = (name: string, bone = -1): void => {
    if (!taken.has(bone)) humanoid[name as HumanBoneName] = bone;
    taken.add(bone);
  };
  const { spine } = trunk;
  put("hips", trunk.hips);
  put("spine", spine[0]);
  put("chest", spine[spine.length >> 1]);
  put("upperChest", spine.at(-1));
  put("neck", trunk.neck);
  put("head", trunk.head);
  put("jaw", names?.find("jaw", CENTRE, trunk.head));
  ["left", "right"].forEach((prefix, side) => {
    const leg = limbs.legs[side],
      arm = limbs.arms[side];
    const collar = rig.path(arm.upper).find((bone) => rig.fork(bone, limbs.arms[1 - side].upper) !== bone);
    const bones = {
      UpperLeg: leg.upper,
      LowerLeg: leg.lower,
      Foot: leg.end,
      UpperArm: arm.upper,
      LowerArm: arm.lower,
      Hand: arm.end,
      Toes: names ? names.find("toes", side, leg.end) : rig.next(leg.end),
      Shoulder: names ? names.find("shoulder", side) : collar,
      Eye: names?.find("eye", side, trunk.head),
    };
    for (const [name, bone] of Object.entries(bones)) put(prefix + name, bone);
    ((names && namedFingers(rig, names, arm, side)) ?? fingersOf(rig, arm.end)).forEach((chain, finger) => {
      const joints =
        finger > 0
          ? ["Proximal", "Intermediate", "Distal"]
          : ["Metacarpal", "Proximal", "Distal"].slice(chain.length < 3 ? 1 : 0);
      chain.forEach((bone, i) => put(prefix + FINGERS[finger] + joints[i], bone));
    });
  });
  return humanoid;
}

/** Nothing if the rig only numbers its fingers. */
function namedFingers(rig: Rig, names: Names, { end: hand }: Limb, side: number): number[][] | undefined {
  const chains = FINGERS.map((finger) => {
    const chain = [],
      first = hand < 0 ? -1 : names.find(finger, side, hand);
    for (let bone = first; bone >= 0 && !names.isHelper(bone); bone = rig.next(bone)) chain.push(bone);
    return finger === "Thumb" ? chain.slice(0, 3) : phalangesOf(rig, hand, chain);
  });
  return chains.slice(1).some((chain) => chain.length > 0) ? chains : undefined;
}
