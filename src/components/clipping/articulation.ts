// Tells the kernel which joints of the layers are the same bone, and how far each hinge has turned in each pose.
import type { Bone } from "@babylonjs/core/Bones/bone.js";
import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import { type Articulation, type Corrective, DisjointSets, pickRows, type Work } from "../../kernel/core.js";
import { humanoidOf } from "../avatar/humanoidOf.js";
import { liveCloths } from "../colliders/liveCloths.js";
import { identityOf } from "../mesh/bones.js";
import { isSkinnedOnCpu } from "../mesh/cpuSkinning.js";
import type { Surface } from "../mesh/surface.js";
import { slotOf } from "./clippingFixBehavior.js";
import { type BoneHinge, hingesOf } from "./hinges.js";
import type { IsWorn } from "./meshFix.js";
import { lineOf, type LocalMatrices, type PoseDriver, PoseReader } from "./poseDriver.js";
import { type Changes, once, type Rig } from "./rig.js";

export interface Articulated {
  articulation: Articulation;
  /** For each of its meshes, one for each of the hinges' drivers, in their order. */
  drivers: PoseDriver[][];
}

const levelsOf = (driver: PoseDriver, skeleton: Skeleton | null, poses: LocalMatrices[]): Float32Array => {
  const reader = new PoseReader(driver, skeleton);
  return Float32Array.from(poses, (localOf) => reader.read(localOf).influence);
};

export const canArticulate = ({ sources }: Surface): boolean =>
  sources.every(({ mesh, skeleton }) => skeleton && !mesh.isAnInstance && !isSkinnedOnCpu(mesh));

/** One for each garment. Those of rank 0 lie on nothing, and get no hinges. */
export function* articulate(
  garments: { surface: Surface; rank: number }[],
  rig: Rig,
  poses: Changes[],
  trials: Changes[],
): Work<Articulated[]> {
  const { numbers, count } = numberBones(rig.skeletons);
  const locals = [...poses, ...trials].map((changes) => rig.localsIn(changes));
  const restOf = rig.posed(new Map());
  const hingesIn = once((skeleton: Skeleton) => hingesOf(skeleton, restOf));
  const nameOf = ({ bone, other }: BoneHinge): string => `${numbers.get(bone)} ${numbers.get(other)}`;
  const numbersAbove = once((bone: Bone) => new Set(lineOf(bone).map((above) => numbers.get(above))));
  const measured = once(({ bone, other, drivers }: BoneHinge) => {
    const [sides, skeleton] = [new Uint8Array(count), bone.getSkeleton()];
    // This takes in the bones that only the layers under it have.
    const isAbove = lineOf(bone).includes(other);
    for (const [one, number] of numbers) {
      if (numbersAbove(one).has(numbers.get(bone))) sides[number] = 1;
      else if (isAbove || numbersAbove(one).has(numbers.get(other))) sides[number] ||= 2;
    }
    return { sides, drivers: drivers.map((driver) => levelsOf(driver, skeleton, locals)) };
  });

  const all = garments.map(({ surface, rank }): Articulated => {
    const { sources, jointCount } = surface;
    const lists = rank > 0 && canArticulate(surface) ? sources.map(({ skeleton }) => hingesIn(skeleton!)) : [[]];
    // Each primitive follows its own skeleton, so a hinge that one of them lacks would open a seam.
    const byName = lists.map((list) => new Map(list.map((hinge) => [nameOf(hinge), hinge])));
    const shared = lists[0].filter((hinge) => byName.every((own) => own.has(nameOf(hinge))));
    const joints = Array.from({ length: jointCount }, (_, joint) => joint);
    return {
      drivers: byName.map((own) => shared.flatMap((hinge) => own.get(nameOf(hinge))!.drivers)),
      articulation: {
        boneOfJoint: Int32Array.from(joints, (joint) => numbers.get(surface.boneOf(joint)!) ?? -1),
        meshOfJoint: Uint32Array.from(joints, (joint) => surface.sourceOfJoint(joint)),
        width: widthOf(surface),
        trials: [],
        hinges: shared.map(measured),
      },
    };
  });
  for (const changes of trials) {
    const matrixOf = rig.posed(changes);
    garments.forEach(({ surface }, i) => all[i].articulation.trials.push(rig.jointsOf(surface, matrixOf)));
    yield 0;
  }
  return all;
}

/** Running cloth has been built on the weights that it has, and would lose its shape and its attachments to others. */
export const keepsWeights = ({ sources }: Surface): boolean => sources.some(({ mesh }) => liveCloths.has(mesh));

function widthOf(surface: Surface): number {
  const widths = surface.sources.map(({ authored, maxInfluences }) =>
    authored.numBoneInfluencers >= maxInfluences ? maxInfluences : 0,
  );
  return keepsWeights(surface) || Math.min(...widths) < 4 ? 0 : Math.min(...widths);
}

/** Bones of different skeletons are one if one node drives both, or they have the same name or the same part in a humanoid. */
function numberBones(skeletons: Skeleton[]): { numbers: Map<Bone, number>; count: number } {
  const bones = skeletons.flatMap((skeleton) => skeleton.bones);
  const [sets, firsts] = [new DisjointSets(bones.length), new Map<unknown, number>()];
  const humanoids = skeletons.length > 1 ? skeletons.flatMap((one) => Object.entries(humanoidOf(one) ?? {})) : [];
  const parts = new Map(humanoids.map(([part, bone]) => [bone, `part ${part}`]));
  bones.forEach((bone, i) => {
    const isUnique = bone.getSkeleton().bones.every((other) => other === bone || other.name !== bone.name);
    for (const key of [identityOf(bone), parts.get(bone) ?? bone, isUnique ? `name ${bone.name}` : bone]) {
      sets.join(i, firsts.get(key) ?? firsts.set(key, i).get(key)!);
    }
  });
  const roots = [...new Set(bones.map((_, i) => sets.find(i)))];
  return { numbers: new Map(bones.map((bone, i) => [bone, roots.indexOf(sets.find(i))])), count: roots.length };
}

/** The correctives that a surface's meshes have now, and that `isWorn` switches on, as the kernel takes them. */
export function correctivesOn(surface: Surface, rig: Rig, poses: Changes[], isWorn: IsWorn): Corrective[] {
  const locals = poses.map((changes) => rig.localsIn(changes));
  return surface.sources.flatMap(({ mesh }, s) => {
    const first = surface.firstVertices[s];
    const { pointOfVertex, vertexOfPoint } = surface.welded;
    return (slotOf(mesh)?.drawn?.targets.entries ?? []).flatMap(({ correction: { driver, worn, offsets }, moved }) => {
      if (!driver || !worn.some(isWorn)) return [];
      const own = moved.filter((vertex) => vertexOfPoint[pointOfVertex[first + vertex]] === first + vertex);
      const points = own.map((vertex) => pointOfVertex[first + vertex]);
      return { points, offsets: pickRows(offsets, 3, own), levels: levelsOf(driver, mesh.skeleton, locals) };
    });
  });
}
