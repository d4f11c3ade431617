import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { PrimitiveBody } from "../../kernel/core.js";
import { identity, transformDoubles } from "../scene/affine.js";
import { moved } from "../avatar/anatomy.js";
import type { Avatar } from "../avatar/avatar.js";
import type { DrapeScene } from "../scene/drapeScene.js";
import { lastWorldOf } from "../scene/world.js";
import type { BoneCapsules } from "./boneCapsules.js";
import { ColliderPool, type ColliderRequest } from "./colliderPool.js";
import { SceneCollider } from "./sceneCollider.js";

/** A trunk that lies down reaches this many times its core's radius towards the ground. */
const TRUNK_DEPTH = 1.5;

/**
 * The plane that a figure stands on, square to gravity. It passes under the soles of the bind pose and moves with the
 * figure's root, so it stays down while a clip jumps. It gives way to a figure that lies, swims or climbs below it.
 */
export class Ground extends SceneCollider {
  private readonly drape: DrapeScene;
  private readonly mesh: AbstractMesh;
  private readonly floor: Float64Array;
  private readonly gravity: Float64Array;
  private readonly limbs: BoneCapsules;
  private readonly body: PrimitiveBody;
  private readonly world = identity();
  private readonly place = new Float64Array(3);
  private readonly shape = {
    kind: "plane" as const,
    point: [0, 0, 0] as [number, number, number],
    normal: [0, 1, 0] as [number, number, number],
  };

  /** `gravity` is borrowed, and `limbs` asks for the figure's capsules. */
  constructor(avatar: Avatar, gravity: Float64Array, limbs: ColliderRequest, drape: DrapeScene) {
    super();
    const { mesh } = avatar.anatomy.capsules[0];
    this.drape = drape;
    this.mesh = avatar.meshes[mesh];
    this.floor = Float64Array.from(
      moved(moved(avatar.anatomy.floor, avatar.anatomy.toMesh[mesh]), avatar.restPoseOf(mesh)),
    );
    this.gravity = gravity;
    this.limbs = drape.part(ColliderPool).acquire(limbs) as BoneCapsules;
    this.bodies.push((this.body = new PrimitiveBody(this.shape)));
  }

  override dispose(): void {
    super.dispose();
    this.drape.part(ColliderPool).release(this.limbs);
  }

  protected pose(dt: number): boolean {
    const {
      gravity,
      place,
      limbs,
      shape: { point, normal },
    } = this;
    const strength = Math.sqrt(gravity[0] ** 2 + gravity[1] ** 2 + gravity[2] ** 2);
    if (strength === 0 || !limbs.update(this.drape.frame, dt)) return false;
    transformDoubles(lastWorldOf(this.mesh, this.world), this.floor, 0, place, 0);
    for (let k = 0; k < 3; k++) normal[k] = -gravity[k] / strength;
    let lowest = 0;
    for (let i = 0; i < limbs.capsules.length; i++) {
      const { fit, posed } = limbs.capsules[i];
      for (let at = 0; at < 6; at += 3) {
        let height = fit.isTrunk ? -TRUNK_DEPTH * posed[6] : 0;
        for (let k = 0; k < 3; k++) height += (posed[at + k] - place[k]) * normal[k];
        if (height < lowest) lowest = height;
      }
    }
    for (let k = 0; k < 3; k++) point[k] = place[k] + lowest * normal[k];
    this.body.moveTo(this.shape);
    return true;
  }
}
