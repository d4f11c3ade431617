// A viewer that lacks the extension cannot work out a corrective's influence, so the clips that are exported carry it.
import { Animation } from "@babylonjs/core/Animations/animation.js";
import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import { slotOf } from "../components/clipping/clippingFixBehavior.js";
import { changesAt } from "../components/clipping/clipPoses.js";
import { shareOf } from "../components/clipping/meshFix.js";
import { PoseReader } from "../components/clipping/poseDriver.js";
import { Rig } from "../components/clipping/rig.js";

/** Between these keys a viewer blends the influences, which the pose does not quite do. */
const KEYS_PER_SECOND = 60;
const MOST_KEYS = 36_000;

export interface Track {
  target: MorphTarget;
  animation: Animation;
}

/**
 * A track for each of a mesh's `targets` through a clip; none if the clip moves none of its correctives. glTF keys all of a
 * mesh's targets together, so the clip's own tracks for them are sampled too, and those of targets that it leaves are level.
 */
export function correctiveTracks(clip: AnimationGroup, mesh: AbstractMesh, targets: MorphTarget[]): Track[] {
  const entries = slotOf(mesh)?.drawn?.targets.entries.filter(({ target }) => targets.includes(target)) ?? [];
  const rate = clip.targetedAnimations[0]?.animation.framePerSecond;
  if (!rate || !entries.some(({ correction, active }) => correction.driver && active)) return [];
  const ownTracks = new Map(clip.targetedAnimations.map(({ target, animation }) => [target, animation]));
  const steps = Math.min(MOST_KEYS, Math.ceil((KEYS_PER_SECOND * (clip.to - clip.from)) / rate));
  const even = Array.from({ length: steps + 1 }, (_, i) => clip.from + ((clip.to - clip.from) * i) / (steps || 1));
  const keyed = targets.flatMap(
    (target) =>
      ownTracks
        .get(target)
        ?.getKeys()
        .map(({ frame }) => frame) ?? [],
  );
  // The file's times are float32, and must rise.
  const frames = [...even, ...keyed]
    .sort((a, b) => a - b)
    .filter((frame, i, all) => i === 0 || frame - all[i - 1] > rate / 1000);
  const rig = new Rig([mesh]);
  const poses = frames.map((frame) => rig.localsIn(changesAt(clip, frame, rig)));

  const played = (target: MorphTarget): number[] =>
    frames.map((frame) => ownTracks.get(target)?.evaluate(frame) ?? target.influence);
  let isMoved = false;
  const tracks = targets.map((target): Track => {
    const { driver, morph } = entries.find((entry) => entry.target === target && entry.active)?.correction ?? {};
    const reader = driver && new PoseReader(driver, mesh.skeleton);
    const values = reader
      ? poses.map((localOf) => reader.read(localOf).influence)
      : morph
        ? played(morph.target).map((influence) => shareOf(morph, influence))
        : played(target);
    isMoved ||= reader !== undefined && values.some(Boolean);
    const animation = new Animation(target.name, "influence", rate, Animation.ANIMATIONTYPE_FLOAT);
    animation.setKeys(frames.map((frame, i) => ({ frame, value: values[i] })));
    return { target, animation };
  });
  return isMoved ? tracks : [];
}
