import { hermite, loop, mix, spline, wave, wrap, type Curve } from "./curves.js";
import type { FootPose, Pose } from "./pose.js";
import type { Side } from "./rig.js";

/** A looping clip, made on the spot. `speed` and `spin` are its root motion. Phases run from 0 to 1. */
export interface Motion {
  seconds: number;
  /** m/s at which the planted foot stays still. */
  speed: number;
  /** Turns per second about her own axis. */
  spin?: Curve;
  pose(phase: number): Pose;
}

/** The +x foot lands at phase 0, the other half a cycle later. */
const phaseOf = (side: Side, phase: number): number => wrap(side > 0 ? phase : phase + 0.5);

interface Gait {
  seconds: number;
  speed: number;
  /** The share of the cycle for which a foot is down. */
  stance: number;
  /** How far ahead of the hips it lands, and how far from the middle. */
  reach: number;
  track: number;
  lift: Curve;
  heelUp: Curve;
}

function stride(gait: Gait, side: Side, phase: number): FootPose {
  const t = phaseOf(side, phase), length = gait.speed * gait.seconds;
  const swing = Math.max(t - gait.stance, 0) / (1 - gait.stance), floorSlope = -length * (1 - gait.stance);
  return {
    x: side * (gait.track + 0.016 * Math.sin(Math.PI * swing) ** 2), // round the standing leg
    z: swing > 0 ? hermite(gait.reach - length * gait.stance, floorSlope, gait.reach, 0.8 * floorSlope, swing) : gait.reach - length * t,
    lift: gait.lift(t),
    heelUp: gait.heelUp(t),
    toeOut: 5,
  };
}

const WALK: Gait = {
  seconds: 1.05,
  speed: 1.2,
  stance: 0.6,
  reach: 0.29,
  track: 0.052,
  lift: spline([0.6, 0], [0.72, 0.035], [0.86, 0.022], [1, 0]),
  heelUp: loop(1, [0, -17], [0.11, 0], [0.29, 0], [0.5, 21], [0.65, 58], [0.83, 10]),
};

const walk: Motion = {
  ...WALK,
  pose: (t) => ({
    shift: [0.018 * wave(t, 0.27), -0.018 + 0.014 * wave(2 * t, 0.56), 0],
    pelvis: [2, -7 * wave(t), 4.5 * wave(t, 0.17)],
    chest: [1.5 + 0.8 * wave(2 * t, 0.2), 5.5 * wave(t, 0.02), -1.8 * wave(t, 0.2)],
    head: [0, wave(t, 0.05), 0.6 * wave(t, 0.25)],
    arm(side) {
      const swing = (lag: number): number => wave(phaseOf(side, t), 0.5 + lag);
      return { forward: -3 + 18 * swing(0.02), outward: 15 - swing(0), twist: 10, elbow: 22 + 12 * swing(0.09), wrist: 12 };
    },
    foot: (side) => stride(WALK, side, t),
  }),
};

const RUN: Gait = {
  seconds: 0.7,
  speed: 3,
  stance: 0.33,
  reach: 0.22,
  track: 0.048,
  lift: spline([0.33, 0], [0.44, 0.11], [0.6, 0.27], [0.78, 0.17], [0.92, 0.04], [1, 0]),
  heelUp: loop(1, [0, -6], [0.06, 0], [0.15, 0], [0.33, 46], [0.54, 95], [0.78, 30]),
};

const run: Motion = {
  ...RUN,
  pose: (t) => ({
    shift: [0.01 * wave(t, 0.18), -0.022 - 0.03 * wave(2 * t, 0.28), 0.01],
    pelvis: [9, -8 * wave(t, 0.9), 4 * wave(t, 0.13)],
    chest: [8 + 1.5 * wave(2 * t, 0.35), 13 * wave(t, 0.9), -1.5 * wave(t, 0.15)],
    head: [2 + wave(2 * t, 0.45), 2 * wave(t, 0.92), 0],
    arm(side) {
      const swing = (lag: number): number => wave(phaseOf(side, t), 0.39 + lag);
      return { forward: -12 + 32 * swing(0), outward: 17 - 3 * swing(0), twist: -12, elbow: 98 + 10 * swing(0.04), wrist: -4 };
    },
    foot: (side) => stride(RUN, side, t),
  }),
};

