// A rig's plane of symmetry, and which bone mirrors which.
import type { Vec3 } from "../mesh/meshData.js";
import { addScaled, distance, dot, subtract } from "../mesh/vec3.js";
import { best, middle, type Rig, towards } from "./humanoidRig.js";

export interface Symmetry {
  /** Each joint's signed distance from the plane. */
  offsets: number[];
  /** For a bone on the positive side, its mirror image; otherwise -1. */
  twins: number[];
}

/** Rigs that were placed by hand or by an auto-rigger differ between their sides by up to about this share. */
const UNEVEN = 0.2;
/** A chain is on the midline if it is within this share of its length of it. */
const CENTRAL = 0.01;
/** Votes this near in angle (10°) are for one plane. */
const SAME_PLANE = 0.985;
/** Only the strongest votes are counted, since hair can cast thousands. */
const MAX_VOTES = 64;

/** Sibling chains with the same bone lengths vote for the plane between them. Lengths do not depend on the pose. */
function planeOf(rig: Rig): { normal: Vec3; point: Vec3 } | undefined {
  const { at, children, step } = rig;
  const isAlike = (a: number, b: number): boolean => Math.abs(step[a] - step[b]) <= (UNEVEN * (step[a] + step[b])) / 2;
  const lengthInCommon = (a: number, b: number): number => {
    let longest = 0;
    for (const c of children[a])
      for (const d of children[b]) if (isAlike(c, d)) longest = Math.max(longest, step[c] + lengthInCommon(c, d));
    return longest;
  };
  const pairs: { a: number; b: number; weight: number }[] = [];
  const partners = at.map(() => 0);
  for (const siblings of [rig.roots, ...children]) {
    const chains = siblings.filter((bone) => children[bone].length > 0);
    for (const a of chains)
      for (const b of chains) {
        const weight = a < b && isAlike(a, b) ? lengthInCommon(a, b) : 0;
        if (weight === 0) continue;
        pairs.push({ a, b, weight });
        partners[a]++;
        partners[b]++;
      }
  }
  // A limb has one partner. The chains of a skirt all match each other, and say little.
  for (const pair of pairs) pair.weight /= partners[pair.a] * partners[pair.b];
  const floor =
    Float64Array.from(pairs, ({ weight }) => weight)
      .sort()
      .at(-MAX_VOTES) ?? 0;
  const strongest = pairs.filter(({ weight }) => weight >= floor).sort((a, b) => b.weight - a.weight);
  const votes = strongest.slice(0, MAX_VOTES).map(({ a, b, weight }) => {
    // Collar bones start close together or at one point, so the next joint gives the truer direction.
    const [c, d] = [a, b].map(rig.next),
      [p, q] = isAlike(c, d) ? [at[c], at[d]] : [at[a], at[b]];
    return { normal: towards(p, q), point: middle(p, q), width: distance(p, q), weight };
  });
  const agreeing = (normal: Vec3): typeof votes =>
    votes.filter((one) => Math.abs(dot(one.normal, normal)) > SAME_PLANE);
  const winner = best(votes, ({ normal }) => agreeing(normal).reduce((sum, { weight }) => sum + weight, 0));
  // Of those that agree, the pair that is furthest apart is tilted least by any unevenness.
  return winner && best(agreeing(winner.normal), ({ weight, width }) => weight * width);
}

export function symmetryOf(rig: Rig): Symmetry | undefined {
  const plane = planeOf(rig);
  if (!plane) return undefined;
  const { at, children, reach, step } = rig;
  const offsets = at.map((point) => dot(subtract(point, plane.point), plane.normal));
  // A bone on the plane, such as a collar bone, is on the side that it leads to.
  const leans = offsets.map(
    (offset, bone) => children[bone].reduce((sum, child) => sum + offsets[child], offset) / (1 + children[bone].length),
  );
  // A bone of the trunk may lean too, under a side ponytail, but what it carries reaches far out on both sides.
  const [lows, highs] = [[...offsets], [...offsets]];
  for (const bone of [...rig.order].reverse())
    for (const child of children[bone]) {
      lows[bone] = Math.min(lows[bone], lows[child]);
      highs[bone] = Math.max(highs[bone], highs[child]);
    }
  const twins = at.map(() => -1);
  for (const bone of rig.order) {
    const parent = rig.parent(bone),
      isInLimb = twins[parent] >= 0;
    const size = step[bone] + reach[bone];
    if (!isInLimb && !(leans[bone] > CENTRAL * size && lows[bone] > -highs[bone] / 2)) continue;
    // Within a limb the bone is compared from its parent, so that a difference in pose does not add up along it.
    const from = isInLimb ? subtract(at[bone], at[parent]) : subtract(at[bone], plane.point);
    const origin = isInLimb ? at[twins[parent]] : plane.point;
    const image = addScaled(addScaled(origin, from, 1), plane.normal, -2 * dot(from, plane.normal));
    const slack = UNEVEN * Math.max(size, distance(at[bone], plane.point) / 2);
    twins[bone] =
      best(children[isInLimb ? twins[parent] : parent] ?? rig.roots, (other) => {
        const gap = distance(image, at[other]);
        const isOpposite = -leans[other] > leans[bone] / 2 && -leans[other] < 2 * leans[bone];
        if (isInLimb ? gap > size : gap > slack || !isOpposite) return -Infinity;
        // Twist bones and IK copies share a joint with the limb, and differ in what they carry.
        const branchesAlike = children[bone].length === children[other].length;
        return -gap - (Math.abs(reach[bone] - reach[other]) + (branchesAlike ? 0 : UNEVEN * size)) / 20;
      }) ?? -1;
  }
  return { offsets, twins };
}
