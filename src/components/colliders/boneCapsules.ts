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
  /** Each capsule's two ends in the world, and its radius, as of the latest frame. */
  readonly posed: { ends: Float64Array; radius: number; isTrunk: boolean }[] = [];
  private readonly drape: DrapeScene;
  private readonly capsules: {
    fit: BoneCapsule;
    mesh: AbstractMesh;
    ends: Float64Array;
    girth: number;
    body: PrimitiveBody;
  }[] = [];
  private readonly world = identity();
  private readonly matrix = identity();
  private readonly shape = {
    kind: "capsule" as const,
    a: [0, 0, 0] as [number, number, number],
    b: [0, 0, 0] as [number, number, number],
    radius: 0,
    radiusB: 0,
  };

  constructor({ anatomy, meshes }: Avatar, drape: DrapeScene, underSkin: boolean) {
    super();
    this.drape = drape;
    for (const fit of anatomy.capsules) {
      const body = new PrimitiveBody(this.shape, !underSkin || fit.isInferred);
      const ends = Float64Array.of(...fit.a, ...fit.b);
      this.capsules.push({ fit, mesh: meshes[fit.mesh], ends, girth: underSkin ? 1 : fit.girth, body });
      this.posed.push({ ends: new Float64Array(6), radius: 0, isTrunk: fit.isTrunk });
      this.bodies.push(body);
    }
  }

  protected pose(): boolean {
    const { matrix, shape, capsules } = this;
    for (let i = 0; i < capsules.length; i++) {
      const { fit, mesh, ends, girth, body } = capsules[i];
      if (i === 0 || mesh !== capsules[i - 1].mesh) {
        if (mesh.isDisposed() || !mesh.skeleton) return false;
        this.drape.pose(mesh.skeleton);
        worldOf(mesh, this.world);
      }
      if (!this.canStandAt(compose(mesh.skeleton!.getTransformMatrices(mesh), this.world, matrix, 16 * fit.joint)))
        return false;
      const scale = girth * Math.cbrt(Math.abs(determinant(matrix)));
      const posed = this.posed[i];
      transformDoubles(matrix, ends, 0, posed.ends, 0);
      transformDoubles(matrix, ends, 3, posed.ends, 3);
      for (let k = 0; k < 3; k++) {
        shape.a[k] = posed.ends[k];
        shape.b[k] = posed.ends[3 + k];
      }
      posed.radius = shape.radius = scale * fit.radius;
      shape.radiusB = scale * fit.radiusB;
      body.moveTo(shape);
    }
    return true;
  }
}
