import { describe, DrapeError } from "../errors.js";
import { checkMesh, type MeshData, type Vec3 } from "../mesh/meshData.js";
import { isVector } from "../parameters.js";
import { MAX_TREE_VERTICES } from "../spatial/triangleTree.js";

export type Primitive =
  | { kind: "sphere"; center: Vec3; radius: number }
  | { kind: "capsule"; a: Vec3; b: Vec3; radius: number; radiusB?: number }
  | { kind: "plane"; point: Vec3; normal: Vec3 }
  | { kind: "box"; center: Vec3; halfExtents: Vec3; rotation?: readonly [number, number, number, number] };

/** Something that cloth cannot enter. A closed mesh has an inside; an open one keeps cloth on the side it came from. */
export type Collider = Primitive | { kind: "mesh"; mesh: MeshData };

const MAX = 1e9;

export function checkCollider(shape: Collider, subject: string): void {
  switch (shape?.kind) {
    case "sphere":
      checkVector(shape, "center", shape.center, subject);
      return checkSize(shape, "radius", shape.radius, subject);
    case "capsule":
      checkVector(shape, "a", shape.a, subject);
      checkVector(shape, "b", shape.b, subject);
      checkSize(shape, "radius", shape.radius, subject);
      return checkSize(shape, "radiusB", shape.radiusB ?? 0, subject);
    case "plane":
      checkVector(shape, "point", shape.point, subject);
      return checkDirection(shape, "normal", shape.normal, 3, subject);
    case "box":
      checkVector(shape, "center", shape.center, subject);
      checkVector(shape, "halfExtents", shape.halfExtents, subject);
      for (let k = 0; k < 3; k++) checkSize(shape, "halfExtents", shape.halfExtents[k], subject);
      return shape.rotation === undefined ? undefined : checkDirection(shape, "rotation", shape.rotation, 4, subject);
    case "mesh":
      return checkMesh(shape.mesh, `${subject}, mesh collider`, MAX_TREE_VERTICES);
    default:
      throw new DrapeError(
        "INVALID_ARGUMENT",
        `${subject}: a collider's kind is ${describe((shape as Collider | undefined)?.kind)}. ` +
          'Give "sphere", "capsule", "plane", "box" or "mesh".',
      );
  }
}

function refuse(shape: Primitive, name: string, value: unknown, subject: string, wanted: string): never {
  throw new DrapeError(
    "INVALID_ARGUMENT",
    `${subject}: the ${shape.kind}'s ${name} is ${describe(value)}. Give ${wanted}.`,
  );
}

function checkVector(shape: Primitive, name: string, value: Vec3, subject: string): void {
  if (!isVector(value, 3, MAX)) refuse(shape, name, value, subject, "three finite numbers");
}

function checkSize(shape: Primitive, name: string, value: number, subject: string): void {
  if (typeof value !== "number" || !(value >= 0 && value <= MAX))
    refuse(shape, name, value, subject, "a finite size of 0 or more");
}

function checkDirection(
  shape: Primitive,
  name: string,
  value: readonly number[],
  length: number,
  subject: string,
): void {
  if (isVector(value, length, MAX) && !isVector(value, length, 1e-12)) return;
  refuse(shape, name, value, subject, `${length} finite numbers that are not all zero`);
}
