import { Skinner } from "../../kernel/core.js";
import type { Scheduler } from "../scheduler.js";
import { PosedJoints } from "./posedJoints.js";
import type { Surface } from "./surface.js";

/** A surface's points where Babylon would draw them this frame: morphed, skinned and in the world, less `origin`. */
export class PosedSurface extends PosedJoints {
  readonly points: Float32Array;
  private readonly skin: Skinner;

  constructor(surface: Surface, scheduler: Scheduler) {
    super(surface, scheduler);
    this.points = new Float32Array(3 * surface.pointCount);
    this.skin = new Skinner(this.rigging);
  }

  /** False, leaving `points` as they were, if a transform is not finite or has a scale of 0. */
  override update(): boolean {
    if (!super.update()) return false;
    if (this.reshaped) this.skin.setRest(this.rigging.rest);
    if (this.moved) this.skin.pose(this.matrices, this.points);
    return true;
  }

  dispose(): void {
    this.skin.dispose();
  }
}
