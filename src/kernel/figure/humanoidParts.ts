// What follows once the limbs are known: the trunk, the fingers, and which way the figure faces.
import type { Vec3 } from "../mesh/meshData.js";
import { addScaled, distance, dot, subtract } from "../mesh/vec3.js";
import { best, type Limb, type Limbs, type Rig, towards } from "./humanoidRig.js";

export interface Trunk {
  hips: number;
  spine: number[];
  neck: number;
  head: number;
}

/** The bones up the midline from the arms' fork. */
function crownOf(rig: Rig, { arms }: Limbs, up: Vec3): number[] {
  const { at } = rig,
    [a, b] = arms.map(({ upper }) => upper);
  const shoulders = rig.between(arms),
    across = towards(at[a], at[b]);
  const tops = at.map((point) => dot(point, up));
  for (const bone of [...rig.order].reverse())
    for (const child of rig.children[bone]) tops[bone] = Math.max(tops[bone], tops[child]);
  const rising = (bone: number): number =>
    best(rig.children[bone] ?? rig.roots, (child) => {
      const isCentral = Math.abs(dot(subtract(at[child], shoulders), across)) < rig.apart(a, b) / 4;
      const isArm = rig.fork(child, a) === child || rig.fork(child, b) === child;
      return isCentral && !isArm && (bone < 0 || tops[child] > dot(at[bone], up)) ? tops[child] : NaN;
    }) ?? -1;
  const crown = [];
  for (let bone = rising(rig.fork(a, b)); bone >= 0; bone = rising(bone)) crown.push(bone);
  return crown;
}

/** Fills in whichever of the hips, the neck and the head were not named. */
export function trunkOf(rig: Rig, limbs: Limbs, { hips, neck, head }: Omit<Trunk, "spine">): Trunk | undefined {
  const { at } = rig,
    seat = rig.between(limbs.legs),
    shoulders = rig.between(limbs.arms);
  const up = towards(seat, shoulders),
    length = distance(seat, shoulders);
  /** 0 at the hip joints and 1 at the shoulder joints. */
  const level = (bone: number): number => dot(subtract(at[bone], seat), up) / length;
  const [pelvis, chest] = [limbs.legs, limbs.arms].map(([one, other]) => rig.fork(one.upper, other.upper));

  if (head < 0 || level(head) < 0.5) {
    const crown = crownOf(rig, limbs, up).filter((bone) => level(bone) > 0.75);
    // 3ds Max's Biped hangs the arms from the neck.
    if (crown.length > 0 && chest >= 0 && level(chest) > 1.05) crown.unshift(chest);
    // The bones of a neck are short, alike in length, and lead straight on. The first may be the whole neck.
    const place = crown.findIndex((bone, i) => {
      const next = crown[i + 1],
        step = rig.step[next];
      if (next === undefined || step > (i > 0 ? 0.25 : 0.75) * length) return true;
      const isStraight = dot(towards(at[bone], at[next]), up) > Math.SQRT1_2;
      return i > 0 && (!isStraight || rig.children[bone].length > 1 || step < rig.step[bone] / 2);
    });
    if (place < 0) return undefined;
    head = crown[place];
    neck = place > 0 ? crown[0] : -1;
    if (rig.fork(crown[0], pelvis) === crown[0]) return undefined;
  }
  const path = rig.path(head).slice(0, -1);
  if (hips < 0 || Math.abs(level(hips)) > 0.75) {
    const off = (bone: number): number => (bone < 0 ? Infinity : distance(at[bone], seat));
    let i = path.indexOf(rig.fork(pelvis, head));
    // The spine starts above the hip joints. Biped hangs the legs from it, and has its pelvis exactly between them.
    while (i + 1 < path.length && level(path[i + 1]) <= 0) i++;
    if (i > 0 && off(path[i - 1]) < off(path[i]) / 4) i--;
    // The legs may have a bone to themselves, as MMD's lower body is.
    hips = path[i] ?? pelvis;
    const isCloser = off(pelvis) < off(hips) - length / 20 || (pelvis >= 0 && level(pelvis) > 0 && level(hips) < 0);
    if (pelvis >= 0 && !path.includes(pelvis) && (hips === chest || isCloser)) hips = pelvis;
    if (hips < 0) return undefined;
  }
  const back = path.includes(neck) ? path.slice(0, path.indexOf(neck)) : path;
  const spine = back.slice(back.indexOf(rig.fork(hips, head)) + 1).filter((bone) => level(bone) > 0);
  return { hips, spine: spine.length > 0 || chest === neck ? spine : [chest], neck, head };
}

/** A finger's three bones, from a chain that may start in the palm and end in a marker for the tip. */
export function phalangesOf(rig: Rig, hand: number, chain: number[]): number[] {
  const startsInPalm = chain.length > 4 || (chain.length > 3 && rig.apart(hand, chain[0]) < 0.75 * rig.step[chain[1]]);
  return startsInPalm ? chain.slice(1, 4) : chain.slice(0, 3);
}

/** The thumb, then the fingers in order from it; none if the hand does not branch like one. */
export function fingersOf(rig: Rig, hand: number): number[][] {
  const chainsFrom = (bone: number, chain: number[]): number[][] => {
    const children = rig.children[bone];
    if (children.length === 0) return chain.length > 1 ? [chain] : [];
    return children.flatMap((child) => chainsFrom(child, children.length > 1 ? [child] : [...chain, child]));
  };
  const chains = hand < 0 ? [] : chainsFrom(hand, []);
  if (chains.length < 2 || chains.length > 5) return [];
  const thumb = best(chains, (chain) => -rig.apart(hand, phalangesOf(rig, hand, chain)[1]))!;
  const fingers = chains.filter((chain) => chain !== thumb).map((chain) => phalangesOf(rig, hand, chain));
  const [little] = best(fingers, ([knuckle]) => rig.apart(knuckle, thumb[1]))!;
  return [thumb.slice(0, 3), ...fingers.sort(([a], [b]) => rig.apart(b, little) - rig.apart(a, little))];
}

/** Whether the first of each pair is the left. Toes, knees and thumbs point forwards; elbows, less surely, back. */
export function isLeftFirst(rig: Rig, { legs, arms }: Limbs): boolean {
  const { at } = rig;
  const [x, y, z] = towards(at[arms[1].upper], at[arms[0].upper]);
  const [u, v, w] = towards(rig.between(legs), rig.between(arms));
  const forward: Vec3 = [y * w - z * v, z * u - x * w, x * v - y * u]; // left × up
  const ahead = (bone: number, of: Vec3): number => dot(subtract(at[bone], of), forward);
  const bend = (limb: Limb): number => {
    const start = at[limb.upper],
      share = rig.apart(limb.upper, limb.lower) / rig.lengthOf(limb);
    return ahead(limb.lower, addScaled(start, subtract(rig.endOf(limb), start), share));
  };
  // A rig that is flat is taken to face +Z, as glTF asks.
  let evidence = 1e-4 * forward[2] * rig.lengthOf(legs[0]);
  for (const leg of legs) {
    let toe = leg.end;
    while (rig.next(toe) >= 0) toe = rig.next(toe);
    evidence += bend(leg) + (toe < 0 ? 0 : 2 * ahead(toe, at[leg.end]));
  }
  for (const arm of arms) {
    const fingers = fingersOf(rig, arm.end);
    evidence += (fingers.length > 0 ? ahead(fingers[0][1], at[fingers.at(-1)![0]]) : 0) - bend(arm) / 4;
  }
  return evidence >= 0;
}
