// A body and a robe from two files have a skeleton each. Each clip becomes one group that moves both.
import type { Animation } from "@babylonjs/core/Animations/animation.js";
import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import type { AssetContainer } from "@babylonjs/core/assetContainer.js";
import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { type HumanBoneName, humanoidOf } from "babylon-drape";

function jointsOf({ skeletons, transformNodes }: AssetContainer): TransformNode[] {
  const joints = skeletons.flatMap(({ bones }) => bones.flatMap((bone) => bone.getTransformNode() ?? []));
  return joints.length > 0 ? joints : transformNodes; // a file of clips alone may have no skin
}

/** For the nodes of one file, those of another that stand for the same joints. None, if the rigs are unrelated. */
function counterparts(from: AssetContainer, to: AssetContainer): Map<TransformNode, TransformNode> {
  const byName = new Map(to.transformNodes.map((node) => [node.name, node]));
  const named = new Map(
    from.transformNodes.flatMap((node) => {
      const other = byName.get(node.name);
      return other ? [[node, other] as const] : [];
    }),
  );
  const fewest = Math.min(jointsOf(from).length, jointsOf(to).length);
  if (2 * jointsOf(from).filter((joint) => named.has(joint)).length > fewest) return named;
  const [here, there] = [from, to].map(({ skeletons }) => skeletons.map(humanoidOf).find(Boolean) ?? {});
  return new Map(
    (Object.keys(here) as HumanBoneName[]).flatMap((name) => {
      const [node, other] = [here[name]?.getTransformNode(), there[name]?.getTransformNode()];
      return node && other ? [[node, other] as const] : [];
    }),
  );
}

/** Within its file: the loader's root may mirror. */
function turnOf(node: TransformNode | null): Quaternion {
  if (!node?.parent) return Quaternion.Identity();
  return turnOf(node.parent as TransformNode).multiply(node.rotationQuaternion ?? Quaternion.Identity());
}

/** A track that takes `to` as far from its rest as this one takes `from`, whichever way their axes point. */
function retargeted(track: Animation, from: TransformNode, to: TransformNode): Animation {
  const [fromParent, toParent] = [from.parent, to.parent] as TransformNode[];
  const mapKeys = <T>(map: (value: T) => T, shift: (value: T) => T = (value) => value): Animation => {
    const copy = track.clone();
    copy.setKeys(
      track.getKeys().map((key) => ({
        ...key,
        value: shift(map(key.value)),
        ...(key.inTangent && { inTangent: map(key.inTangent), outTangent: map(key.outTangent) }),
      })),
    );
    return copy;
  };
  if (track.targetProperty === "rotationQuaternion") {
    const before = turnOf(toParent).invert().multiply(turnOf(fromParent));
    const after = turnOf(from).invert().multiply(turnOf(to));
    return mapKeys<Quaternion>((turn) => before.multiply(turn).multiply(after));
  }
  if (track.targetProperty === "scaling") {
    return mapKeys<Vector3>((size) => size.multiply(to.scaling).divide(from.scaling));
  }
  const across = fromParent.computeWorldMatrix(true).multiply(Matrix.Invert(toParent.computeWorldMatrix(true)));
  const carry = (step: Vector3): Vector3 => Vector3.TransformNormal(step, across);
  return mapKeys(carry, (place) => place.add(to.position).subtract(carry(from.position)));
}

const isSame = (a: AnimationGroup, b: AnimationGroup): boolean => a.name === b.name && Math.abs(a.to - b.to) < 1;

/** Call it at rest. A file that has its own copy of a clip moves by that, and any other borrows the tracks. */
export function shareClips(containers: readonly AssetContainer[]): void {
  for (const from of containers) {
    const others = containers.filter((to) => to !== from).map((to) => ({ to, nodes: counterparts(from, to) }));
    for (const clip of [...from.animationGroups]) {
      const tracks = [...clip.targetedAnimations];
      for (const { to, nodes } of others) {
        const copy = to.animationGroups.find((other) => isSame(clip, other));
        for (const own of copy?.targetedAnimations ?? []) clip.addTargetedAnimation(own.animation, own.target);
        if (copy)
          copy.dispose(); // which takes it out of its container
        else
          for (const { animation, target } of tracks) {
            const node = nodes.get(target);
            if (node) clip.addTargetedAnimation(retargeted(animation, target, node), node);
          }
      }
    }
  }
}
