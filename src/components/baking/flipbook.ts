// Recorded shapes as an animation: each is a morph target, which fades in from the one before and out into the next.
import { Animation } from "@babylonjs/core/Animations/animation.js";
import { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import { isCorrective } from "../mesh/correctiveTargets.js";
import { authoredOf } from "../mesh/meshBinding.js";
import { targetsOf } from "../mesh/morphCopy.js";
import { addTargets, keepTargets, type Shape } from "./clothShapes.js";

export interface Timing {
  /** One for each shape. A loop has one more, at which the first shape is shown again. */
  frames: number[];
  framesPerSecond: number;
}

/** Each mesh's recordings. Every one of them must hold the others' targets at 0. */
const recordings = new WeakMap<Mesh, { group: AnimationGroup; timing: Timing; targets: MorphTarget[] }[]>();

/** Stops a mesh's recordings, and takes their shapes off it. True if it had any on. */
export function clearRecordings(mesh: Mesh): boolean {
  const all = recordings.get(mesh) ?? [],
    shown = all.flatMap(({ targets }) => targets).filter(({ influence }) => influence !== 0);
  for (const { group } of all) group.stop();
  for (const target of shown) target.influence = 0;
  return shown.length > 0;
}

/** A new group that plays `clip` and, on each mesh, its shapes. */
export function makeFlipbook(
  name: string,
  shapes: Map<Mesh, Shape[]>,
  timing: Timing,
  clip?: AnimationGroup,
): AnimationGroup {
  const group = new AnimationGroup(name, [...shapes.keys()][0].getScene());
  const own = (mesh: Mesh): MorphTarget[] =>
    targetsOf(authoredOf(mesh).morphTargetManager).filter((target) => !isCorrective(target));
  const rekeyed = new Set([...shapes.keys()].flatMap(own));
  const tracks = clip?.targetedAnimations ?? [];
  for (const { animation, target } of tracks) if (!rekeyed.has(target)) group.addTargetedAnimation(animation, target);
  for (const [mesh, ofMesh] of shapes) {
    // glTF has one track for all of a mesh's targets, and Babylon's exporter needs them all keyed at the same frames.
    for (const target of own(mesh)) {
      const { animation } = tracks.find((track) => track.target === target) ?? {};
      addTrack(group, target, timing, (_, frame) => animation?.evaluate(frame) ?? target.influence);
    }
    const targets = addTargets(mesh, ofMesh, (i) => `${name} ${i}`);
    targets.forEach((target, i) => addTrack(group, target, timing, (key) => Number(key % targets.length === i)));
    const earlier = recordings.get(mesh) ?? [];
    for (const other of earlier) for (const target of targets) addTrack(other.group, target, other.timing, () => 0);
    recordings.set(mesh, [...earlier, { group, timing, targets }]);
  }
  return group;
}

/** Takes a group that {@link makeFlipbook} made out of the scene, with its targets. Returns what puts all that back. */
export function withdrawFlipbook(group: AnimationGroup, meshes: readonly Mesh[]): () => void {
  const scene = meshes[0].getScene();
  group.stop();
  scene.removeAnimationGroup(group);
  const undos = meshes.flatMap((mesh) => {
    const all = recordings.get(mesh) ?? [],
      own = all.find((recording) => recording.group === group);
    if (!own) return [];
    const others = all.filter((recording) => recording !== own);
    const silencers = others.flatMap((other) =>
      other.group.targetedAnimations
        .filter(({ target }) => own.targets.includes(target))
        .map((track) => ({ ...track, of: other.group })),
    );
    for (const { of, animation } of silencers) of.removeTargetedAnimation(animation);
    for (const target of own.targets) target.influence = 0;
    keepTargets(mesh, own.targets, false);
    recordings.set(mesh, others);
    return () => {
      keepTargets(mesh, own.targets, true);
      for (const { of, animation, target } of silencers) of.addTargetedAnimation(animation, target);
      recordings.set(mesh, [...recordings.get(mesh)!, own]);
    };
  });
  return () => {
    for (const undo of undos) undo();
    scene.addAnimationGroup(group);
  };
}

function addTrack(
  group: AnimationGroup,
  target: MorphTarget,
  timing: Timing,
  valueAt: (key: number, frame: number) => number,
): void {
  const track = new Animation(target.name, "influence", timing.framesPerSecond, Animation.ANIMATIONTYPE_FLOAT);
  track.setKeys(timing.frames.map((frame, key) => ({ frame, value: valueAt(key, frame) })));
  group.addTargetedAnimation(track, target);
}
