// Rigid bodies of Babylon's physics (Havok) as colliders. Only types are imported, so physics is never required.
import type { PhysicsBody } from "@babylonjs/core/Physics/v2/physicsBody.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { boundsOf, type Primitive } from "../../kernel/core.js";
import { type Affine, axisDot, determinant, identity } from "../scene/affine.js";
import { unitsPerMetreOf, worldOf } from "../scene/world.js";
import type { ColliderRequest } from "./colliderPool.js";
import { FittedPrimitive } from "./fittedPrimitive.js";
import { pusherOf } from "./physicsPusher.js";
import { RigidMesh, rigidShapeOf } from "./rigidMesh.js";
import type { SceneCollider } from "./sceneCollider.js";

/** By PhysicsShapeType. The other shapes collide by their triangles. */
const PRIMITIVES: Record<number, Primitive["kind"] | undefined> = { 0: "sphere", 1: "capsule", 3: "box" };
/** Cylinders and hulls. Havok keeps these shrunk by a rounding radius, which their bounding box includes. */
const CONVEX = [2, 4];
const NONE: readonly PhysicsBody[] = [];

export function physicsBodiesOf(scene: Scene): readonly PhysicsBody[] {
  return (scene.getPhysicsEngine?.() as { getBodies?(): PhysicsBody[] } | null)?.getBodies?.() ?? NONE;
}

/** Undefined for a trigger or a body without a shape; and for thin instances, which collide by their mesh. */
export function requestForBody(body: PhysicsBody): ColliderRequest | undefined {
  const { shape, transformNode } = body;
  if (!shape || shape.isTrigger || body.numInstances > 0) return undefined;
  const kind = PRIMITIVES[shape.type];
  const geometry = kind
    ? undefined
    : (body.getGeometry() as { positions: ArrayLike<number>; indices: ArrayLike<number> });
  if (geometry?.indices.length === 0) return undefined;
  const world = identity();
  // A physics shape has its node's scale built in.
  const frame = (): Affine | undefined => {
    if (body.isDisposed || transformNode.isDisposed()) return undefined;
    worldOf(transformNode, world);
    const units = unitsPerMetreOf(transformNode);
    const flip = determinant(world) < 0 ? -1 : 1;
    for (let axis = 0; axis < 3; axis++) {
      const size = units * Math.sqrt(axisDot(world, axis, axis)) * (axis === 1 ? flip : 1); // as Matrix.decompose does
      for (let k = 0; k < 3; k++) world[4 * axis + k] /= size;
    }
    return world;
  };
  const create = (): SceneCollider => {
    const { center, extendSize } = shape.getBoundingBox();
    const extent = { centre: center.asArray(), half: extendSize.asArray() };
    const positions = CONVEX.includes(shape.type) ? filling(geometry!.positions, extent) : geometry?.positions;
    const collider = kind
      ? new FittedPrimitive(kind, extent, frame)
      : new RigidMesh(rigidShapeOf(positions!, geometry!.indices), frame);
    collider.pusher = pusherOf(body, world);
    return collider;
  };
  return { owner: body, variant: "physics", create };
}

function filling(positions: ArrayLike<number>, { centre, half }: { centre: number[]; half: number[] }): Float32Array {
  const { min, max } = boundsOf(positions);
  return Float32Array.from(
    positions,
    (value, i) => centre[i % 3] + half[i % 3] * ((2 * (value - min[i % 3])) / (max[i % 3] - min[i % 3] || 1) - 1),
  );
}
