import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";

/** The rest pose, a moment of a clip, a trial bend of the joints, or morph targets at ends of their range. */
export interface ClippingPose {
  description: string;
  animationGroup?: AnimationGroup;
  frame?: number;
  /** The first of `morphWeights`. */
  morphTarget?: MorphTarget;
  influence?: number;
  /** Each morph target that the pose moves, the one that counts most first. */
  morphWeights?: { morphTarget: MorphTarget; influence: number }[];
}

/** A connected patch of a mesh that is through another layer, or too near it, in at least one pose. */
export interface ClippingRegion {
  /** The mesh that gives way: the inner one, unless `move` is "outer". */
  mesh: AbstractMesh;
  /** The meshes of the layer that it clips. */
  against: AbstractMesh[];
  vertices: Uint32Array;
  /** How far through each of `vertices` gets, in metres. */
  depths: Float32Array;
  /** In m², at rest. */
  area: number;
  /** How far through its worst vertex gets, in metres. Negative if it is only nearer than the clearance. */
  depth: number;
  worstPose: ClippingPose;
}

export interface ClippingReport {
  /** What was found, deepest first. */
  regions: ClippingRegion[];
  /** What is left with every layer on. If nothing was fixed, the same as `regions`. */
  remaining: ClippingRegion[];
  /** How many poses and ends of morph targets were looked at, the rest pose among them. */
  poses: number;
  /** How many steps of the search were worked out, and how many were kept from the run before. */
  computed: number;
  reused: number;
  milliseconds: number;
  toString(): string;
}

const REGIONS_LISTED = 10;

export function makeReport(facts: Omit<ClippingReport, "toString">): ClippingReport {
  const { regions, remaining, poses, milliseconds } = facts;
  const area = (squareMetres: number): string => `${(1e4 * squareMetres).toFixed(1)} cm²`;
  const list = (title: string, all: ClippingRegion[]): string[] => [
    `${title}: ${all.length} regions, ${area(all.reduce((sum, region) => sum + region.area, 0))}`,
    ...all
      .slice(0, REGIONS_LISTED)
      .map(
        ({ mesh, against, depth, worstPose, ...region }) =>
          `  "${mesh.name}" against "${against[0].name}": ${area(region.area)}, ` +
          `${(1000 * depth).toFixed(1)} mm deep in ${worstPose.description}`,
      ),
  ];
  const lines = (): string[] => [
    `${poses} poses in ${Math.round(milliseconds)} ms`,
    ...list("Found", regions),
    ...(remaining === regions ? [] : list("Left", remaining)),
  ];
  return { ...facts, toString: () => lines().join("\n") };
}
