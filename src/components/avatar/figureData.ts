// Turns a figure's meshes and skeletons into the kernel's plain data.
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Node } from "@babylonjs/core/node.js";
import {
  compact,
  type FigureBones,
  type FigureData,
  findHumanoid,
  type HumanBoneName,
  normalized,
  pickInfluences,
  subtract,
  type Vec3,
  vec3At,
} from "../../kernel/core.js";
import { identityOf } from "../mesh/bones.js";
import type { Surface } from "../mesh/surface.js";
import { humanoidOf } from "./humanoidOf.js";
import { jointOf } from "./rigs.js";

export const isShown = (mesh: AbstractMesh): boolean => mesh.isEnabled() && mesh.isVisible;

/** A bone as one of the figure's meshes knows it. */
export interface Joint {
  mesh: number;
  joint: number;
}

export interface Gathered {
  data: FigureData;
  /** For each mesh, each vertex's point; -1 if no face of the figure has it. */
  pointsOfMesh: Int32Array[];
  /** For each of the data's bones. */
  joints: Joint[];
}

export function gatherFigure(surface: Surface): Gathered {
  const { sources, firstVertices, welded, bindMatrices } = surface;
  const { used, positions: points, indices: triangles } = compact(welded.positions, welded.triangles);
  const numbers = new Int32Array(surface.pointCount).fill(-1);
  used.forEach((point, i) => (numbers[point] = i));
  const pointOfVertex = new Int32Array(welded.pointOfVertex).map((point) => numbers[point]);
  const pointsOfMesh = sources.map((_, s) => pointOfVertex.subarray(firstVertices[s], firstVertices[s + 1]));
  const hidden = new Uint8Array(used.length).fill(1);
  sources.forEach(
    ({ mesh }, s) => isShown(mesh) && pointsOfMesh[s].forEach((point) => point >= 0 && (hidden[point] = 0)),
  );

  const { bones, joints, numberOf } = gatherBones(surface);
  const boneOfJoint = Array.from({ length: surface.jointCount }, (_, joint) => numberOf(surface.boneOf(joint)));
  const frame = bindMatrices[joints[0]?.mesh ?? 0];
  const axes = [0, 4, 8].map((row) => normalized([frame[row], frame[row + 1], frame[row + 2]]));
  const influences = pickInfluences(surface.influences, used);
  influences.joints = influences.joints.map((joint) => boneOfJoint[joint]);
  return { data: { points, triangles, influences, bones, hidden, worldUp: [0, 1, 0], axes }, pointsOfMesh, joints };
}

/** Bones that one node drives are one. The skeleton with the most skin comes first, and so gives the joints their places. */
function gatherBones({ sources, bindMatrices, anchor }: Surface): {
  bones: FigureBones;
  joints: Joint[];
  numberOf(bone?: Bone): number;
} {
  const numbers = new Map<Node, number>();
  const [joints, places, list]: [Joint[], Vec3[], Bone[]] = [[], [], []];
  const largestFirst = [...sources.keys()].sort((a, b) => sources[b].triangles.length - sources[a].triangles.length);
  for (const mesh of largestFirst) {
    sources[mesh].bones.forEach((bone, joint) => {
      if (!bone || numbers.has(identityOf(bone))) return;
      numbers.set(identityOf(bone), list.push(bone) - 1);
      joints.push({ mesh, joint });
      places.push(subtract(jointOf(bone, bindMatrices[mesh]), vec3At(anchor, 0)));
    });
  }
  const numberOf = (bone?: Bone | null): number =>
    bone ? (numbers.get(identityOf(bone)) ?? numberOf(bone.getParent())) : -1;
  const [parents, positions] = [list.map((bone) => numberOf(bone.getParent())), places.flat()];
  const names: FigureBones["names"] = list.map(() => undefined);
  for (const skeleton of new Set(list.map((bone) => bone.getSkeleton()))) {
    for (const [name, bone] of Object.entries(humanoidOf(skeleton) ?? {})) {
      if (numbers.has(identityOf(bone))) names[numberOf(bone)] = name as HumanBoneName;
    }
  }
  // Each mesh's skeleton may have only the bones that it needs.
  const together = names.some(Boolean)
    ? null
    : findHumanoid({ names: list.map(({ name }) => name), parents, positions });
  for (const [name, bone] of Object.entries(together ?? {})) names[bone] = name as HumanBoneName;
  return { bones: { parents, positions, names }, joints, numberOf };
}
