import type { Affine } from "../affine.js";

/** What a simulation needs to know of a frame. A cloth keeps one, and rewrites it. */
export interface Stride {
  seconds: number;
  quality: number;
  /** The particles' places in the pose, relative to `origin`. */
  targets: Float32Array;
  readonly origin: Float64Array;
  /** From bind space to the world, for the cloth as a whole. */
  readonly carriage: Affine;
  /** The rigid motion that the cloth does not feel. */
  readonly centre: Float64Array;
  readonly velocity: Float64Array;
  readonly spin: Float64Array;
  readonly gravity: Float64Array;
  readonly wind: Float64Array;
}
