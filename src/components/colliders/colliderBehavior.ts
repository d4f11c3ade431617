import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { choiceParameter, COLLIDER_BODY_PARAMETERS, DrapeError, type ParameterTable } from "../../kernel/core.js";
import { DrapeBehavior, type Running } from "../behavior/drapeBehavior.js";
import { DrapeScene } from "../scene/drapeScene.js";
import { unitsPerMetreOf } from "../scene/world.js";
import { ColliderPool, type ColliderRequest } from "./colliderPool.js";
import { type ColliderKind, requestFor } from "./meshRequests.js";
import type { ColliderView, SceneCollider } from "./sceneCollider.js";

export type { ColliderKind };

export interface ColliderBehaviorOptions {
  shape?: ColliderKind;
  mass?: number;
}

const COLLIDER_PARAMETERS: ParameterTable<ColliderBehaviorOptions> = {
  ...COLLIDER_BODY_PARAMETERS,
  shape: choiceParameter<ColliderKind>({
    default: "auto",
    choices: ["auto", "sphere", "capsule", "box", "plane", "mesh"],
    help: 'A shape that fills the mesh\'s bounding box, or its own triangles. "auto" recognises spheres and boxes. A plane is endless.',
  }),
};

/**
 * Makes a mesh something that the scene's cloth collides with. It follows the mesh's transform, skinning, morph
 * targets and thin instances, works while the mesh is invisible, and stops while it is disabled.
 * @example
 * ball.addBehavior(new ColliderBehavior());
 */
export class ColliderBehavior extends DrapeBehavior<ColliderBehaviorOptions, Running> {
  declare shape: ColliderKind;
  declare mass: number;
  /** With a `mass`: the momentum that cloth gave the mesh in the last frame, in N·s. Add it to your body's. */
  readonly impulse = new Vector3();

  static {
    this.defineOptions(this.prototype, COLLIDER_PARAMETERS);
  }

  constructor(options: ColliderBehaviorOptions & { enabled?: boolean } = {}) {
    super("Collider", COLLIDER_PARAMETERS, options);
  }

  /** Its shape as it stands now, in the scene's world space, whether or not any cloth is near. */
  inspect(): ColliderView[] {
    const node = this.attachedNode;
    const request = node && DrapeScene.of(node.getScene()).part(ColliderPool).offered.get(node);
    if (!request) return [];
    const isThin = request.madeOf!.meshes.some((mesh) => mesh.hasThinInstances);
    if (isThin || request.variant.startsWith("mesh")) return [{ kind: "mesh", node }];
    const collider = request.create();
    const view = collider.update(0, 0) ? collider.view(unitsPerMetreOf(node)) : [];
    collider.dispose();
    return view;
  }

  protected start(node: TransformNode): Running {
    const colliders = DrapeScene.of(node.getScene()).part(ColliderPool);
    if (colliders.offered.has(node))
      throw new DrapeError("INVALID_STATE", `${this.subject}: it has one already. Remove that first.`);
    colliders.offer(node, this.request(node, this.options));
    return { dispose: () => colliders.offer(node, undefined) };
  }

  protected change(_: Running, options: ColliderBehaviorOptions): void {
    const node = this.attachedNode!;
    DrapeScene.of(node.getScene()).part(ColliderPool).offer(node, this.request(node, options));
  }

  private request(node: TransformNode, { shape, mass }: ColliderBehaviorOptions): ColliderRequest {
    const request = requestFor(node, shape!, this.subject);
    if (mass === Infinity) return request;
    const pusher = { mass: mass!, push: (momentum: number[]) => void this.impulse.fromArray(momentum) };
    const create = (): SceneCollider => Object.assign(request.create(), { pusher });
    return { ...request, variant: `${request.variant} ${mass}`, create };
  }
}
