import { flipTriangles, MeshBody, windOutward } from "../../kernel/core.js";
import { determinant } from "../affine.js";
import { perShape } from "../mesh/perShape.js";
import { PosedJoints } from "../mesh/posedJoints.js";
import type { Surface } from "../mesh/surface.js";
import type { Scheduler } from "../scheduler.js";
import { type LiveCloth, liveCloths } from "./liveCloths.js";
import { type ColliderView, SceneCollider } from "./sceneCollider.js";

const isMirrored = (surface: Surface): boolean => determinant(surface.bindMatrices[0]) < 0;

const woundOnce = perShape((surface) => ({
  triangles: windOutward(surface.welded.positions, surface.welded.triangles),
  mirrored: isMirrored(surface),
}));

/** The welded faces, counter-clockwise seen from outside. */
export function outwardOf(surface: Surface): Uint32Array {
  const { triangles, mirrored } = woundOnce(surface);
  return mirrored === isMirrored(surface) ? triangles : flipTriangles(triangles);
}

/** A surface's own triangles, skinned, morphed or simulated as they are drawn. */
export class MeshCollider extends SceneCollider {
  private readonly posed: PosedJoints;
  private readonly scheduler: Scheduler;
  private readonly body: MeshBody;
  private readonly mustBeVisible: boolean;
  /** Its points while the mesh is cloth. */
  private simulated: Float32Array | undefined;

  constructor(surface: Surface, scheduler: Scheduler, { solid, mustBeVisible }: { solid: boolean; mustBeVisible: boolean }) {
    super();
    const { positions } = surface.welded;
    this.scheduler = scheduler;
    this.mustBeVisible = mustBeVisible;
    this.posed = new PosedJoints(surface, scheduler);
    const isFlesh = surface.sources[0].skeleton !== undefined;
    const shape = { points: positions, triangles: outwardOf(surface), solid, rigging: this.posed.rigging, isFlesh };
    this.bodies.push((this.body = new MeshBody(shape)));
  }

  override view(): ColliderView[] {
    return this.posed.surface.sources.map(({ mesh }) => ({ kind: "mesh", node: mesh }));
  }

  protected pose(dt: number): boolean {
    const { posed } = this;
    const { mesh } = posed.surface.sources[0];
    if (mesh.isDisposed() || !mesh.isEnabled() || (this.mustBeVisible && !mesh.isVisible)) return false;
    const live = liveCloths.get(mesh);
    if (live) live.neededAt = this.scheduler.frame;
    live?.update(dt);
    const cloth = live?.isDormant ? undefined : live;
    const switches = !cloth !== !this.simulated;
    if (cloth) {
      this.follow(cloth);
    } else {
      if (!posed.update()) {
        this.isBroken = !posed.isFinite;
        return false;
      }
      if (posed.reshaped) this.body.setRest(posed.rigging.rest);
      if (posed.moved || switches) this.body.skinTo(posed.matrices, posed.origin, posed.mirrored);
      this.simulated = undefined;
    }
    if (switches) this.body.rest(true);
    return true;
  }

  private follow(cloth: LiveCloth): void {
    const { sources, welded: { vertexOfPoint } } = this.posed.surface;
    const simulated = (this.simulated ??= new Float32Array(3 * vertexOfPoint.length));
    const { surface, origin } = cloth.posed;
    let first = 0;
    for (let s = 0; s < surface.sources.length; s++) if (surface.sources[s].mesh === sources[0].mesh) first = surface.firstVertices[s];
    for (let i = 0; i < simulated.length; i++) {
      simulated[i] = cloth.points[3 * surface.welded.pointOfVertex[first + vertexOfPoint[(i / 3) | 0]] + (i % 3)];
    }
    this.body.moveTo(simulated, origin, cloth.posed.mirrored);
  }
}
