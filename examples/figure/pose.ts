import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { clamp, ease, type Curve } from "./curves.js";
import { blend, type Point } from "./fields.js";
import { ANKLE_Y, BALL_Y, BALL_Z, HEEL_Z, LEG, PELVIS_Y } from "./proportions.js";
import { sided, SIDES, type Side } from "./rig.js";

/** In degrees: lean forwards, turn towards +x, raise the +x side. */
export type Angles = [pitch: number, yaw: number, roll: number];

/** Angles are in degrees, and mean the same on either side. */
export interface ArmPose {
  forward: number;
  outward: number;
  /** Turns the bent forearm away from the body. */
  twist: number;
  elbow: number;
  /** Lifts the back of the hand. */
  wrist: number;
}

/** x and z are where the ankle would be if the foot lay flat. It then rolls on its heel or its ball, and lifts. */
export interface FootPose {
  x: number;
  z: number;
  lift: number;
  /** Degrees; negative raises the toes instead. */
  heelUp: number;
  toeOut: number;
}

/** What an animator would key. The body's angles are all relative to the figure, not each to the bone below. */
export interface Pose {
  /** The pelvis's offset from rest. */
  shift: Point;
  pelvis: Angles;
  chest: Angles;
  head: Angles;
  arm(side: Side): ArmPose;
  foot(side: Side): FootPose;
}

/** A looping clip, made on the spot. `speed` and `spin` are its root motion. Phases run from 0 to 1. */
export interface Motion {
  seconds: number;
  /** m/s at which the planted foot stays still. */
  speed: number;
  /** Turns per second about her own axis. */
  spin?: Curve;
  pose(phase: number): Pose;
}

const DEGREE = Math.PI / 180;

const turn = (pitch: number, yaw: number, roll: number): Quaternion =>
  Quaternion.RotationYawPitchRoll(yaw * DEGREE, pitch * DEGREE, roll * DEGREE);
const relative = (parent: Quaternion, child: Quaternion): Quaternion => parent.conjugate().multiply(child);

function solveArm(side: Side, { forward, outward, twist, elbow, wrist }: ArmPose): Record<string, Quaternion> {
  const shrug = 24 * ease(25, 160, outward) - 2; // the collarbone takes a share of a raised arm, or the shoulder collapses
  const clavicle = turn(0, -side * 0.12 * forward, side * shrug);
  const palmBack = turn(0, -side * (14 - 0.22 * elbow), 0); // a hanging palm faces a little backwards; a runner's thumb is up
  return {
    clavicle,
    upperArm: relative(clavicle, turn(-forward, 0, side * outward).multiply(turn(0, side * twist, 0))),
    forearm: turn(-elbow, 0, 0).multiply(palmBack),
    hand: palmBack.multiply(turn(0, 0, side * wrist)),
  };
}

/** Two-bone inverse kinematics, with the knee over the toes. */
function solveLeg(side: Side, pose: FootPose, pelvisPosition: Vector3, pelvis: Quaternion): Record<string, Quaternion> {
  const flat = turn(0, side * pose.toeOut, 0),
    foot = turn(pose.heelUp, side * pose.toeOut, 0);
  const pivot = pose.heelUp > 0 ? new Vector3(0, BALL_Y - ANKLE_Y, BALL_Z) : new Vector3(0, -ANKLE_Y, HEEL_Z);
  const ankle = new Vector3(pose.x, ANKLE_Y + pose.lift, pose.z)
    .add(pivot.applyRotationQuaternion(flat))
    .subtract(pivot.applyRotationQuaternion(foot));
  const hip = new Vector3(side * LEG.x, LEG.y - PELVIS_Y, LEG.z).applyRotationQuaternion(pelvis).add(pelvisPosition);

  // A knee snaps as it nears straight, so the reach is limited softly. Thigh and calf are equally long.
  const length = LEG.upper + LEG.lower,
    reach = blend(Vector3.Distance(hip, ankle), 0.999 * length, 0.012);
  const bend = Math.acos(clamp(reach / length, 0, 1)) / DEGREE;
  const up = hip.subtract(ankle).normalize();
  const ahead = Vector3.Cross(
    Vector3.Right().applyRotationQuaternion(turn(0, side * 0.6 * pose.toeOut, 0)),
    up,
  ).normalize();
  const straight = Quaternion.RotationQuaternionFromAxis(Vector3.Cross(up, ahead), up, ahead);
  const thigh = straight.multiply(turn(-bend, 0, 0)),
    calf = straight.multiply(turn(bend, 0, 0));
  return {
    thigh: relative(pelvis, thigh),
    calf: relative(thigh, calf),
    foot: relative(calf, foot),
    toes: turn(-Math.max(pose.heelUp, 0) * ease(0.08, 0.01, pose.lift), 0, 0),
  };
}

/** The pelvis's position, and each bone's rotation relative to its parent. */
export function solvePose(pose: Pose): { position: Vector3; rotations: Record<string, Quaternion> } {
  const position = new Vector3(...pose.shift).addInPlaceFromFloats(0, PELVIS_Y, 0);
  const pelvis = turn(...pose.pelvis),
    chest = turn(...pose.chest),
    head = turn(...pose.head);
  const spine = Quaternion.Slerp(pelvis, chest, 0.55),
    neck = Quaternion.Slerp(chest, head, 0.5);
  const rotations: Record<string, Quaternion> = {
    pelvis,
    spine: relative(pelvis, spine),
    chest: relative(spine, chest),
    neck: relative(chest, neck),
    head: relative(neck, head),
  };
  for (const side of SIDES) {
    const limbs = { ...solveArm(side, pose.arm(side)), ...solveLeg(side, pose.foot(side), position, pelvis) };
    for (const [name, rotation] of Object.entries(limbs)) rotations[sided(name, side)] = rotation;
  }
  return { position, rotations };
}
