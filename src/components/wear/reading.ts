// Meshes as the kernel's plain data, with the way back to their vertices and bones.
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import { DrapeError, unnamedBonesOf, vec3At, type WearMesh } from "../../kernel/core.js";
import { type Gathered, gatherFigure } from "../avatar/figureData.js";
import { REQUIRED } from "../avatar/humanoidOf.js";
import { outwardTriangles } from "../fit/outward.js";
import type { Surface } from "../mesh/surface.js";

export interface Reading extends Gathered {
  surface: Surface;
  mesh: WearMesh;
  /** For each of the data's bones. */
  bones: Bone[];
}

export function readSurface(surface: Surface): Reading {
  const gathered = gatherFigure(surface);
  const { data, pointsOfMesh, joints } = gathered;
  const { sourceOfPoint, firstVertices, welded } = surface;
  const triangles = outwardTriangles(surface).map(
    (point) => pointsOfMesh[sourceOfPoint[point]][welded.vertexOfPoint[point] - firstVertices[sourceOfPoint[point]]],
  );
  const { points, influences, bones, axes } = data;
  const rig = bones.names.includes("hips") ? { influences, bones, axes } : undefined;
  return {
    ...gathered,
    surface,
    mesh: { points, triangles, anchor: vec3At(surface.anchor, 0), rig },
    bones: joints.map(({ mesh, joint }) => surface.sources[mesh].bones[joint]!),
  };
}

export function notHumanoidError(subject: string, name: string, bones: Bone[], remedy: string): DrapeError {
  const unnamed = unnamedBonesOf(bones.map((bone) => bone.name ?? ""));
  const fault =
    unnamed.length > 0
      ? `It has no ${unnamed.join(", ")}`
      : `It has no ${REQUIRED.join(", ")} that stand as a person's do`;
  return new DrapeError("INVALID_MESH", `${subject}: "${name}" is not rigged as a humanoid. ${fault}. ${remedy}`);
}
