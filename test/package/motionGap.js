import { apart } from "../support/geometry.js";

/** The RMS distance between two runs of cloth. Each point of `other` is paired with the nearest of `one` in the first frame. */
export function motionGap({ frames: [rest, ...one] }, { frames: [otherRest, ...other] }) {
  const pairs = otherRest.map((point) => {
    let [nearest, least] = [-1, Infinity];
    rest.forEach(([x, y, z], i) => {
      const gap = (x - point[0]) ** 2 + (y - point[1]) ** 2 + (z - point[2]) ** 2;
      if (gap < least) [nearest, least] = [i, gap];
    });
    return nearest;
  });
  const squares = other.flatMap((points, frame) => points.map((point, i) => apart(point, one[frame][pairs[i]]) ** 2));
  return Math.sqrt(squares.reduce((sum, square) => sum + square, 0) / squares.length);
}
