// Rigid bodies of Babylon's physics (Havok) as colliders. Only types are imported, so physics is never required.
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { PhysicsBody } from "@babylonjs/core/Physics/v2/physicsBody.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { boundsOf, type Collider, type Primitive, ShapedBody } from "../../kernel/core.js";
import { type Affine, axisDot, determinant, identity, transformPoint } from "../affine.js";
import { unitsPerMetreOf, worldOf } from "../world.js";
import type { ColliderRequest } from "./colliderPool.js";
import { FittedPrimitive } from "./fittedPrimitive.js";
import { type Pusher, SceneCollider } from "./sceneCollider.js";

/** By PhysicsShapeType. The other shapes collide by their triangles. */
const PRIMITIVES: Record<number, Primitive["kind"] | undefined> = { 0: "sphere", 1: "capsule", 3: "box" };
/** Cylinders and hulls. Havok keeps these shrunk by a rounding radius, which their bounding box includes. */
const CONVEX = [2, 4];
const DYNAMIC = 2;
const NONE: readonly PhysicsBody[] = [];

export function physicsBodiesOf(scene: Scene): readonly PhysicsBody[] {
  return (scene.getPhysicsEngine?.() as { getBodies?(): PhysicsBody[] } | null)?.getBodies?.() ?? NONE;
}

/** Undefined for a body that nothing bumps into: a trigger, one without a shape, or thin instances. */
export function requestForBody(body: PhysicsBody): ColliderRequest | undefined {
  const { shape, transformNode } = body;
  if (!shape || shape.isTrigger || body.numInstances > 0) return undefined;
  const kind = PRIMITIVES[shape.type];
  const geometry = kind ? undefined : (body.getGeometry() as { positions: ArrayLike<number>; indices: ArrayLike<number> });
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
    const collider = kind
      ? new FittedPrimitive(kind, extent, frame)
      : new RigidMesh(
          { ...geometry!, positions: CONVEX.includes(shape.type) ? filling(geometry!.positions, extent) : geometry!.positions },
          frame,
        );
    collider.pusher = pusherOf(body);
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

function pusherOf(body: PhysicsBody): Pusher | undefined {
  const { mass } = body.getMassProperties();
  if (body.getMotionType() !== DYNAMIC || !mass) return undefined;
  const [impulse, centre] = [new Vector3(), new Vector3()];
  return {
    mass,
    push(momentum) {
      if (body.isDisposed || body.getMotionType() !== DYNAMIC || impulse.fromArray(momentum).lengthSquared() === 0) return;
      body.applyImpulse(impulse.scaleInPlace(unitsPerMetreOf(body.transformNode)), body.getObjectCenterWorldToRef(centre));
    },
  };
}

class RigidMesh extends SceneCollider {
  private readonly local: Float32Array;
  private readonly shape: Collider & { kind: "mesh" };
  private readonly shaped: ShapedBody;
  private readonly frame: () => Affine | undefined;
  private readonly posedBy = new Float64Array(16);

  constructor(
    { positions, indices }: { positions: ArrayLike<number>; indices: ArrayLike<number> },
    frame: () => Affine | undefined,
  ) {
    super();
    this.frame = frame;
    this.local = Float32Array.from(positions);
    this.shape = { kind: "mesh", mesh: { positions: this.local.slice(), indices: Uint32Array.from(indices) } };
    this.shaped = new ShapedBody(this.shape, "A physics body");
    this.bodies.push(this.shaped.body);
  }

  protected pose(): boolean {
    const { local, shape, posedBy } = this;
    const world = this.frame();
    if (!world || !this.canStandAt(world)) return false;
    let moved = false;
    for (let i = 0; i < 16; i++) moved ||= world[i] !== posedBy[i];
    if (!moved) return true;
    posedBy.set(world);
    for (let i = 0; i < local.length; i += 3) transformPoint(world, local, i, shape.mesh.positions, i);
    return this.shaped.tryMoveTo(shape);
  }
}
