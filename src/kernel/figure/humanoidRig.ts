// A tree of joints in the bind pose, and the limbs that are looked for in it. A bone is an index; -1 is none.
import type { Vec3 } from "../mesh/meshData.js";
import { addScaled, distance, dot, lerp, normalized, subtract } from "../mesh/vec3.js";

export interface BoneTree {
  names: string[];
  /** -1 for a root. */
  parents: ArrayLike<number>;
  /** x, y and z of each joint in the bind pose: right-handed, in any orientation and any units. */
  positions: ArrayLike<number>;
  /** Above 0 if the bone moves skin. It only decides between bones that are otherwise alike. */
  skinned?: ArrayLike<number>;
}

/** Thigh, shin and foot, or upper arm, forearm and hand. A rig may have no `end`. */
export interface Limb {
  upper: number;
  lower: number;
  end: number;
}
/** Each pair has one side first, the same for both. */
export interface Limbs {
  legs: Limb[];
  arms: Limb[];
}

export const middle = (a: Vec3, b: Vec3): Vec3 => lerp(a, b, 0.5);
export const towards = (from: Vec3, to: Vec3): Vec3 => normalized(subtract(to, from));

/** The first of the items that score highest. One that scores -Infinity or NaN is never chosen. */
export function best<T>(items: readonly T[], scoreOf: (item: T) => number): T | undefined {
  let chosen: T | undefined,
    top = -Infinity;
  for (const item of items) {
    const score = scoreOf(item);
    if (score > top) [chosen, top] = [item, score];
  }
  return chosen;
}

export class Rig {
  readonly at: Vec3[];
  readonly children: number[][];
  readonly roots: number[] = [];
  /** Parents come before their children. Bones in a cycle are left out. */
  readonly order: number[];
  readonly depth: number[];
  /** How far each joint is from its parent. */
  readonly step: number[];
  /** The length of the longest chain that starts at each joint. */
  readonly reach: number[];

  constructor(readonly tree: BoneTree) {
    const { names, parents, positions } = tree;
    const at = (this.at = names.map((_, i) => [positions[3 * i], positions[3 * i + 1], positions[3 * i + 2]]));
    this.children = at.map(() => []);
    at.forEach((_, bone) => (this.children[parents[bone]] ?? this.roots).push(bone));
    const [depth, step, reach] = ([this.depth, this.step, this.reach] = [0, 1, 2].map(() => at.map(() => 0)));
    this.order = [...this.roots];
    for (const bone of this.order) {
      for (const child of this.children[bone]) {
        depth[child] = depth[bone] + 1;
        step[child] = this.apart(bone, child);
        this.order.push(child);
      }
    }
    for (const bone of [...this.order].reverse())
      for (const child of this.children[bone]) reach[bone] = Math.max(reach[bone], step[child] + reach[child]);
  }

  apart = (one: number, other: number): number => distance(this.at[one], this.at[other]);
  parent = (bone: number): number => (this.depth[bone] > 0 ? this.tree.parents[bone] : -1);
  /** The child that starts the longest chain. */
  next = (bone: number): number => best(this.children[bone] ?? [], (one) => this.step[one] + this.reach[one]) ?? -1;
  /** From the root down to the bone. */
  path = (bone: number): number[] => (bone < 0 ? [] : [...this.path(this.parent(bone)), bone]);

  /** The deepest bone that is, or carries, both. */
  fork(a: number, b: number): number {
    while (a !== b && a >= 0 && b >= 0) {
      if (this.depth[a] > this.depth[b]) a = this.parent(a);
      else b = this.parent(b);
    }
    return Math.min(a, b);
  }

  /** The wrist or ankle. With no bone there, the limb is taken to go straight on for as far again. */
  endOf({ upper, lower, end }: Limb): Vec3 {
    return this.at[end] ?? addScaled(this.at[lower], subtract(this.at[lower], this.at[upper]), 1);
  }

  lengthOf = (limb: Limb): number =>
    this.apart(limb.upper, limb.lower) + distance(this.at[limb.lower], this.endOf(limb));
  /** Midway between the hip joints, or the shoulder joints. */
  between = ([one, other]: Limb[]): Vec3 => middle(this.at[one.upper], this.at[other.upper]);

  /**
   * The cosine between the trunk and the legs: near 1 on a biped, and near 0 on a quadruped, a bird or a dinosaur,
   * whose trunk lies across its legs.
   */
  uprightness({ legs, arms }: Limbs): number {
    const hips = this.between(legs),
      feet = middle(this.endOf(legs[0]), this.endOf(legs[1]));
    return dot(towards(feet, hips), towards(hips, this.between(arms)));
  }
}

/** Halfway, in angle, between standing and being on all fours. */
export const UPRIGHT = Math.SQRT1_2;
