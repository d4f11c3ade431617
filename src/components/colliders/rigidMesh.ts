import { isClosed, MeshBody, type MeshShape, weld, windOutward } from "../../kernel/core.js";
import { determinant, identity, transformPoint } from "../scene/affine.js";
import type { Frame } from "./frames.js";
import { SceneCollider } from "./sceneCollider.js";

/** Triangles as a `RigidMesh` takes them. Any number may share the result. */
export function rigidShapeOf(positions: ArrayLike<number>, indices: ArrayLike<number>): MeshShape {
  const { positions: points, triangles } = weld(Float32Array.from(positions), Uint32Array.from(indices));
  return { points, triangles: windOutward(points, triangles), solid: isClosed(points, triangles) };
}

/** Triangles that keep their shape and follow a transform. */
export class RigidMesh extends SceneCollider {
  private readonly body: MeshBody;
  private readonly frame: Frame;
  private readonly points: Float32Array;
  private readonly origin = new Float64Array(3);
  private readonly posedBy = identity().fill(NaN);

  constructor(shape: MeshShape, frame: Frame) {
    super();
    this.frame = frame;
    this.points = shape.points.slice();
    this.bodies.push((this.body = new MeshBody(shape)));
  }

  protected pose(): boolean {
    const { body, points, origin, posedBy } = this;
    const world = this.frame();
    if (!world || !this.canStandAt(world)) return false;
    let moved = false;
    for (let i = 0; i < 16; i++) moved ||= world[i] !== posedBy[i];
    if (!moved) return true;
    posedBy.set(world);
    for (let k = 0; k < 3; k++) origin[k] = world[12 + k];
    for (let i = 0; i < points.length; i += 3) transformPoint(world, body.shape.points, i, points, i, origin);
    body.moveTo(points, origin, determinant(world) < 0);
    return true;
  }
}
