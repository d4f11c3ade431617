// A motion that every bake is shown. The clips that it is given may all be calm, or may all stay on the spot.
import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { addScaled, cross, dot, type HumanBoneName, scaled, subtract, type Vec3, vec3At } from "../../kernel/core.js";
import { moved } from "../avatar/anatomy.js";
import { unitsPerMetreOf } from "../scene/world.js";
import type { AvatarBones } from "../springs/foundChains.js";
import type { Joint } from "../springs/springOptions.js";
import type { Take } from "./rehearsal.js";

const { cos, min, PI, sin } = Math;

const SECONDS = 3;
const STRIDES_PER_SECOND = 1.3;
/** In statures: how far it weaves from side to side, and how far it bounces. */
const [WEAVE, BOUNCE] = [0.1, 0.02];
/** In radians: its turn each way, the thigh's swing about its mean, and the knee's bend about its own. */
const [TURN, THIGH, THIGH_MEAN, KNEE] = [0.4, 0.7, 0.3, 0.7];

interface Turn {
  joint: Joint;
  axis: Vector3;
  /** What it turns from, if not from how it is now. */
  from?: Quaternion;
  angleAt(phase: number): number;
}

/** A weaving run, which gathers pace. Anything but a humanoid only weaves, turns and bounces. */
export function runOf(root: TransformNode, stature: number, wearer: AvatarBones | undefined): Take {
  // A figure may have no node of its own. Moving one of its meshes would take that through the others, so it runs on the spot.
  const travels = Number(
    !wearer || wearer.avatar.meshes.every((mesh) => !mesh.skeleton || mesh === root || mesh.isDescendantOf(root)),
  );
  const whole: Turn = { joint: root, axis: Vector3.Up(), angleAt: (phase) => travels * TURN * sin(phase / 2) };
  const turns = [whole, ...(wearer ? legTurnsOf(wearer) : [])].map((turn) => ({
    ...turn,
    before: turn.joint.rotationQuaternion?.clone(),
    angles: turn.joint.rotation.clone(),
  }));
  const position = root.position.clone();
  const toParent = Matrix.Invert(root.parent?.computeWorldMatrix(true) ?? Matrix.Identity());
  const size = travels * stature * unitsPerMetreOf(root);
  const pose = (seconds: number): void => {
    const [phase, pace] = [2 * PI * STRIDES_PER_SECOND * seconds, min(1, seconds)];
    const shift = new Vector3(WEAVE * (1 - cos(phase / 2)), BOUNCE * (1 - cos(2 * phase)), 0).scaleInPlace(pace * size);
    root.position.copyFrom(position).addInPlace(Vector3.TransformNormal(shift, toParent));
    for (const { joint, axis, from, angleAt, before, angles } of turns) {
      const turned = (from ?? before ?? angles.toQuaternion()).multiply(
        Quaternion.RotationAxis(axis, pace * angleAt(phase)),
      );
      if (before) joint.rotationQuaternion = turned;
      else joint.rotation = turned.toEulerAngles();
    }
  };
  const restore = (): void => {
    root.position.copyFrom(position);
    for (const { joint, before, angles } of turns)
      Object.assign(joint, before ? { rotationQuaternion: before } : { rotation: angles });
  };
  return { seconds: SECONDS, pose, restore };
}

function legTurnsOf(wearer: AvatarBones): Turn[] {
  const { bones, points, up, floor } = wearer.avatar.anatomy;
  const numbers = ["UpperLeg", "LowerLeg"].flatMap((part) =>
    ["left", "right"].map((side) => bones.names.indexOf((side + part) as HumanBoneName)),
  );
  if (numbers.includes(-1)) return [];
  // The feet lie ahead of the ankles.
  const [left, right, knee] = numbers.map((bone) => vec3At(bones.positions, bone));
  const across = cross(subtract(left, right), up);
  let ahead = 0;
  for (let point = 0; 3 * point < points.length; point++) {
    const offset = subtract(vec3At(points, point), floor);
    if (dot(offset, up) < dot(subtract(knee, floor), up) / 10) ahead += dot(offset, across);
  }
  const forward = scaled(across, ahead < 0 ? -1 : 1);
  return numbers.map((bone, i) => {
    const [origin, down, front] = [0, 1, 2].map((k) =>
      moved([floor, addScaled(floor, up, -1), addScaled(floor, forward, 1)][k], wearer.spaceOf(bone)),
    );
    const axis: Vec3 = cross(subtract(down, origin), subtract(front, origin));
    const from = new Quaternion();
    wearer.bones[bone].getRestMatrix().decompose(undefined, from);
    const lag = PI * (i % 2);
    const angleAt = (phase: number): number =>
      i < 2 ? THIGH_MEAN + THIGH * sin(phase + lag) : -KNEE * (1.2 + cos(phase + lag));
    return { joint: wearer.joints[bone], axis: Vector3.FromArray(axis).normalize(), from, angleAt };
  });
}
