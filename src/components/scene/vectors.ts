import type { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { Parameter, Vec3 } from "../../kernel/core.js";

/** A `Vector3` or an `[x, y, z]` tuple. */
export type VectorLike = Vector3 | Vec3;

export const isVectorObject = (value: unknown): value is Vector3 =>
  typeof (value as Vector3 | undefined)?.x === "number";

export function componentOf(vector: VectorLike, k: number): number {
  return isVectorObject(vector) ? (k === 0 ? vector.x : k === 1 ? vector.y : vector.z) : vector[k];
}

export const toTuple = (vector: VectorLike): Vec3 => [
  componentOf(vector, 0),
  componentOf(vector, 1),
  componentOf(vector, 2),
];

/** The same parameter, taking a `Vector3` too. */
export function orVector3(parameter: Parameter<Vec3 | undefined>): Parameter<VectorLike | undefined> {
  return {
    ...parameter,
    expects: `a Vector3 or ${parameter.expects}`,
    accepts: (value) => parameter.accepts(isVectorObject(value) ? toTuple(value) : value),
  };
}
