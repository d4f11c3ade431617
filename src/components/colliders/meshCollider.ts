import { MeshBody, windOutward } from "../../kernel/core.js";
import { PosedSurface } from "../mesh/posedSurface.js";
import type { Surface } from "../mesh/surface.js";
import type { Scheduler } from "../scheduler.js";
import { type LiveCloth, liveCloths } from "./liveCloths.js";
import { type ColliderView, SceneCollider } from "./sceneCollider.js";

/** A surface's own triangles, skinned, morphed or simulated as they are drawn. */
export class MeshCollider extends SceneCollider {
  private readonly posed: PosedSurface;
  private readonly body: MeshBody;
  private readonly mustBeVisible: boolean;
  /** Its points while the mesh is cloth. */
  private simulated: Float32Array | undefined;

  constructor(surface: Surface, scheduler: Scheduler, { solid, mustBeVisible }: { solid: boolean; mustBeVisible: boolean }) {
    super();
    const { positions, triangles } = surface.welded;
    this.mustBeVisible = mustBeVisible;
    this.posed = new PosedSurface(surface, scheduler);
    // The hierarchy is built in the bind pose, where limbs are apart, so it suits every other pose.
    this.bodies.push((this.body = new MeshBody(positions, windOutward(positions, triangles), surface.anchor, solid)));
  }

  override view(): ColliderView[] {
    return this.posed.surface.sources.map(({ mesh }) => ({ kind: "mesh", node: mesh }));
  }

  override dispose(): void {
    super.dispose();
    this.posed.dispose();
  }

  protected pose(dt: number): boolean {
    const { posed } = this;
    const { mesh } = posed.surface.sources[0];
    if (mesh.isDisposed() || !mesh.isEnabled() || (this.mustBeVisible && !mesh.isVisible)) return false;
    const cloth = liveCloths.get(mesh);
    if (cloth) {
      this.follow(cloth, dt);
    } else {
      if (!posed.update()) return false;
      if (posed.moved || this.simulated) this.body.moveTo(posed.points, posed.origin, posed.mirrored);
      this.simulated = undefined;
    }
    return true;
  }

  private follow(cloth: LiveCloth, dt: number): void {
    const { sources, welded: { vertexOfPoint } } = this.posed.surface;
    const simulated = (this.simulated ??= new Float32Array(3 * vertexOfPoint.length));
    const { surface, origin } = cloth.posed;
    let first = 0;
    for (let s = 0; s < surface.sources.length; s++) if (surface.sources[s].mesh === sources[0].mesh) first = surface.firstVertices[s];
    cloth.update(dt);
    for (let i = 0; i < simulated.length; i++) {
      simulated[i] = cloth.points[3 * surface.welded.pointOfVertex[first + vertexOfPoint[(i / 3) | 0]] + (i % 3)];
    }
    this.body.moveTo(simulated, origin, cloth.posed.mirrored);
  }
}
