import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { PosedSurface } from "../mesh/posedSurface.js";

export interface LiveCloth {
  readonly posed: PosedSurface;
  /** Where its points are drawn, relative to `posed.origin`. */
  readonly points: Float32Array;
  /** Set while the mesh is left to its skinning, and `points` are out of date. */
  readonly isDormant: boolean;
  /** The last frame in which another cloth lay on it. */
  neededAt: number;
  /** Simulates this frame, unless it has already. */
  update(dt: number): void;
}

/** The meshes that are cloth just now. What collides with one meets its simulated shape, so inner layers step first. */
export const liveCloths = new WeakMap<AbstractMesh, LiveCloth>();
