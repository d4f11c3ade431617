import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Node } from "@babylonjs/core/node.js";
import {
  choiceParameter,
  COLLIDER_BODY_PARAMETERS,
  DrapeError,
  isClosed,
  MAX_TREE_VERTICES,
  type ParameterTable,
} from "../../kernel/core.js";
import { TARGET_PREFIX } from "../clipping/meshFix.js";
import { DrapeBehavior, type Running } from "../drapeBehavior.js";
import { meshesOf } from "../mesh/findMeshes.js";
import { MeshSource } from "../mesh/meshSource.js";
import { Surface } from "../mesh/surface.js";
import { Scheduler } from "../scheduler.js";
import { unitsPerMetreOf } from "../world.js";
import type { ColliderRequest } from "./colliderPool.js";
import { FittedPrimitive, recognise } from "./fittedPrimitive.js";
import { MeshCollider } from "./meshCollider.js";
import type { ColliderView, SceneCollider } from "./sceneCollider.js";

export type ColliderKind = "auto" | "sphere" | "capsule" | "box" | "plane" | "mesh";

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

/** An order over every fit, and under what is drawn. */
const UNDER_FIX = Number.MAX_VALUE;

/** How to make a collider of a node's meshes. They are checked now, so that `create` does not fail in mid-frame. */
export function requestFor(node: Node, kind: ColliderKind, subject: string): ColliderRequest {
  const surface = new Surface(meshesOf(node, subject), subject, MAX_TREE_VERTICES);
  const thin = surface.sources.find(({ mesh }) => mesh.hasThinInstances)?.mesh;
  if (thin) {
    throw new DrapeError("INVALID_MESH", `${subject}: "${thin.name}" has thin instances, which cannot collide. Use instances or shapes.`);
  }
  const [first] = surface.sources;
  const rigid = surface.sources.length === 1 && !first.skeleton;
  if (!rigid && kind !== "auto" && kind !== "mesh") {
    throw new DrapeError(
      "INVALID_OPTION",
      `${subject}: a ${kind} cannot follow a mesh that is skinned or in several parts. Use the shape "mesh".`,
    );
  }
  // A clipping fix may come before the collider or after it, so it has no say in the shape. Its targets follow the mesh's own.
  const source = rigid ? new MeshSource(first.mesh, subject, MAX_TREE_VERTICES, UNDER_FIX) : first;
  const { morphTargetManager: morphs, geometry } = source.authored;
  const hasOwnMorphs = morphs?.numTargets && !morphs.getTarget(0).name?.startsWith(TARGET_PREFIX);
  const keepsShape = rigid && !hasOwnMorphs && !geometry!.isVertexBufferUpdatable("position");
  const chosen = kind === "auto" ? (keepsShape && recognise(source)) || "mesh" : kind;
  const create = (): SceneCollider => {
    if (chosen !== "mesh") return FittedPrimitive.around(source, chosen);
    const solid = isClosed(surface.welded.positions, surface.welded.triangles);
    return new MeshCollider(surface, Scheduler.of(node.getScene()), { solid, mustBeVisible: false });
  };
  return { owner: node, variant: chosen, create };
}

/**
 * Makes a mesh something that the scene's cloth collides with. It follows the mesh's transform, skinning and morph
 * targets, works while the mesh is invisible, and stops while it is disabled.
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
    const request = node && Scheduler.of(node.getScene()).colliders.offered.get(node);
    if (!request) return [];
    if (request.variant.startsWith("mesh")) return [{ kind: "mesh", node }];
    const collider = request.create();
    const view = collider.update(0, 0) ? collider.view(unitsPerMetreOf(node)) : [];
    collider.dispose();
    return view;
  }

  protected start(node: TransformNode): Running {
    const { colliders } = Scheduler.of(node.getScene());
    if (colliders.offered.has(node))
      throw new DrapeError("INVALID_STATE", `${this.subject}: it has one already. Remove that first.`);
    colliders.offer(node, this.request(node, this.options));
    return { dispose: () => colliders.offer(node, undefined) };
  }

  protected change(_: Running, options: ColliderBehaviorOptions): void {
    const node = this.attachedNode!;
    Scheduler.of(node.getScene()).colliders.offer(node, this.request(node, options));
  }

  private request(node: TransformNode, { shape, mass }: ColliderBehaviorOptions): ColliderRequest {
    const request = requestFor(node, shape!, this.subject);
    if (mass === Infinity) return request;
    const pusher = { mass: mass!, push: (momentum: number[]) => void this.impulse.fromArray(momentum) };
    return { owner: node, variant: `${request.variant} ${mass}`, create: () => Object.assign(request.create(), { pusher }) };
  }
}
