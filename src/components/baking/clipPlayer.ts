import type { Animation } from "@babylonjs/core/Animations/animation.js";
import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";

type Value = number | { clone(): Value; asArray(): ArrayLike<number> };

interface Track {
  animation: Animation;
  owner: Record<string, Value>;
  key: string;
  before: Value;
}

/** A clip whose ends differ by less than this, or this share of the numbers themselves, is a loop. */
const SAME_POSE = 0.02;

const copyOf = (value: Value): Value => (typeof value === "object" && value !== null ? value.clone() : value);

/** Poses a clip's targets by hand, so that neither the clip nor the scene's clock is disturbed. */
export class ClipPlayer {
  /** Of the clip's own frames. */
  readonly framesPerSecond: number;
  readonly seconds: number;
  private readonly from: number;
  private readonly tracks: Track[];

  constructor({ targetedAnimations, from, to }: AnimationGroup) {
    this.tracks = targetedAnimations
      .filter(({ animation }) => animation.getKeys().length > 0)
      .flatMap(({ animation, target }) =>
        [target].flat().map((one) => {
          const path = animation.targetPropertyPath,
            key = path.at(-1)!;
          const owner = path.slice(0, -1).reduce((object, name) => object[name], one);
          return { animation, owner, key, before: copyOf(owner[key]) };
        }),
      );
    this.framesPerSecond = this.tracks[0]?.animation.framePerSecond ?? 60;
    this.from = from;
    this.seconds = this.tracks.length > 0 ? (to - from) / this.framesPerSecond : 0;
  }

  get endsAsItStarts(): boolean {
    return this.tracks.every(({ animation }) => {
      const [first, last] = [0, this.seconds].map((time) => {
        const value: Value = animation.evaluate(this.frameAt(time));
        return typeof value === "object" ? Array.from(value.asArray()) : [value];
      });
      const agree = (sign: number): boolean =>
        first.every((value, i) => Math.abs(value - sign * last[i]) <= SAME_POSE * Math.max(1, Math.abs(value)));
      return agree(1) || (first.length === 4 && agree(-1)); // a quaternion and its negative are one rotation
    });
  }

  frameAt(seconds: number): number {
    return this.from + seconds * this.framesPerSecond;
  }

  pose(seconds: number): void {
    for (const { animation, owner, key } of this.tracks) owner[key] = copyOf(animation.evaluate(this.frameAt(seconds)));
  }

  restore(): void {
    for (const { owner, key, before } of this.tracks) owner[key] = before;
  }
}
