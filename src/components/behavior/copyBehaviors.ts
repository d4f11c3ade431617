// Making a copy's Behaviors from an original's, and adding them in an order in which each finds what it needs.
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { Node } from "@babylonjs/core/node.js";
import type { AnyDrapeBehavior } from "./drapeBehavior.js";
import { isNode } from "../mesh/findMeshes.js";
import { belongsToOneRun } from "../scene/runInSlices.js";
import type { Counterparts } from "./counterparts.js";

export type Options = Record<string, unknown>;

/** A Behavior, and the node that it is for. */
export interface Planned {
  node: Node;
  behavior: AnyDrapeBehavior;
}

/** A Behavior that holds more than its options say. */
export interface FixHolder {
  /** `meshes` pairs each original with its copy. */
  takeFixesFrom(meshes: readonly [Mesh, Mesh][], counterparts: Counterparts): void;
}

/** A Behavior whose options name nodes too deep in them for `remap`. */
interface JointHolder {
  prepareCopy(counterparts: Counterparts): object;
}

export const isFit = (behavior: AnyDrapeBehavior): boolean => "refit" in behavior;

export function optionsOf(behavior: AnyDrapeBehavior): Options {
  const names = [...Object.keys(behavior.parameters), "enabled"].filter((name) => !belongsToOneRun(name));
  return Object.fromEntries(names.map((name) => [name, Reflect.get(behavior, name)]));
}

/** A Behavior of the same class, whose options name the copy's nodes. */
export function copyOf(behavior: AnyDrapeBehavior, options: Options, counterparts: Counterparts): AnyDrapeBehavior {
  const remapped = Object.entries(options).map(([name, value]) => [name, remap(value, counterparts)]);
  return new (behavior.constructor as new (options: object) => AnyDrapeBehavior)({
    ...Object.fromEntries(remapped),
    ...(behavior as Partial<JointHolder>).prepareCopy?.(counterparts),
  });
}

/** `add` adds one, and gives what to wait for if it is a fit. With no fits, all is done before this returns. */
export async function addInOrder(
  plans: readonly Planned[],
  meshes: readonly [Mesh, Mesh][],
  counterparts: Counterparts,
  add: (plan: Planned) => Promise<void> | undefined,
): Promise<void> {
  // The others number the vertices that the fits leave, and a cloth's list looks up the colliders.
  const fits = plans.filter(({ behavior }) => isFit(behavior)).map(add);
  if (fits.length > 0) await Promise.all(fits);
  plans.filter(({ behavior }) => !isFit(behavior) && behavior.name !== "Cloth").forEach(add);
  for (const { behavior } of plans) {
    if ("takeFixesFrom" in behavior) (behavior as unknown as FixHolder).takeFixesFrom(meshes, counterparts);
  }
  plans.filter(({ behavior }) => behavior.name === "Cloth").forEach(add);
}

/** Lists are copied, so that painting one leaves the other. Vectors and shapes stay shared: their owner moves them. */
function remap(value: unknown, counterparts: Counterparts): unknown {
  if (ArrayBuffer.isView(value)) return (value as Float32Array).slice();
  if (Array.isArray(value)) return value.map((item) => remap(item, counterparts));
  const { mesh } = Object(value);
  return isNode(mesh) && !isNode(value)
    ? { ...(value as object), mesh: counterparts.of(mesh) }
    : counterparts.of(value);
}
