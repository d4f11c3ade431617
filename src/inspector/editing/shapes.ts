// Collider shapes as things with a place, a turn and a size, which is how a gizmo sees them.
import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { type ColliderShape, toKernelShape } from "../../components/colliders/shapeCollider.js";
import type { Primitive } from "../../kernel/core.js";

export const SHAPE_KINDS = ["sphere", "capsule", "box", "plane"] as const;

export type EditableShape = ColliderShape & { kind: Primitive["kind"] };

export const isEditableShape = (entry: object): entry is EditableShape =>
  SHAPE_KINDS.includes((entry as Primitive).kind);

/** A copy, with tuples for vectors. */
export const plainShape = (shape: EditableShape): Primitive => structuredClone(toKernelShape(shape)) as Primitive;

export function newShape(kind: Primitive["kind"], centre: Vector3, radius: number): Primitive {
  const at = (rise: number): [number, number, number] => [centre.x, centre.y + rise, centre.z];
  if (kind === "sphere") return { kind, center: at(0), radius };
  if (kind === "capsule") return { kind, a: at(-radius), b: at(radius), radius: radius / 2 };
  return kind === "box"
    ? { kind, center: at(0), halfExtents: [radius, radius, radius] }
    : { kind, point: at(0), normal: [0, 1, 0] };
}

/** A capsule's length and a plane's normal are along y. */
export function placementOf(shape: Primitive): { position: Vector3; rotation: Quaternion } {
  const upTo = (way: Vector3): Quaternion =>
    way.length() > 0
      ? Quaternion.FromUnitVectorsToRef(Vector3.Up(), way.normalize(), new Quaternion())
      : new Quaternion();
  if (shape.kind === "plane")
    return { position: Vector3.FromArray(shape.point), rotation: upTo(Vector3.FromArray(shape.normal)) };
  if (shape.kind === "capsule") {
    const [a, b] = [Vector3.FromArray(shape.a), Vector3.FromArray(shape.b)];
    return { position: Vector3.Center(a, b), rotation: upTo(b.subtract(a)) };
  }
  const rotation =
    shape.kind === "box" && shape.rotation ? Quaternion.FromArray(shape.rotation).normalize() : new Quaternion();
  return { position: Vector3.FromArray(shape.center), rotation };
}

/** The shape at another placement, scaled along its own axes. A radius takes whichever of its axes was scaled most. */
export function placed(shape: Primitive, position: Vector3, rotation: Quaternion, scaling: Vector3): Primitive {
  const [x, y, z] = scaling.asArray().map(Math.abs);
  const most = (...factors: number[]): number => factors.reduce((a, b) => (Math.abs(b - 1) > Math.abs(a - 1) ? b : a));
  const up = Vector3.Up().applyRotationQuaternion(rotation);
  const center = position.asArray();
  if (shape.kind === "sphere") return { ...shape, center, radius: shape.radius * most(x, y, z) };
  if (shape.kind === "plane") return { ...shape, point: center, normal: up.asArray() };
  if (shape.kind === "box") {
    const half = shape.halfExtents;
    return { ...shape, center, halfExtents: [x * half[0], y * half[1], z * half[2]], rotation: rotation.asArray() };
  }
  const reach = up.scale((y * Vector3.Distance(Vector3.FromArray(shape.a), Vector3.FromArray(shape.b))) / 2);
  return {
    ...shape,
    a: position.subtract(reach).asArray(),
    b: position.add(reach).asArray(),
    radius: shape.radius * most(x, z),
    ...(shape.radiusB !== undefined && { radiusB: shape.radiusB * most(x, z) }),
  };
}
