import { flipTriangles, MeshBody, Skinner, windOutward } from "../../kernel/core.js";
import { determinant } from "../scene/affine.js";
import { perShape } from "../mesh/perShape.js";
import { corrected, hasCorrectors } from "../mesh/correctiveTargets.js";
import { PosedJoints } from "../mesh/posedJoints.js";
import type { Surface } from "../mesh/surface.js";
import type { DrapeScene } from "../scene/drapeScene.js";
import { type LiveCloth, liveCloths } from "./liveCloths.js";
import { type ColliderView, SceneCollider } from "./sceneCollider.js";

const isMirrored = (surface: Surface): boolean => determinant(surface.bindMatrices[0]) < 0;

const woundOnce = perShape((surface) => ({
  triangles: windOutward(surface.welded.positions, surface.welded.triangles),
  mirrored: isMirrored(surface),
}));

/** The welded faces, counter-clockwise seen from outside. */
function outwardOf(surface: Surface): Uint32Array {
  const { triangles, mirrored } = woundOnce(surface);
  return mirrored === isMirrored(surface) ? triangles : flipTriangles(triangles);
}

export interface MeshColliderOptions {
  solid: boolean;
  /** Some of the surface's welded faces, counter-clockwise seen from outside. By default, all of them. */
  triangles?: Uint32Array;
  mustBeVisible?: boolean;
  /** With false it keeps to its skinning while it is cloth. */
  followsCloth?: boolean;
  /** With true it is not there at all while it is cloth. */
  yieldsToCloth?: boolean;
}

/** A surface's own triangles, skinned, morphed or simulated as they are drawn. */
export class MeshCollider extends SceneCollider {
  private readonly posed: PosedJoints;
  private readonly drape: DrapeScene;
  private readonly body: MeshBody;
  private readonly mustBeVisible: boolean;
  private readonly followsCloth: boolean;
  private readonly yieldsToCloth: boolean | undefined;
  /** The body skins only the chunks that cloth comes near. Cloth and correctives need all the points worked out here. */
  private mover: "joints" | "correctives" | "cloth" = "joints";
  private points: Float32Array | undefined;
  private followed: { surface: Surface; points: Int32Array } | undefined;
  private skin: Skinner | undefined;

  constructor(surface: Surface, drape: DrapeScene, options: MeshColliderOptions) {
    super();
    const { solid, triangles = outwardOf(surface), mustBeVisible = false, followsCloth = true } = options;
    const { positions } = surface.welded;
    this.drape = drape;
    this.mustBeVisible = mustBeVisible;
    this.followsCloth = followsCloth;
    this.yieldsToCloth = options.yieldsToCloth;
    this.posed = new PosedJoints(surface, drape);
    const isFlesh = surface.sources[0].skeleton !== undefined;
    const shape = { points: positions, triangles, solid, rigging: this.posed.rigging, isFlesh };
    this.bodies.push((this.body = new MeshBody(shape)));
  }

  override view(): ColliderView[] {
    return this.posed.surface.sources.map(({ mesh }) => ({ kind: "mesh", node: mesh }));
  }

  override dispose(): void {
    super.dispose();
    this.skin?.dispose();
  }

  protected pose(dt: number): boolean {
    const { posed } = this;
    const { sources } = posed.surface;
    let live: LiveCloth | undefined;
    let isPresent = false;
    for (let s = 0; s < sources.length; s++) {
      const { mesh } = sources[s];
      if (mesh.isDisposed()) return false;
      isPresent ||= mesh.isEnabled() && (!this.mustBeVisible || mesh.isVisible);
      if (this.followsCloth) live ??= liveCloths.get(mesh);
    }
    if (!isPresent || (live && this.yieldsToCloth)) return false;
    if (live) live.neededAt = this.drape.frame;
    live?.update(dt);
    const cloth = live?.isDormant ? undefined : live;
    const mover = cloth ? "cloth" : hasCorrectors(posed.surface) ? "correctives" : "joints";
    const switches = mover !== this.mover;
    if (cloth) {
      this.follow(cloth);
    } else {
      const { reshapes } = posed;
      if (!posed.update()) {
        this.isBroken = !posed.isFinite;
        return false;
      }
      if (posed.reshapes !== reshapes) this.body.setRest(posed.rigging.rest);
      if (posed.moved || switches) {
        if (mover === "joints") this.body.skinTo(posed.matrices, posed.origin, posed.mirrored);
        else this.body.moveTo(this.skinned(), posed.origin, posed.mirrored);
      }
    }
    this.mover = mover;
    if (switches) this.body.rest(true);
    return true;
  }

  private skinned(): Float32Array {
    const { surface, rigging, matrices } = this.posed;
    this.skin ??= new Skinner(rigging);
    this.skin.setRest(corrected(surface, rigging.rest));
    this.skin.pose(matrices, (this.points ??= new Float32Array(rigging.rest.length)));
    return this.points;
  }

  /** Its meshes that are not part of the cloth are skinned. */
  private follow(cloth: LiveCloth): void {
    const { surface, origin, mirrored } = cloth.posed;
    if (this.followed?.surface !== surface) this.followed = { surface, points: pointsIn(surface, this.posed.surface) };
    const { points } = this.followed;
    const simulated = (this.points ??= new Float32Array(3 * points.length));
    if (points.includes(-1) && this.posed.update()) {
      this.skinned();
      for (let i = 0; i < simulated.length; i++) simulated[i] += this.posed.origin[i % 3] - origin[i % 3];
    }
    for (let point = 0; point < points.length; point++) {
      if (points[point] >= 0)
        for (let k = 0; k < 3; k++) simulated[3 * point + k] = cloth.points[3 * points[point] + k];
    }
    this.body.moveTo(simulated, origin, mirrored);
  }
}

/** For each point of `own`, the same point of the cloth; -1 if its mesh is not part of that. */
function pointsIn(cloth: Surface, own: Surface): Int32Array {
  const places = own.sources.map(({ mesh }) => cloth.sources.findIndex((source) => source.mesh === mesh));
  const points = new Int32Array(own.pointCount).fill(-1);
  places.forEach((place, s) => {
    for (let vertex = 0; place >= 0 && vertex < own.sources[s].vertexCount; vertex++) {
      points[own.welded.pointOfVertex[own.firstVertices[s] + vertex]] =
        cloth.welded.pointOfVertex[cloth.firstVertices[place] + vertex];
    }
  });
  return points;
}
