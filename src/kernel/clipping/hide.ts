import type { Work } from "../work.js";
import { lowerEnvelope } from "./fields.js";
import { type Pair, probe } from "./pair.js";
import { type ClippingSettings, lengthsOf } from "./settings.js";

/** Rays per face. Each pose looks in other directions, so the later ones can do with fewer. */
const RAYS_AT_REST = 24;
const RAYS_IN_MOTION = 4;

/**
 * 1 for each point of the inner layer that no line of sight reaches in any pose.
 * `pair` has the inner layer as its mover.
 */
export function* findHidden(
  pair: Pair,
  poseBoth: (pose: number) => void,
  settings: ClippingSettings,
): Work<Uint8Array> {
  const { mover: inner, obstacle: outer } = pair;
  const { lift, rim } = lengthsOf(settings);
  const inward: ClippingSettings = { ...settings, move: "inner" };
  const poseCount = inner.data.poses.length;
  let unseen = pair.mobility.map((mobility) => Number(mobility === 1));
  for (let pose = 0; pose < poseCount; pose++) {
    poseBoth(pose);
    // What still pokes through is in plain view, but hiding it shows the garment, not a hole.
    const { through } = probe(pair, pair.limits, pose > 0, inward);
    const mask = unseen.map((value, point) => (through[point] > -lift ? 0 : RAYS_IN_MOTION * value));
    for (let rays = pose === 0 ? RAYS_AT_REST : RAYS_IN_MOTION; rays > 0; rays -= RAYS_IN_MOTION) {
      const exposure = inner.exposure([outer], mask, pose + rays / 7);
      unseen = unseen.map((value, point) => (exposure[point] > 0 ? 0 : value));
      yield pose / poseCount;
    }
  }
  // Rays miss the narrowest views up a cuff, so a band next to anything seen stays too.
  const distances = lowerEnvelope(
    inner,
    unseen.map((value) => (value ? Infinity : 0)),
    1,
  );
  return Uint8Array.from(distances, (distance) => Number(distance > 2 * rim));
}
