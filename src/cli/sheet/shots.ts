// Which poses a sheet shows, and how the figure gets into each.
import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import { ClipPlayer } from "../../components/baking/clipPlayer.js";
import { DrapeScene } from "../../components/scene/drapeScene.js";
import { type ClippingRegion, showClippingPose } from "../../index.js";
import { STEPS_PER_SECOND } from "../../kernel/core.js";
import type { Model } from "../stage/stage.js";

export interface Shot {
  caption: string;
  /** What to look at. Without it, the whole figure is seen from `turn` radians round its front. */
  region?: ClippingRegion;
  turn: number;
  /** Poses the figure, lets its cloth and springs follow, and returns what undoes that. */
  hold(): () => void;
}

const MOMENTS = 2;
const CLOSE_UPS = 3;
/** Long enough for cloth to swing as it does in play. */
const RUN_UP = 0.75;

export function shotsOf({ root, animationGroups }: Model, regions: ClippingRegion[]): Shot[] {
  const run = (pose: (secondsLeft: number) => void = () => {}): void => {
    for (let step = RUN_UP * STEPS_PER_SECOND; step >= 0; step--) {
      pose(step / STEPS_PER_SECOND);
      DrapeScene.of(root.getScene()).step(1 / STEPS_PER_SECOND);
    }
  };
  const play = (clip: AnimationGroup, frame: number) => (): (() => void) => {
    const player = new ClipPlayer(clip);
    const [end, { seconds, endsAsItStarts }] = [(frame - clip.from) / player.framesPerSecond, player];
    run((left) =>
      player.pose(end >= left ? end - left : endsAsItStarts && seconds > 0 ? seconds + ((end - left) % seconds) : 0),
    );
    return () => player.restore();
  };

  // The worst of each mesh against each other, before a second of any.
  const pairOf = ({ mesh, against }: ClippingRegion): string => `${mesh.uniqueId} ${against[0].uniqueId}`;
  const isFirst = (region: ClippingRegion): boolean => regions.find((one) => pairOf(one) === pairOf(region)) === region;
  const closeUps = [...new Set([...regions.filter(isFirst), ...regions])].slice(0, CLOSE_UPS).map((region): Shot => {
    const { animationGroup, frame, description } = region.worstPose;
    const hold = (): (() => void) => {
      const undos = animationGroup ? [play(animationGroup, frame!)()] : [];
      undos.unshift(showClippingPose(region.worstPose));
      if (!animationGroup) run();
      return () => undos.forEach((undo) => undo());
    };
    return {
      caption: animationGroup?.name ?? description.replaceAll('"', ""),
      region,
      turn: 0,
      hold,
    };
  });

  // Walking and running show cloth best.
  const isGait = ({ name }: AnimationGroup): number => Number(/walk|jog|run|sprint/i.test(name));
  const clips = [...animationGroups]
    .sort((a, b) => isGait(b) - isGait(a))
    .slice(0, MOMENTS + CLOSE_UPS - closeUps.length - 1);
  const moments = clips.map((clip, i): Shot => ({
    caption: clip.name,
    turn: i % 2 ? -2.2 : 1.2,
    hold: play(clip, (clip.from + clip.to) / 2),
  }));
  const atRest = (caption: string, turn: number): Shot => ({ caption, turn, hold: () => (run(), () => {}) });
  return [atRest("at rest", 0), atRest("at rest", Math.PI), ...moments, ...closeUps];
}
