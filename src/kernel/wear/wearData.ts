// What goes into fitting an outfit, and what comes out. All of it is plain data, in the bind pose and in metres.
import type { FigureData } from "../figure/figureData.js";
import type { Skin } from "../mesh/attributes.js";
import type { Vec3 } from "../mesh/meshData.js";

/** A welded surface, counter-clockwise from outside. */
export interface WearMesh {
  points: Float32Array;
  triangles: Uint32Array;
  /** The place in the world that `points` are measured from. */
  anchor: Vec3;
  /** Only a humanoid's. */
  rig?: Pick<FigureData, "influences" | "bones" | "axes">;
}

/** Clothes that a figure came in, and those that it has been given. */
export const OWN_CLOTHES = 1;
export const WORN = 2;

export interface WearBody extends WearMesh {
  /** Per point: `OWN_CLOTHES`, `WORN`, or 0 for skin and for what stands in for it. */
  layers: Uint8Array;
}

export interface Wearer extends WearBody {
  rig: NonNullable<WearMesh["rig"]>;
  /** `points` has each `influence` of `shifts` in it already. */
  morphs: { shifts: Float32Array; influence: number }[];
}

export interface WearGarment extends WearMesh {
  /** The body that it was made for. */
  from?: WearBody;
  /** The joints of the bones that it brings along. */
  joints: Float32Array;
}

export interface WearSettings {
  /** In metres. Left out, it goes by the wearer's size. */
  clearance?: number;
  /** How many bones may move one point. */
  influences: number;
  isRightHanded: boolean;
}

/** What told the shape of the body that a garment was made for. */
export type MadeFor = "from" | "wearer" | "skeleton" | "shape";

export type FitProblem = "inside" | "stretched" | "folded";

export interface FittedGarment {
  /** In the wearer's space, on the wearer as it is morphed now. */
  points: Float32Array;
  /** Its joints count the wearer's bones. */
  skin: Skin;
  /** For each of the wearer's morphs, how far each point goes with it, if any does. */
  morphs: (Float32Array | undefined)[];
  joints: Float32Array;
  /** Its size, as a multiple of what it was. */
  scale: number;
  madeFor: MadeFor;
  /** Per point: the depth in metres, the ratio of lengths, or 1 where a face has turned over. 0 where all is well. */
  problems: Record<FitProblem, Float32Array>;
}
