// Reads what is worth keeping from running Behaviors. JSON, glTF and code are each written from this.
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { describe, DrapeError, MAX_CLOTH_VERTICES } from "../../kernel/core.js";
import type { ExplicitPins } from "../cloth/clothOptions.js";
import { resolvePins } from "../cloth/pins.js";
import { DrapeBehavior } from "../behavior/drapeBehavior.js";
import { meshesAt, withoutLevels } from "../mesh/findMeshes.js";
import { Surface } from "../mesh/surface.js";
import { type AnyDrapeBehavior, drapeBehaviorsOf } from "../behavior/drapeBehavior.js";
import { SpringBoneBehavior } from "../springs/springBoneBehavior.js";
import { type Fix, fixAt } from "./fixes.js";
import { holdsOf, type KeptHold } from "./holds.js";
import { changedOptions, KINDS, listMeaningOf, type Options, parametersOf, phaseOf } from "./kinds.js";

export interface Snapshot {
  type: string;
  node: TransformNode;
  enabled: boolean;
  /** Those that differ from their defaults, with vertices in place of a predicate. */
  options: Options;
  fix?: Fix;
  holds: KeptHold[];
}

export const isAlive = (node: TransformNode): boolean => !node.isDisposed() && meshesAt(node).length > 0;

export function checkScene(scene: Scene, subject: string): void {
  if (!Array.isArray(scene?.rootNodes)) {
    throw new DrapeError("INVALID_ARGUMENT", `${subject}: the scene is ${describe(scene)}. Give a Babylon Scene.`);
  }
  if (scene.isDisposed)
    throw new DrapeError("DISPOSED", `${subject}: the scene has been disposed. Give one that is in use.`);
}

export interface Placed {
  behavior: AnyDrapeBehavior;
  node: TransformNode;
}

/** The Behaviors on a scene's own nodes, not a container's, in the order in which they are put back. */
export function behaviorsIn(scene: Scene): Placed[] {
  const nodes = new Set([...scene.transformNodes, ...scene.meshes]);
  const attached = drapeBehaviorsOf(scene).all.map((behavior) => ({ behavior, node: behavior.attachedNode! }));
  // Babylon attaches nothing while the scene is loading anything at all.
  const waiting = [...nodes].flatMap((node) =>
    node.behaviors.flatMap((behavior) =>
      behavior instanceof DrapeBehavior && !behavior.attachedNode ? { behavior, node } : [],
    ),
  );
  return [...attached, ...waiting]
    .filter(({ behavior, node }) => KINDS.has(behavior.name) && nodes.has(node))
    .sort((a, b) => phaseOf(a.behavior) - phaseOf(b.behavior));
}

export function snapshotOf(
  { behavior, node }: Placed,
  includes: (node: TransformNode) => boolean,
  subject: string,
): Snapshot {
  const table = parametersOf(behavior);
  const options = changedOptions(table, behavior as unknown as Options);
  if (behavior instanceof SpringBoneBehavior) Object.assign(options, behavior.namedOptions(node));
  for (const [name, value] of Object.entries(options)) {
    if (typeof value !== "function") continue;
    if (listMeaningOf(table[name]) === "vertices") options[name] = verticesOf(value as ExplicitPins, node, subject);
    else delete options[name];
  }
  // It would fail again on loading, and take all the others with it.
  const hasFailed = behavior.enabled && behavior.error !== undefined;
  if (hasFailed)
    Logger.Warn(`${subject}: a ${behavior.name}Behavior that is not running is saved as disabled. ${behavior.error}`);
  const fix = behavior.name === "ClippingFix" ? fixAt(node, includes) : undefined;
  return { type: behavior.name, node, enabled: behavior.enabled && !hasFailed, options, fix, holds: holdsOf(behavior) };
}

export function verticesOf(pins: ExplicitPins, node: TransformNode, subject: string): number[] {
  const about = `${subject}, "${node.name}"`;
  const meshes = withoutLevels(meshesAt(node));
  return Array.from(resolvePins(pins, new Surface(meshes, about, MAX_CLOTH_VERTICES), meshes, about));
}
