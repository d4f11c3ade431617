// The springs on a garment's own bones. They keep their tuning, and collide with the new wearer instead of the old.
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { Avatar } from "../avatar/avatar.js";
import { drapeBehaviorsOf } from "../behavior/drapeBehavior.js";
import { FigureJoints, nodeOf } from "../springs/figureJoints.js";
import { findChains } from "../springs/foundChains.js";
import { SpringBoneBehavior, springsOf } from "../springs/springBoneBehavior.js";
import type { SpringChain } from "../springs/springOptions.js";
import { sizeOf } from "../springs/springPlan.js";
import type { OwnBone } from "./ownBones.js";

/** One chain's tuning, joint by joint and in metres. */
export interface OwnChain extends Pick<SpringChain, "name" | "airDrag" | "droop" | "gravityDirection"> {
  /** Its first joint's place among the garment's own bones. */
  root: number;
  stiffness: number[];
  drag: number[];
  gravity: number[];
  radius: number[];
  limits: number[];
}

export function readOwnChains(ownBones: OwnBone[]): OwnChain[] {
  if (ownBones.length === 0) return [];
  const joints: unknown[] = ownBones.map(({ bone }) => nodeOf(bone));
  return drapeBehaviorsOf(ownBones[0].bone.getScene()).all.flatMap((behavior) => {
    const springs = springsOf(behavior);
    if (!springs || !(behavior instanceof SpringBoneBehavior)) return [];
    const size = sizeOf(springs.figure.root, behavior);
    return springs.plan.chains.flatMap(({ name, joints: [first], airDrag, droop }, chain): OwnChain[] => {
      if (!joints.includes(first)) return [];
      const settings = springs.settingsOf(chain);
      return [
        {
          name,
          root: joints.indexOf(first),
          droop,
          airDrag: behavior.airDrag === "auto" ? airDrag : behavior.airDrag,
          gravityDirection: settings.map(({ gravityDirection }) => gravityDirection),
          stiffness: settings.map(({ stiffness }) => size * stiffness),
          drag: settings.map(({ drag }) => drag),
          gravity: settings.map(({ gravity }) => size * gravity),
          radius: settings.map(({ radius }) => size * radius),
          limits: settings.map(({ limit }) => limit),
        },
      ];
    });
  });
}

/** `bones` has the new bone for each of the garment's own, unless the wearer had one already. Returns what removes the springs. */
export function addOwnSprings(
  node: TransformNode,
  own: OwnChain[],
  bones: (Bone | undefined)[],
  scale: number,
): () => void {
  const tunings = new Map(
    own.flatMap(({ root, ...tuning }) => (bones[root] ? [[nodeOf(bones[root]), tuning] as const] : [])),
  );
  if (tunings.size === 0) return () => {};
  const figure = new FigureJoints(node);
  const avatar = Avatar.of(figure.meshes.slice(0, 1), `wearAsync of "${node.name}"`);
  const found = findChains(figure, avatar, [...tunings.keys()], () => false, 1);
  const chains = found.chains.map((chain): SpringChain => {
    const tuning = [...tunings].find(([root]) => root === chain.joints[0])?.[1];
    if (!tuning) return chain;
    const [stiffness, gravity, radius] = [tuning.stiffness, tuning.gravity, tuning.radius].map((curve) =>
      curve.map((value) => scale * value),
    );
    return { ...chain, ...tuning, stiffness, gravity, radius };
  });
  const behavior = new SpringBoneBehavior({ chains, shapes: found.shapes });
  node.addBehavior(behavior, true);
  return () => node.removeBehavior(behavior);
}
