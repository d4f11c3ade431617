import type { Quaternion } from "@babylonjs/core/Maths/math.vector.js";
import { type Collider, DrapeError, type MeshData, ShapedBody } from "../../kernel/core.js";
import { isVectorObject, type VectorLike } from "../scene/vectors.js";
import { SceneCollider } from "./sceneCollider.js";

/** A shape in the scene's world space and units. It is read every frame: change its fields to move it. */
export type ColliderShape =
  | { kind: "sphere"; center: VectorLike; radius: number }
  | { kind: "capsule"; a: VectorLike; b: VectorLike; radius: number; radiusB?: number }
  | { kind: "plane"; point: VectorLike; normal: VectorLike }
  | {
      kind: "box";
      center: VectorLike;
      halfExtents: VectorLike;
      rotation?: Quaternion | readonly [number, number, number, number];
    }
  | { kind: "mesh"; mesh: MeshData };

type Fields = Record<string, unknown>;

/** Copies a shape into `plain`, with tuples for Babylon's vectors. It reuses the tuples that are there. */
export function toKernelShape(
  shape: ColliderShape,
  plain: Fields = {},
  tuples: Record<string, number[]> = {},
): Collider {
  for (const key in shape) {
    const value = (shape as Fields)[key];
    if (isVectorObject(value)) value.toArray((plain[key] = tuples[key] ??= []));
    else plain[key] = value;
  }
  return plain as Collider;
}

export class ShapeCollider extends SceneCollider {
  private readonly shape: ColliderShape;
  private readonly shaped: ShapedBody;
  private readonly plain: Fields = {};
  private readonly tuples: Record<string, number[]> = {};

  constructor(shape: ColliderShape, subject: string, unitsPerMetre: number) {
    super();
    this.shape = shape;
    this.shaped = new ShapedBody(toKernelShape(shape), subject, unitsPerMetre);
    this.bodies.push(this.shaped.body);
  }

  protected pose(): boolean {
    try {
      return this.shaped.tryMoveTo(toKernelShape(this.shape, this.plain, this.tuples));
    } catch (error) {
      if (!(error instanceof DrapeError)) throw error;
      this.isBroken = true; // it is out of the scene until its fields make sense again
      return false;
    }
  }
}
