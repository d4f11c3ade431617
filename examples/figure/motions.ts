import { hermite, loop, spline, wave, wrap, type Curve } from "./curves.js";
import { dance } from "./dance.js";
import type { FootPose, Motion } from "./pose.js";
import type { Side } from "./rig.js";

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
  const t = phaseOf(side, phase),
    length = gait.speed * gait.seconds;
  const swing = Math.max(t - gait.stance, 0) / (1 - gait.stance),
    floorSlope = -length * (1 - gait.stance);
  const toeOff = gait.reach - length * gait.stance;
  return {
    x: side * (gait.track + 0.016 * Math.sin(Math.PI * swing) ** 2), // round the standing leg
    z: swing > 0 ? hermite(toeOff, floorSlope, gait.reach, 0.8 * floorSlope, swing) : gait.reach - length * t,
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
      return {
        forward: -3 + 18 * swing(0.02),
        outward: 12.5 - swing(0),
        twist: 10,
        elbow: 22 + 12 * swing(0.09),
        wrist: 12,
      };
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
      const ahead = swing(0);
      return {
        forward: -9 + 30 * ahead,
        outward: 18 - 4 * ahead,
        twist: -3 - 10 * ahead,
        elbow: 103 + 6 * swing(0.04),
        wrist: -10,
      };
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
    arm: (side) => ({ forward: -1 + wave(2 * t, 0.1), outward: 13 + 5 * side, twist: 6, elbow: 16, wrist: 12 }),
    foot: (side) =>
      side > 0
        ? { x: 0.06, z: -0.02, lift: 0, heelUp: 0, toeOut: 8 }
        : { x: -0.085, z: 0.07, lift: 0, heelUp: 6, toeOut: 20 },
  }),
};

export const MOTIONS = { stand, walk, run, dance };
export type ClipName = keyof typeof MOTIONS;
