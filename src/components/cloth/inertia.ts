import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { compose, identity, invert, transformDoubles } from "../affine.js";
import { lastWorldOf } from "../world.js";
import type { ClothBehaviorOptions } from "./clothOptions.js";

const { min, sqrt } = Math;

/** Works out the part of a wearer's motion through the world that its cloth is spared. Animation is always felt. */
export class Inertia {
  readonly velocity = new Float64Array(3);
  readonly spin = new Float64Array(3);
  /** The mesh whose world matrix moves the wearer as a whole. */
  private readonly mesh: AbstractMesh;
  private readonly world = identity();
  private readonly undo = identity();
  private readonly motion = identity();

  constructor(mesh: AbstractMesh) {
    this.mesh = mesh;
  }

  /** Notes this frame's motion. Call it on every frame, jumps included. */
  watch(): void {
    const world = lastWorldOf(this.mesh, this.world);
    compose(this.undo, world, this.motion);
    invert(world, this.undo);
  }

  /** `centre` is where the cloth was at the start of the frame. */
  measure(centre: Float64Array, dt: number, options: Required<ClothBehaviorOptions>): void {
    const { motion, velocity, spin } = this;
    transformDoubles(motion, centre, 0, velocity, 0);
    for (let k = 0; k < 3; k++) velocity[k] -= centre[k];
    // The skew part of a small rotation is its axis times its angle.
    spin[0] = (motion[6] - motion[9]) / 2;
    spin[1] = (motion[8] - motion[2]) / 2;
    spin[2] = (motion[1] - motion[4]) / 2;
    keepUnfelt(velocity, dt, options.inertia, options.maxSpeed);
    keepUnfelt(spin, dt, options.turnInertia, options.maxTurnSpeed);
  }
}

/** Turns a frame's displacement into the rate that is left once `share` of it, up to `limit`, has been felt. */
function keepUnfelt(displacement: Float64Array, dt: number, share: number, limit: number): void {
  const rate = sqrt(displacement[0] ** 2 + displacement[1] ** 2 + displacement[2] ** 2) / dt;
  const unfelt = rate > 0 ? 1 - min(share, limit / rate) : 0;
  for (let k = 0; k < 3; k++) displacement[k] = rate > 0 ? (displacement[k] * unfelt) / dt : 0;
}
