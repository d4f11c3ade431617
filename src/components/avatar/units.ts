import type { Bone } from "@babylonjs/core/Bones/bone.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { carrierOf } from "../mesh/bones.js";
import { DrapeScene } from "../scene/drapeScene.js";
import { humanoidOf } from "./humanoidOf.js";

/**
 * Lets a figure's size tell the scene's units, if these meshes are on a humanoid. It may restart the scene's
 * Behaviors, so call it before any work of one's own begins.
 */
export function tellUnits(meshes: readonly AbstractMesh[]): void {
  const skinned = meshes.map((mesh) => (mesh.skeleton ? mesh : carrierOf(mesh)?.skinned)).find(Boolean);
  const bones = skinned && humanoidOf(skinned.skeleton!);
  if (!bones) return;
  const drape = DrapeScene.of(skinned.getScene());
  drape.pose(skinned.skeleton!);
  const world = skinned.computeWorldMatrix(true);
  const placeOf = (bone: Bone): Vector3 => Vector3.TransformCoordinates(bone.getFinalMatrix().getTranslation(), world);
  const [head, hips, thigh, knee] = [bones.head!, bones.hips!, bones.leftUpperLeg!, bones.leftLowerLeg!].map(placeOf);
  // Lengths along the bones hardly change with the pose. A shin is about as long as its thigh.
  const height = Vector3.Distance(head, hips) + 2 * Vector3.Distance(thigh, knee);
  if (height > 0 && height < Infinity) drape.noteFigure(skinned, unitsFor(height));
}

/** Each range holds dolls and giants too. A figure a hundredth of its size has been through an FBX converter. */
const unitsFor = (height: number): number => (height > 500 ? 1000 : height > 20 ? 100 : height > 0.04 ? 1 : 0.01);
