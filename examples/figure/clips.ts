import "@babylonjs/core/Animations/animatable.js";
import { Animation } from "@babylonjs/core/Animations/animation.js";
import { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import type { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { solvePose, type Motion } from "./pose.js";
import type { Rig } from "./rig.js";

const FRAME_RATE = 60;
/** Enough keys for the fastest cycle, and a key every few frames for the slow ones. */
const MAX_KEYS = 140;

/** Samples a motion into an ordinary AnimationGroup on the rig's nodes. */
export function bakeClip(name: string, motion: Motion, rig: Rig): AnimationGroup {
  const frames = motion.seconds * FRAME_RATE,
    spans = Math.min(Math.round(frames), MAX_KEYS);
  const poses = Array.from({ length: spans + 1 }, (_, i) => solvePose(motion.pose((i % spans) / spans)));
  const group = new AnimationGroup(name, rig.skeleton.getScene());

  const addTrack = (bone: string, property: string, type: number, values: (Quaternion | Vector3)[]): void => {
    const track = new Animation(
      `${name} ${bone} ${property}`,
      property,
      FRAME_RATE,
      type,
      Animation.ANIMATIONLOOPMODE_CYCLE,
    );
    track.setKeys(values.map((value, i) => ({ frame: (frames * i) / spans, value })));
    group.addTargetedAnimation(track, rig.nodes.get(bone));
  };
  addTrack(
    "pelvis",
    "position",
    Animation.ANIMATIONTYPE_VECTOR3,
    poses.map((pose) => pose.position),
  );
  for (const bone of rig.nodes.keys()) {
    addTrack(
      bone,
      "rotationQuaternion",
      Animation.ANIMATIONTYPE_QUATERNION,
      poses.map((pose) => pose.rotations[bone]),
    );
  }
  return group;
}
