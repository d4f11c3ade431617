// Springs for an avatar, and which of its garments then need no cloth.
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { GarmentMeshes } from "../avatar/anatomy.js";
import type { Avatar } from "../avatar/avatar.js";
import { FigureJoints } from "../springs/figureJoints.js";
import { AvatarBones, findChains } from "../springs/foundChains.js";
import { SpringBoneBehavior, springsIn } from "../springs/springBoneBehavior.js";
import type { Joint } from "../springs/springOptions.js";
import type { Springs } from "../springs/springs.js";

/** A part has bones of its own if springs move this share of its skin. Near its top, the body has the rest. */
const SPRUNG_SHARE = 0.25;

export function springsOn(avatar: Avatar): Springs[] {
  const joints = new Set(new AvatarBones(avatar).joints);
  return springsIn(avatar.meshes[0].getScene()).filter(({ tree }) => tree.joints.some((joint) => joints.has(joint)));
}

/** Adds nothing to a figure with no chains. One that has springs keeps just those: its artist left the other bones still. */
export function addSprings(avatar: Avatar, given: readonly TransformNode[]): SpringBoneBehavior | undefined {
  if (springsOn(avatar).length > 0) return undefined;
  const root = new AvatarBones(avatar).rootAmong(given);
  if (findChains(new FigureJoints(root), avatar, undefined, () => false, 1).chains.length === 0) return undefined;
  const springs = new SpringBoneBehavior();
  root.addBehavior(springs, true);
  return springs;
}

export function hasOwnBones(avatar: Avatar, { parts }: GarmentMeshes): boolean {
  const sprung = new Set<Joint>(
    springsOn(avatar).flatMap(({ plan }) => plan.chains.flatMap(({ joints }) => joints as Joint[])),
  );
  const isSprung = new AvatarBones(avatar).joints.map((joint) => sprung.has(joint));
  const { starts, joints, weights } = avatar.anatomy.influences;
  return parts.every(({ points }) => {
    let total = 0;
    for (const point of points)
      for (let i = starts[point]; i < starts[point + 1]; i++) if (isSprung[joints[i]]) total += weights[i];
    return total > SPRUNG_SHARE * points.length;
  });
}