/** Her weight is on the +x leg, and she breathes and glances about. */
const stand: Motion = {
  seconds: 8,
  speed: 0,
  pose: (t) => ({
    shift: [0.036 + 0.004 * wave(t), -0.008, 0],
    pelvis: [1, 4, 5 + 0.4 * wave(t)],
    chest: [-1 + 0.7 * wave(2 * t), -2, -3],
    head: [1, 12 * wave(t, 0.25), 2],
    arm: (side) => ({ forward: -1 + wave(2 * t, 0.1), outward: 17 + 5 * side, twist: 6, elbow: 16, wrist: 12 }),
    foot: (side) => (side > 0 ? { x: 0.06, z: -0.02, lift: 0, heelUp: 0, toeOut: 8 } : { x: -0.085, z: 0.07, lift: 0, heelUp: 6, toeOut: 20 }),
  }),
};

// The dance is keyed in beats: four side steps that each end in a tap, then a double twirl on the toes, and a finish.
const BEATS = 14;
const DANCE_SECONDS = 7;
const keyed = (...pairs: number[]): Curve =>
  loop(BEATS, ...pairs.flatMap((beat, i) => (i % 2 ? [] : [[beat, pairs[i + 1]] as const])));

const turns = (beat: number): number => hermite(0, 0, 2, 0, Math.min(Math.max((beat - 8.2) / 4.6, 0), 1));
const twirling = keyed(0, 0, 7.8, 0, 9.2, 1, 12, 1, 13.4, 0);
const travel = keyed(0, -0.13, 1.3, 0.14, 2, 0.13, 3.3, -0.14, 4, -0.13, 5.3, 0.14, 6, 0.13, 7.3, -0.14, 8, -0.13, 8.8, 0, 12.8, 0);
const DANCE_FEET = {
  [1]: {
    x: keyed(0, -0.03, 0.7, 0.17, 3, 0.17, 3.7, -0.03, 4, -0.03, 4.7, 0.17, 7, 0.17, 7.7, -0.03, 8, -0.03, 8.6, 0.035, 13.3, 0.035),
    z: keyed(0, -0.1, 0.7, 0, 3, 0, 3.7, -0.1, 4, -0.1, 4.7, 0, 7, 0, 7.7, -0.1, 8, -0.1, 8.6, -0.08, 13.3, -0.08),
    lift: keyed(0, 0, 0.35, 0.04, 0.7, 0, 3, 0, 3.35, 0.04, 3.7, 0, 4, 0, 4.35, 0.04, 4.7, 0, 7, 0, 7.35, 0.04, 7.7, 0, 8, 0, 8.3, 0.03,
      8.6, 0, 13.3, 0, 13.65, 0.03),
    heelUp: keyed(0, 38, 0.9, 0, 2.5, 0, 3.7, 38, 4, 38, 4.9, 0, 6.5, 0, 7.7, 38, 8, 38, 8.6, 20, 9.3, 34, 12.2, 34, 13, 16),
  },
  [-1]: {
    x: keyed(1, -0.17, 1.7, 0.03, 2, 0.03, 2.7, -0.17, 5, -0.17, 5.7, 0.03, 6, 0.03, 6.7, -0.17, 8.6, -0.17, 9.4, -0.07, 12.4, -0.07, 13.2, -0.17),
    z: keyed(1, 0, 1.7, -0.1, 2, -0.1, 2.7, 0, 5, 0, 5.7, -0.1, 6, -0.1, 6.7, 0, 8.6, 0, 9.4, -0.2, 12.2, -0.2, 13.2, 0),
    lift: keyed(1, 0, 1.35, 0.04, 1.7, 0, 2, 0, 2.35, 0.04, 2.7, 0, 5, 0, 5.35, 0.04, 5.7, 0, 6, 0, 6.35, 0.04, 6.7, 0, 8.6, 0, 9.6, 0.1,
      12, 0.1, 13.2, 0),
    heelUp: keyed(0.5, 0, 1.7, 38, 2, 38, 2.9, 0, 4.5, 0, 5.7, 38, 6, 38, 6.9, 0, 8.2, 0, 9.6, 70, 12, 70, 13.5, 0),
  },
};

const dance: Motion = {
  seconds: DANCE_SECONDS,
  speed: 0,
  spin: (t) => (turns(t * BEATS + 0.01) - turns(t * BEATS - 0.01)) / ((0.02 * DANCE_SECONDS) / BEATS),
  pose(t) {
    const beat = t * BEATS, twirl = twirling(beat), sway = (lag: number): number => (1 - twirl) * travel(beat - lag) / 0.14;
    return {
      shift: [travel(beat), mix(-0.032 - 0.018 * wave(beat / 2, 0.35), 0.042, twirl), 0],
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
      foot(side) {
        const { x, z, lift, heelUp } = DANCE_FEET[side];
        return { x: x(beat), z: z(beat), lift: lift(beat), heelUp: heelUp(beat), toeOut: 12 };
      },
    };
  },
};

export const MOTIONS = { stand, walk, run, dance };
export type ClipName = keyof typeof MOTIONS;
