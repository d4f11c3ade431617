import type { PosedJoints } from "../mesh/posedJoints.js";
import { axisDot, determinant, identity, transformPoint } from "../scene/affine.js";

/** A change of scale below this is rounding. */
const SCALE_TOLERANCE = 0.004;

/** A surface's bind shape, morphed and scaled as the mesh is now. */
export class RestShape {
  readonly points: Float32Array;
  private readonly posed: PosedJoints;
  /** The reference space when the shape was last measured. At first that is bind space itself. */
  private readonly scaled = identity();
  private reshapes = 0;

  constructor(posed: PosedJoints) {
    this.posed = posed;
    this.points = posed.surface.welded.positions.slice();
  }

  /** True if the points have changed. */
  follow(): boolean {
    const { points } = this;
    const { surface, referenceSpace, origin, reshapes } = this.posed;
    if (!this.hasRescaled() && reshapes === this.reshapes) return false;
    this.reshapes = reshapes;
    surface.readPoints(points, surface.bindMatrices);
    for (let i = 0; i < points.length; i += 3) transformPoint(referenceSpace, points, i, points, i, origin);
    return true;
  }

  private hasRescaled(): boolean {
    const { scaled } = this;
    const { referenceSpace } = this.posed;
    let changed = determinant(referenceSpace) * determinant(scaled) < 0;
    for (let a = 0; a < 3; a++) {
      for (let b = a; b < 3; b++)
        changed ||=
          Math.abs(axisDot(referenceSpace, a, b) - axisDot(scaled, a, b)) > SCALE_TOLERANCE * axisDot(scaled, a, a);
    }
    if (changed) scaled.set(referenceSpace);
    return changed;
  }
}
