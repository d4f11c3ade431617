// What a fix is, apart from how it was found and how it is drawn.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { MorphTarget } from "@babylonjs/core/Morph/morphTarget.js";
import type { ClippingSearchArguments } from "./options.js";
import type { ClippingReport } from "./report.js";

/** A morph target's way from the influence that it had during the search to one of its ends. */
export interface Slider {
  mesh: AbstractMesh;
  target: MorphTarget;
  from: number;
  to: number;
}

/** One morph target of a fix. Of those that apply and follow the same slider, or none, each vertex takes the longest offset. */
export interface Correction {
  /** It applies while all of these are shown. */
  worn: AbstractMesh[];
  /** If set, it applies only as far as this slider has gone. */
  slider?: Slider;
  /** Set if it lets the mesh out for a layer under it. It then adds to all the others. */
  outward?: boolean;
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
  /** The fingerprint of the mesh itself, and of each that it gives way to, when the fix was found. */
  fingerprints: Map<AbstractMesh, number>;
  /** The latest search that the mesh took part in. A saved fix keeps no report. */
  search?: ClippingSearchArguments;
  report?: ClippingReport;
}

export const emptyFix = (): MeshFix => ({ corrections: [], hidings: [], fingerprints: new Map() });

/** Starts the name of every morph target that a fix adds, so that one baked into a file is not taken for a slider. */
export const TARGET_PREFIX = "ClippingFix: ";

export const isOn = (mesh: AbstractMesh): boolean => !mesh.isDisposed() && mesh.isEnabled() && mesh.isVisible && mesh.visibility > 0;

export function shareOf({ target, from, to }: Slider): number {
  return Math.max(0, (target.influence - from) / (to - from)) || 0;
}
