import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { PosedSurface } from "../mesh/posedSurface.js";

export interface LiveCloth {
  readonly posed: PosedSurface;
  /** With an outfit, it collides with its wearer. */
  readonly garment: { readonly outfit: object | undefined };
  /** How far each point may leave its pose. New limits come in a new array. */
  readonly plan: { readonly limits: { readonly maxDistance: Float32Array } };
  /** Where its points are drawn, relative to `posed.origin`. */
  readonly points: Float32Array;
  /** Set while the mesh is left to its skinning, and `points` are out of date. */
  readonly isDormant: boolean;
  /** The last frame in which another cloth lay on it. */
  neededAt: number;
  /** Set whenever a fit reads its drawn vertices, which far cloth does not give. */
  isFollowed: boolean;
  /** Simulates this frame, unless it has already. */
  update(dt: number): void;
}

/** The meshes that are cloth just now. What collides with one meets its simulated shape, so inner layers step first. */
export const liveCloths = new WeakMap<AbstractMesh, LiveCloth>();
