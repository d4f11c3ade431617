import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { ease, mix } from "./curves.js";
import { MOTIONS, type ClipName } from "./motions.js";

const FADE_SECONDS = 0.6;

/** Fades between the clips, and moves the root as far as their feet push it. */
export class Performer {
  /** She travels round a circle of this radius, in metres. Infinity is a straight line. */
  pathRadius = 3.5;

  private _current?: ClipName;
  private _fade = 1;
  private readonly _weightsBeforeFade = new Map<ClipName, number>();

  constructor(
    private readonly _root: TransformNode,
    private readonly _clips: Record<ClipName, AnimationGroup>,
  ) {
    const scene = _root.getScene();
    // Before onBeforeRender, where cloth reads the pose.
    const observer = scene.onAfterAnimationsObservable.add(() => this._advance((scene.deltaTime ?? 0) / 1000));
    _root.onDisposeObservable.add(() => observer.remove());
  }

  play(name: ClipName): void {
    if (name === this._current) return;
    const clip = this._clips[name],
      first = !this._current;
    if (!clip.isPlaying) {
      clip.start(true);
      clip.weight = first ? 1 : 0;
    }
    this._weightsBeforeFade.clear();
    for (const [other, group] of Object.entries(this._clips)) {
      if (group.isPlaying) this._weightsBeforeFade.set(other as ClipName, group.weight);
    }
    this._current = name;
    this._fade = 0;
  }

  private _advance(seconds: number): void {
    this._fade += seconds / FADE_SECONDS;
    let distance = 0,
      turns = 0;
    for (const [name, weightBefore] of this._weightsBeforeFade) {
      const clip = this._clips[name],
        { speed, spin } = MOTIONS[name];
      if (!clip.isPlaying) continue;
      distance += clip.weight * speed * seconds;
      turns += clip.weight * (spin?.(clip.getCurrentFrame() / clip.to) ?? 0) * seconds;
      clip.weight = mix(weightBefore, name === this._current ? 1 : 0, ease(0, 1, this._fade));
      if (this._fade >= 1 && name !== this._current) clip.stop();
    }
    const { position, rotation } = this._root;
    rotation.y += distance / this.pathRadius + 2 * Math.PI * turns;
    position.addInPlaceFromFloats(distance * Math.sin(rotation.y), 0, distance * Math.cos(rotation.y));
  }
}
