import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import { Matrix, Quaternion, type Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { Node } from "@babylonjs/core/node.js";
import type { Work } from "../../kernel/core.js";
import { identityOf } from "../mesh/bones.js";
import type { ClippingPose } from "./report.js";
import { type Changes, type Placement, placementOf, type Rig } from "./rig.js";

export interface Pose {
  label: ClippingPose;
  changes: Changes;
}

const SAMPLES_PER_SECOND = 15;
const MOST_SAMPLES_PER_CLIP = 120;
/** Moving a node counts for less than turning it: most such tracks carry the whole figure along. */
const POSITION_WEIGHT = 0.1;

/** Up to `count` moments of the clips, each as unlike the rest pose and the others as can be. Clipping is worst at the extremes. */
export function* clipPoses(clips: readonly AnimationGroup[], rig: Rig, count: number): Work<Pose[]> {
  const candidates: Pose[] = [];
  for (const clip of count > 0 ? clips : []) {
    const seconds = (clip.to - clip.from) / (clip.targetedAnimations[0]?.animation.framePerSecond ?? Infinity);
    const steps = Math.max(1, Math.min(Math.ceil(seconds * SAMPLES_PER_SECOND) || 1, MOST_SAMPLES_PER_CLIP));
    for (let step = 0; step <= steps; step++) {
      const frame = clip.from + ((clip.to - clip.from) * step) / steps;
      const description = `"${clip.name}" at frame ${Number(frame.toFixed(1))}`;
      candidates.push({ label: { description, animationGroup: clip, frame }, changes: changesAt(clip, frame, rig) });
      yield 0;
    }
  }

  const nodes = [...new Set(candidates.flatMap(({ changes }) => [...changes.keys()]))];
  const rests = nodes.map((node) => rig.restOf(node) ?? placementOf(Matrix.Identity()));
  const levers = nodes.map((node, i) =>
    Math.max(
      rests[i].position.length() / 4,
      ...node.getChildren().map((child) => rig.restOf(child)?.position.length() ?? 0),
    ),
  );
  const featuresOf = (changes: Changes): Float32Array => {
    const features = new Float32Array(7 * nodes.length);
    nodes.forEach((node, i) => {
      const { rotationQuaternion: turn, position } = { ...rests[i], ...changes.get(node) };
      turn
        .scale(Quaternion.Dot(turn, rests[i].rotationQuaternion) < 0 ? -levers[i] : levers[i])
        .toArray(features, 7 * i);
      position.scale(POSITION_WEIGHT).toArray(features, 7 * i + 4);
    });
    return features;
  };
  const features: Float32Array[] = [];
  for (const { changes } of candidates) {
    features.push(featuresOf(changes));
    yield 0;
  }

  const chosen: Pose[] = [];
  const gaps = candidates.map(() => Infinity);
  for (let latest = featuresOf(new Map()); chosen.length < count;) {
    let best = -1;
    features.forEach((own, i) => {
      let squared = 0;
      for (let k = 0; k < own.length; k++) squared += (own[k] - latest[k]) ** 2;
      gaps[i] = Math.min(gaps[i], squared);
      if (gaps[i] > (gaps[best] ?? 0)) best = i;
    });
    if (best < 0) break;
    chosen.push(candidates[best]);
    latest = features[best];
    yield chosen.length / count;
  }
  return chosen;
}

export function changesAt(clip: AnimationGroup, frame: number, rig: Rig): Changes {
  const changes: Changes = new Map();
  /** Euler angles are gathered first, since each may have a track of its own. */
  const angles = new Map<Node, Vector3>();
  for (const { animation, target } of clip.targetedAnimations) {
    const [property, axis] = animation.targetPropertyPath as [string, "x" | "y" | "z" | undefined];
    if (typeof target?.getWorldMatrix !== "function" || animation.getKeys().length === 0) continue;
    const node: Node = target.getClassName() === "Bone" ? identityOf(target as Bone) : target;
    const change: Partial<Placement> = changes.get(node) ?? {};
    const value: unknown = animation.evaluate(frame);
    const vector = (before: () => Vector3): Vector3 =>
      axis ? Object.assign(before().clone(), { [axis]: value }) : (value as Vector3).clone();
    const rest = (): Placement => rig.restOf(node) ?? placementOf(Matrix.Identity());
    if (property === "_matrix") Object.assign(change, placementOf(value as Matrix));
    else if (property === "rotationQuaternion" && !axis)
      change.rotationQuaternion = (value as Quaternion).clone().normalize();
    else if (property === "position" || property === "scaling")
      change[property] = vector(() => change[property] ?? rest()[property]);
    else if (property === "rotation") {
      angles.set(
        node,
        vector(() => angles.get(node) ?? rest().rotationQuaternion.toEulerAngles()),
      );
      change.rotationQuaternion = angles.get(node)!.toQuaternion();
    } else continue;
    changes.set(node, change);
  }
  return changes;
}
