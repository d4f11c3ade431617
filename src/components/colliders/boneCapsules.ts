import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { PrimitiveBody } from "../../kernel/core.js";
import { compose, determinant, identity, transformDoubles } from "../scene/affine.js";
import type { BoneCapsule } from "../avatar/anatomy.js";
import type { Avatar } from "../avatar/avatar.js";
import type { DrapeScene } from "../scene/drapeScene.js";
import { worldOf } from "../scene/world.js";
import { SceneCollider } from "./sceneCollider.js";

/**
 * A capsule in each limb of a figure. `underSkin` ones back up its mesh colliders: they give thin or folded limbs a core
 * that cloth cannot get into, and stand in where no skin was modelled. The others stand for the body alone.
 */
export class BoneCapsules extends SceneCollider {
  readonly capsules: {
    fit: BoneCapsule;
    mesh: AbstractMesh;
    body: PrimitiveBody;
    /** Its two ends and their radii: in the mesh's space, and in the world as of the latest frame. */
    own: Float64Array;
    posed: Float64Array;
  }[] = [];
  private readonly drape: DrapeScene;
  private readonly world = identity();
  private readonly matrix = identity();

  constructor({ anatomy, meshes }: Avatar, drape: DrapeScene, underSkin: boolean) {
    super();
    this.drape = drape;
    for (const fit of anatomy.capsules) {
      const { a, b, radius, radiusB } = fit;
      const girth = underSkin ? 1 : fit.girth;
      const body = new PrimitiveBody({ kind: "capsule", a, b, radius }, !underSkin || fit.isInferred);
      const own = Float64Array.of(...a, ...b, girth * radius, girth * radiusB);
      this.capsules.push({ fit, mesh: meshes[fit.mesh], body, own, posed: own.slice() });
      this.bodies.push(body);
    }
  }

  protected pose(): boolean {
    const { matrix, capsules } = this;
    for (let i = 0; i < capsules.length; i++) {
      const { fit, mesh, body, own, posed } = capsules[i];
      if (i === 0 || mesh !== capsules[i - 1].mesh) {
        if (mesh.isDisposed() || !mesh.skeleton) return false;
        this.drape.pose(mesh.skeleton);
        worldOf(mesh, this.world);
      }
      if (!this.canStandAt(compose(mesh.skeleton!.getTransformMatrices(mesh), this.world, matrix, 16 * fit.joint)))
        return false;
      const scale = Math.cbrt(Math.abs(determinant(matrix)));
      for (let end = 0; end < 2; end++) {
        transformDoubles(matrix, own, 3 * end, posed, 3 * end);
        posed[6 + end] = scale * own[6 + end];
      }
      body.moveCapsuleTo(posed);
    }
    return true;
  }
}
