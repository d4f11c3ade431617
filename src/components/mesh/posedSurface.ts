import { Skinner } from "../../kernel/core.js";
import type { DrapeScene } from "../scene/drapeScene.js";
import { corrected } from "./correctiveTargets.js";
import { PosedJoints } from "./posedJoints.js";
import type { Surface } from "./surface.js";

/** A surface's points where Babylon would draw them this frame: morphed, skinned and in the world, less `origin`. */
export class PosedSurface extends PosedJoints {
  readonly points: Float32Array;
  private readonly skin: Skinner;
  /** What was last skinned. */
  private shape = this.rigging.rest;
  private skinnedReshapes = 0;
  private isSkinned = false;

  constructor(surface: Surface, drape: DrapeScene) {
    super(surface, drape);
    this.points = new Float32Array(3 * surface.pointCount);
    this.skin = new Skinner(this.rigging);
  }

  /** False, leaving `points` as they were, if a transform is not finite or has a scale of 0. */
  override update(): boolean {
    if (!this.updateJoints()) return false;
    this.updatePoints();
    return true;
  }

  /** The first half of `update`, which leaves `points` out of date. */
  updateJoints(): boolean {
    if (!super.update()) return false;
    if (this.moved) this.isSkinned = false;
    return true;
  }

  updatePoints(): void {
    const { surface, rigging } = this;
    const shape = corrected(surface, rigging.rest);
    this.moved = !this.isSkinned || shape !== this.shape;
    if (this.reshapes !== this.skinnedReshapes || shape !== this.shape || shape !== rigging.rest)
      this.skin.setRest((this.shape = shape));
    if (this.moved) this.skin.pose(this.matrices, this.points);
    this.skinnedReshapes = this.reshapes;
    this.isSkinned = true;
  }

  dispose(): void {
    this.skin.dispose();
  }
}
