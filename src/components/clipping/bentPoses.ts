// Poses for a figure with no clips. Nothing says which way a joint hinges, so each is bent every way, by an amount that
// goes by its place in the skeleton: long limb bones far, short bones and the trunk a little.
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { boundsOf } from "../../kernel/core.js";
import { identityOf } from "../mesh/bones.js";
import type { Pose } from "./clipPoses.js";
import { hashOf } from "./fingerprint.js";
import { once, placementOf, type Rig } from "./rig.js";

const DEGREE = Math.PI / 180;
const LIMB_BEND = 80 * DEGREE;
const LEAST_BEND = 22 * DEGREE;
/** A bone this share of the skeleton's diagonal, or longer, is a limb's. */
const LIMB_SHARE = 1 / 8;
/** Steps of two sequences that fill the unit square evenly (Roberts 2018). */
const STEPS = [0.7548776662, 0.569840291];

export function bentPoses(rig: Rig, count: number): Pose[] {
  const poses = Array.from({ length: rig.skeletons.length > 0 ? count : 0 }, (_, i): Pose => ({
    label: { description: `trial bend ${i + 1}` },
    changes: new Map(),
  }));
  const matrixOf = rig.posed(new Map());
  const placeOf = (bone: Bone): Vector3 => Vector3.FromArray(matrixOf(bone), 12);
  // Copies of a bone in several skeletons must bend alike.
  const bends = new Map<string, Quaternion[]>();
  for (const { bones } of rig.skeletons) {
    const limb = LIMB_SHARE * boundsOf(bones.flatMap((bone) => placeOf(bone).asArray())).diagonal;
    // A walk down from every bone of a chain would take the cube of its length.
    const reachOf = once((bone: Bone): number =>
      Math.max(0, ...bone.children.map((child) => Vector3.Distance(placeOf(bone), placeOf(child)) + reachOf(child))),
    );
    const isTrunk = once(
      (bone: Bone): boolean =>
        bone.children.filter((child) => reachOf(child) > limb).length > 1 || bone.children.some(isTrunk),
    );
    const own = new Set<string>();
    for (const bone of bones) {
      const rest = placementOf(bone.getRestMatrix());
      // A last bone is taken to carry on as the one before it.
      const next = bone.children[0];
      const along = next
        ? next.getRestMatrix().getTranslation()
        : rest.position.applyRotationQuaternion(rest.rotationQuaternion.conjugate());
      const length = Vector3.Distance(placeOf(bone), placeOf(next ?? bone.getParent() ?? bone));
      const range = isTrunk(bone) ? LEAST_BEND : Math.max(LEAST_BEND, LIMB_BEND * Math.min(1, length / limb || 0) ** 2);
      if (own.has(bone.name) || !bends.has(bone.name))
        bends.set(bone.name, bendsOf(along, range, hashOf([bone.name]), poses.length));
      own.add(bone.name);
      poses.forEach(({ changes }, i) =>
        changes.set(identityOf(bone), {
          rotationQuaternion: rest.rotationQuaternion.multiply(bends.get(bone.name)![i]),
        }),
      );
    }
  }
  return poses;
}

function bendsOf(along: Vector3, range: number, seed: number, count: number): Quaternion[] {
  const axis = along.lengthSquared() > 0 ? along.normalizeToNew() : Vector3.Up();
  const east = axis.cross(Math.abs(axis.x) < 0.7 ? Vector3.Right() : Vector3.Up()).normalize();
  const north = axis.cross(east);
  return Array.from({ length: count }, (_, i) => {
    const [round, far] = STEPS.map((step, k) => (((seed >>> (16 * k)) & 0xffff) / 0x10000 + i * step) % 1);
    const hinge = east.scale(Math.cos(2 * Math.PI * round)).add(north.scale(Math.sin(2 * Math.PI * round)));
    return Quaternion.RotationAxis(hinge, range * Math.sqrt(far));
  });
}
