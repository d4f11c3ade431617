import { MeshBody, windOutward } from "../../kernel/core.js";
import { PosedSurface } from "../mesh/posedSurface.js";
import type { Surface } from "../mesh/surface.js";
import type { Scheduler } from "../scheduler.js";
import { SceneCollider } from "./sceneCollider.js";

/** A surface's own triangles, skinned and morphed as they are drawn. */
export class MeshCollider extends SceneCollider {
  private readonly posed: PosedSurface;
  private readonly body: MeshBody;
  private readonly mustBeVisible: boolean;

  constructor(surface: Surface, scheduler: Scheduler, { solid, mustBeVisible }: { solid: boolean; mustBeVisible: boolean }) {
    super();
    const { positions, triangles } = surface.welded;
    this.mustBeVisible = mustBeVisible;
    this.posed = new PosedSurface(surface, scheduler);
    // The hierarchy is built in the bind pose, where limbs are apart, so it suits every other pose.
    this.bodies.push((this.body = new MeshBody(positions, windOutward(positions, triangles), surface.anchor, solid)));
  }

  override dispose(): void {
    super.dispose();
    this.posed.dispose();
  }

  protected pose(): boolean {
    const { posed } = this;
    const { mesh } = posed.surface.sources[0];
    if (mesh.isDisposed() || !mesh.isEnabled() || (this.mustBeVisible && !mesh.isVisible) || !posed.update()) return false;
    if (posed.moved) this.body.moveTo(posed.points, posed.origin, posed.mirrored);
    return true;
  }
}
