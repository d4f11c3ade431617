// What a fix is, apart from how it was found and how it is drawn.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import type { MendedWeights } from "./mendedWeights.js";
import type { PoseDriver } from "./poseDriver.js";
import type { ClippingSearchArguments } from "./options.js";
import type { ClippingReport } from "./report.js";
import type { Counterparts } from "../behavior/counterparts.js";

/** A morph target's way from the influence that it had during the search to one of its ends. */
export interface MorphRange {
  mesh: AbstractMesh;
  target: MorphTarget;
  from: number;
  to: number;
}

/** One morph target of a fix. Of those that apply and follow the same morph, or none, each vertex takes the longest offset. */
export interface Correction {
  /** It applies while all of these are shown; with a `driver`, while any is. */
  worn: AbstractMesh[];
  /** If set, it applies only as far as this morph has gone. */
  morph?: MorphRange;
  /** Set if it lets the mesh out for a layer under it. It then adds to all the others. */
  outward?: boolean;
  /** If set, it is a corrective: an outward one that fades in with the pose of the mesh's skeleton. */
  driver?: PoseDriver;
  /** Three numbers per vertex, in the mesh's own space. */
  offsets: Float32Array;
}

/** Vertices that cannot be seen while all of `worn` are shown. */
export interface Hiding {
  worn: AbstractMesh[];
  hidden: Uint8Array;
}

export interface MeshFix {
  corrections: Correction[];
  hidings: Hiding[];
  weights?: MendedWeights;
  /** The fingerprint of the mesh itself, and of each that it gives way to, when the fix was found. */
  fingerprints: Map<AbstractMesh, number>;
  /** The latest search that the mesh took part in. A saved fix keeps no report. */
  search?: ClippingSearchArguments;
  report?: ClippingReport;
}

export const emptyFix = (): MeshFix => ({ corrections: [], hidings: [], fingerprints: new Map() });

/** All that a fix does to its mesh. */
export const partsOf = ({ corrections, hidings, weights }: MeshFix): { worn: AbstractMesh[] }[] => [
  ...corrections,
  ...hidings,
  ...(weights ? [weights] : []),
];

export type IsWorn = (garment: AbstractMesh) => boolean;

export const isOn: IsWorn = (mesh) => !mesh.isDisposed() && mesh.isEnabled() && mesh.isVisible && mesh.visibility > 0;

export function shareOf({ target, from, to }: MorphRange, influence = target.influence): number {
  return Math.max(0, (influence - from) / (to - from)) || 0;
}

/** The same fix, for a copy of the figure. */
export function copyOfFix(fix: MeshFix, counterparts: Counterparts): MeshFix {
  const remapped = <T extends { worn: object[] }>(part: T): T => ({
    ...part,
    worn: part.worn.map((mesh) => counterparts.of(mesh)),
  });
  const corrections = fix.corrections.map(remapped).map(({ morph, ...correction }) => ({
    ...correction,
    morph: morph && { ...morph, mesh: counterparts.of(morph.mesh), target: counterparts.of(morph.target) },
  }));
  const fingerprints = new Map([...fix.fingerprints].map(([mesh, print]) => [counterparts.of(mesh), print]));
  return {
    corrections,
    hidings: fix.hidings.map(remapped),
    weights: fix.weights && remapped(fix.weights),
    fingerprints,
  };
}
