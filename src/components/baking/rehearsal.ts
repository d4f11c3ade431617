// The motions that a bake shows its cloth, and the recording of them.
import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import {
  type BakedChain,
  placeOnEdge,
  type RecordedShape,
  type RecordedTick,
  TICKS_PER_SECOND,
  type Work,
} from "../../kernel/core.js";
import type { Cloth } from "../cloth/cloth.js";
import { identityOf } from "../mesh/bones.js";
import { invert, transformPoint } from "../scene/affine.js";
import { isBone, type Joint } from "../springs/springOptions.js";
import { ClipPlayer } from "./clipPlayer.js";
import type { GarmentBones } from "./garmentBones.js";

const { ceil, max, min } = Math;

/** In seconds: each clip is played for between these, and all of them for about the third. */
const [SHORTEST_TAKE, LONGEST_TAKE, TOTAL] = [1.5, 4, 12];
/** Of the scene's clips, if none are given. */
const MOST_CLIPS = 6;
const MOST_SHAPES = 100;

export interface Take {
  seconds: number;
  pose(seconds: number): void;
  restore(): void;
}

/** Those of a scene's clips that move these joints, picked evenly from its list. */
export function clipsOf(root: TransformNode, joints: readonly Joint[]): AnimationGroup[] {
  const moves = ({ targetedAnimations }: AnimationGroup): boolean =>
    targetedAnimations.some(({ target }) => joints.includes(isBone(target) ? identityOf(target) : target));
  const all = root.getScene().animationGroups.filter(moves);
  return all.filter((_, i) => i % ceil(all.length / MOST_CLIPS) === 0);
}

export function takesOf(clips: readonly AnimationGroup[]): Take[] {
  const players = clips.map((clip) => new ClipPlayer(clip)).filter(({ seconds }) => seconds > 0);
  const longest = min(LONGEST_TAKE, max(SHORTEST_TAKE, TOTAL / players.length));
  return players.map((player) => {
    const loops = player.endsAsItStarts;
    return {
      seconds: min(longest, max(SHORTEST_TAKE, player.seconds)),
      pose: (seconds) => player.pose(loops ? seconds % player.seconds : min(seconds, player.seconds)),
      restore: () => player.restore(),
    };
  });
}

export interface Recording {
  ticks: RecordedTick[];
  shapes: RecordedShape[];
}

/** `current` gives the cloth, or throws if it has changed meanwhile. */
export function* record(
  current: () => Cloth,
  bones: GarmentBones,
  chains: BakedChain[],
  takes: Take[],
): Work<Recording> {
  const recording: Recording = { ticks: [], shapes: [] };
  const knots = chains.flatMap((chain) => chain.knots.slice(1));
  const total = takes.reduce((sum, { seconds }) => sum + ceil(seconds * TICKS_PER_SECOND), 0);
  for (const take of takes) {
    try {
      for (let tick = 0; tick < take.seconds * TICKS_PER_SECOND; tick++) {
        const cloth = current();
        take.pose(tick / TICKS_PER_SECOND);
        if (tick === 0) cloth.reset();
        cloth.step(1 / TICKS_PER_SECOND);
        const { points, posed } = cloth;
        const tails = Float64Array.from(
          knots.flatMap((knot) => placeOnEdge(points, knot)),
          (value, i) => value + posed.origin[i % 3],
        );
        if (
          recording.ticks.push({ drivers: bones.read(), tails, isCut: tick === 0 }) % ceil(total / MOST_SHAPES) ===
          0
        ) {
          const undo = invert(posed.referenceSpace);
          const drivers = bones.read(undo);
          transformPoint(undo, posed.origin, 0, undo, 12);
          const still = new Float32Array(points.length);
          for (let at = 0; at < points.length; at += 3) transformPoint(undo, points, at, still, at);
          recording.shapes.push({ drivers, points: still });
        }
        yield recording.ticks.length / total;
      }
    } finally {
      take.restore();
    }
  }
  return recording;
}
