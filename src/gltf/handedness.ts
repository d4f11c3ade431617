// A glTF model stands mirrored in x in a scene of the other handedness. What is in world space must go with it.
import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { KINDS, listMeaningOf, type Options, parametersOf } from "../components/saving/kinds.js";
import type { Contents } from "../components/saving/restore.js";
import { SAVED_SETTINGS } from "../components/saving/settings.js";
import { isShape } from "../components/saving/values.js";
import { isVectorObject } from "../components/scene/vectors.js";
import { isVector, type MeshData, MultiresSculpt, type Parameter } from "../kernel/core.js";

const negated = (value: number): number => 0 - value;

/** A vector, or a rotation as a quaternion. Anything else is left for the Behavior to refuse. */
function mirrored(value: unknown): unknown {
  const numbers = isVectorObject(value) ? value.asArray() : value;
  if (!isVector(numbers, 3, Infinity) && !isVector(numbers, 4, Infinity)) return value;
  const [x, y, z, w] = Array.from(numbers as number[]);
  const result = w === undefined ? [negated(x), y, z] : [x, negated(y), negated(z), w];
  return isVectorObject(value) ? (w === undefined ? Vector3 : Quaternion).FromArray(result) : result;
}

function mirroredMesh({ positions, indices, faceSizes }: MeshData): MeshData {
  // Reversing the whole list turns every face round, whatever its size.
  return {
    positions: Float32Array.from(positions, (value, i) => (i % 3 === 0 ? negated(value) : value)),
    indices: Uint32Array.from(indices).reverse(),
    ...(faceSizes && { faceSizes: Uint32Array.from(faceSizes).reverse() }),
  };
}

function mirrorShape(shape: unknown): void {
  if (!isShape(shape)) return;
  for (const [key, value] of Object.entries(shape)) if (key !== "halfExtents") shape[key] = mirrored(value);
  if ((shape.mesh as MeshData | undefined)?.positions) shape.mesh = mirroredMesh(shape.mesh as MeshData);
}

/** A chain of springs has one direction, or one for each joint. */
function mirrorGravity(chain: { gravityDirection?: unknown } | undefined): void {
  const given = chain?.gravityDirection;
  if (Array.isArray(given)) chain!.gravityDirection = Array.isArray(given[0]) ? given.map(mirrored) : mirrored(given);
}

function mirrorOptions(options: Options, table: Record<string, Parameter<unknown>>): void {
  for (const [name, value] of Object.entries(options)) {
    if (listMeaningOf(table[name]) === "vector") options[name] = mirrored(value);
    if (name === "chains" && Array.isArray(value)) value.forEach(mirrorGravity);
    if (!(value instanceof MultiresSculpt)) continue;
    // Detail is held in frames that do not mirror, so the finest level stands in for the whole sculpt.
    options[name] = new MultiresSculpt(mirroredMesh(value.evaluate(value.topLevel)));
    options.levels ??= value.topLevel;
  }
}

export function mirrorWorld({ settings, snapshots, shapes }: Contents): void {
  mirrorOptions(settings, SAVED_SETTINGS);
  for (const { type, options } of snapshots) mirrorOptions(options, parametersOf(KINDS.get(type)!.make({})));
  shapes.forEach(mirrorShape);
}
