// What goes into reading a figure, and what comes out. All of it is plain data, in the bind pose and in metres.
import type { Vec3 } from "../mesh/meshData.js";
import type { Influences } from "../mesh/skin.js";
import type { HumanBoneName } from "./humanoid.js";

/** The bones of all the figure's skeletons. Of several with one name, the first gives the joint's place. */
export interface FigureBones {
  parents: ArrayLike<number>;
  positions: ArrayLike<number>;
  names: (HumanBoneName | undefined)[];
}

/** Every mesh of a figure, as one welded surface. */
export interface FigureData {
  points: Float32Array;
  triangles: Uint32Array;
  /** Its joints count the bones. -1, as an unsigned number, is no bone. */
  influences: Influences;
  bones: FigureBones;
  /** 1 for a point of a mesh that is not drawn just now. It holds nothing down. */
  hidden: Uint8Array;
  /** A humanoid stands along one of the axes that it was modelled on. Any other rig is taken to stand upright in the world. */
  worldUp: Vec3;
  axes: Vec3[];
}

/** What a vertex was taken to be. */
export const VERTEX_KINDS = ["body", "extremity", "fitted", "prop", "hanging", "trim"] as const;
export type VertexKind = (typeof VERTEX_KINDS)[number];

/** Skin, or clothes that stand in for it. */
export const BODY = 0;
/** The head, hands and feet, and what they wear or hold. */
export const EXTREMITY = 1;
/** Clothes that lie on the body. */
export const FITTED = 2;
/** It stands off the body, but is not cloth: a pack, a sword, a tail. */
export const PROP = 3;
export const HANGING = 4;
/** A piece that follows hanging cloth: a button, a pocket, a ruffle. */
export const TRIM = 5;

export interface BodyCapsule {
  bone: number;
  a: Vec3;
  b: Vec3;
  /** These keep it just under the skin. */
  radius: number;
  radiusB: number;
  /** The skin's mean radius, as a multiple of those. */
  girth: number;
  /** Set where no skin was modelled, so that the capsule is all the body that there is. */
  isInferred: boolean;
  isTrunk: boolean;
}

/** Why a part hangs. */
export type Looseness = "spans the legs" | "stands off the body" | "is wide of its limb";

/** A connected stretch of cloth that hangs. */
export interface HangingPart {
  points: Uint32Array;
  piece: number;
  why: Looseness;
  /** Along the cloth, from what carries it. */
  length: number;
}

export interface FigureReading {
  isHumanoid: boolean;
  up: Vec3;
  /** The lowest point of the soles. */
  floor: Vec3;
  /** The height of a person with limbs and a trunk like these, whatever the size of the head. */
  stature: number;
  capsules: BodyCapsule[];
  /** The rest are per point. */
  kinds: Uint8Array;
  /** How far it may swing from its skinned place. */
  maxDistance: Float32Array;
  /** Its distance from the body, and the direction away from that. Infinity and zero if there is no body. */
  gaps: Float32Array;
  outward: Float32Array;
  /** The part of the figure that it follows: see limbs.ts. */
  zones: Uint8Array;
  /** Pieces are the connected parts of the surface. */
  pieceOfPoint: Uint32Array;
  /** Per piece: 1 for what a hand holds. */
  isHeld: Uint8Array;
  parts: HangingPart[];
  /** For each piece of trim, the piece that it follows. */
  hosts: Map<number, number>;
  /** For each piece with cloth that hangs, the pieces near that cloth, and which side of it they lie on. */
  neighbours: Map<number, Map<number, "under" | "over">>;
}
