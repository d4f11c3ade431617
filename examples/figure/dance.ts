import { ease, loop, mix, wave, type Key } from "./curves.js";
import type { FootPose, Motion } from "./pose.js";

// Keyed in beats: four side steps that each end in a tap, then a double twirl on the toes.
const BEATS = 14;
const SECONDS = 7;
const SWAY = 0.14;

/** A foot stays in one place from beat to beat, while its heel goes from one angle to another. */
type Hold = [from: number, to: number, x: number, z: number, lift: number, heelFrom: number, heelTo: number];

function footwork(...holds: Hold[]): (beat: number) => FootPose {
  const [x, z] = [2, 3].map((column) =>
    loop(
      BEATS,
      ...holds.flatMap((hold): Key[] => [
        [hold[0], hold[column]],
        [hold[1], hold[column]],
      ]),
    ),
  );
  const heelUp = loop(
    BEATS,
    ...holds.flatMap(([from, to, , , , heelFrom, heelTo]): Key[] => [
      [from, heelFrom],
      [to, heelTo],
    ]),
  );
  const lift = loop(
    BEATS,
    ...holds.flatMap(([from, to, , , height], i): Key[] => {
      const next = holds[i + 1]?.[0] ?? holds[0][0] + BEATS;
      return [
        [from, height],
        [to, height],
        [(to + next) / 2, 0.04],
      ];
    }),
  );
  return (beat) => ({ x: x(beat), z: z(beat), lift: lift(beat), heelUp: heelUp(beat), toeOut: 12 });
}

const leadingFoot = footwork(
  [0.7, 3, 0.17, 0, 0, 0, 0],
  [3.7, 4, -0.03, -0.1, 0, 38, 38],
  [4.7, 7, 0.17, 0, 0, 0, 0],
  [7.7, 8, -0.03, -0.1, 0, 38, 38],
  [8.6, 13.4, 0.035, -0.08, 0, 34, 34],
);
const followingFoot = footwork(
  [1.7, 2, 0.03, -0.1, 0, 38, 38],
  [2.7, 5, -0.17, 0, 0, 0, 0],
  [5.7, 6, 0.03, -0.1, 0, 38, 38],
  [6.7, 8.6, -0.17, 0, 0, 0, 8],
  [9.6, 12.2, -0.07, -0.2, 0.1, 70, 70],
  [13.3, 15, -0.17, 0, 0, 8, 0],
);

const turns = (beat: number): number => 2 * ease(8.2, 12.8, beat);
const twirling = loop(BEATS, [7.8, 0], [9.2, 1], [12, 1], [13.4, 0]);
/** Where her weight is, from -1 to 1. */
const weight = loop(
  BEATS,
  [0, -0.9],
  [1.3, 1],
  [2, 0.9],
  [3.3, -1],
  [4, -0.9],
  [5.3, 1],
  [6, 0.9],
  [7.3, -1],
  [8, -0.9],
  [8.8, 0],
  [12.8, 0],
);

export const dance: Motion = {
  seconds: SECONDS,
  speed: 0,
  spin: (phase) => (turns(phase * BEATS + 0.01) - turns(phase * BEATS - 0.01)) / ((0.02 * SECONDS) / BEATS),
  pose(phase) {
    const beat = phase * BEATS,
      twirl = twirling(beat),
      sway = (lag: number): number => (1 - twirl) * weight(beat - lag);
    return {
      shift: [SWAY * weight(beat), mix(-0.032 - 0.018 * wave(beat / 2, 0.35), 0.042, twirl), 0],
      pelvis: [2, 20 * sway(0.1), 7 * sway(0.15)],
      chest: [-2 - 3 * twirl, 6 * sway(0.3), -6 * sway(0.25) + 3 * twirl],
      head: [-2 - 5 * twirl, 14 * sway(0) + 14 * twirl, -5 * sway(0.5) + 4 * twirl],
      arm: (side) => ({
        forward: mix(10 - 14 * side * sway(0.25), 8, twirl),
        outward: mix(42 + 16 * side * sway(0.3), side > 0 ? 98 : 62, twirl),
        twist: mix(20 + 18 * side * sway(0.4), side > 0 ? 36 : 0, twirl),
        elbow: mix(50 - 24 * side * sway(0.5), side > 0 ? 34 : 20, twirl),
        wrist: mix(8 - 16 * side * sway(0.8), 16, twirl),
      }),
      foot: (side) => (side > 0 ? leadingFoot(beat) : followingFoot(beat)),
    };
  },
};
