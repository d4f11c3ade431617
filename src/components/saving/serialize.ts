import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { describe } from "../../kernel/core.js";
import {
  checkLength,
  FORMAT,
  MAX_SAVED_BEHAVIORS,
  type SavedBehavior,
  type SavedDrape,
  type SavedOptions,
  tooManyBehaviors,
  VERSION,
} from "./format.js";
import type { Options } from "./kinds.js";
import { NodeFinder } from "./nodeFinder.js";
import { isScenery } from "./scenery.js";
import { settingsOf } from "./settings.js";
import { behaviorsIn, checkScene, isAlive, type Snapshot, snapshotOf } from "./snapshot.js";
import { GONE, ValueWriter } from "./values.js";

/**
 * The scene's Behaviors, with their painted weights and computed fixes, and its wind and settings, as plain JSON.
 * Colliders on nodes marked `doNotSerialize` are left out.
 * @example
 * const text = JSON.stringify(serializeDrape(scene));
 */
export function serializeDrape(scene: Scene): SavedDrape {
  const subject = "serializeDrape";
  checkScene(scene, subject);
  return writeSaved(scene, snapshotsOf(scene, isAlive, subject), isAlive, subject).saved;
}

export function snapshotsOf(scene: Scene, includes: (node: TransformNode) => boolean, subject: string): Snapshot[] {
  const behaviors = behaviorsIn(scene).filter((placed) => includes(placed.node) && !isScenery(placed));
  if (behaviors.length > MAX_SAVED_BEHAVIORS) throw tooManyBehaviors(behaviors.length, subject);
  return behaviors.map((placed) => snapshotOf(placed, includes, subject));
}

/** `nodes` are those that `saved.nodes` describes. */
export function writeSaved(
  scene: Scene,
  snapshots: Snapshot[],
  includes: (node: TransformNode) => boolean,
  subject: string,
): { saved: SavedDrape; nodes: TransformNode[] } {
  const writer = new ValueWriter(includes);
  const settings = writeOptions(writer, settingsOf(scene));
  const behaviors = snapshots.map((snapshot) => writeBehavior(writer, snapshot, subject));
  const { nodes, shapes } = writer;
  const finder = new NodeFinder(scene, subject);
  const shaped = new Set(snapshots.filter(({ type }) => type !== "Collider").map(({ node }) => node));
  const described = nodes.map((node) => finder.describe(node, !shaped.has(node)));
  const saved: SavedDrape = { format: FORMAT, version: VERSION, settings, nodes: described, shapes, behaviors };
  checkLength(JSON.stringify(saved).length, subject); // better refused now than when the work is gone
  return { saved, nodes };
}

function writeOptions(writer: ValueWriter, options: Options): SavedOptions {
  const written = Object.entries(options).map(([name, value]) => [name, writer.write(value)]);
  return Object.fromEntries(written.filter(([, value]) => value !== GONE));
}

function writeBehavior(
  writer: ValueWriter,
  { type, node, enabled, options, fix, holds }: Snapshot,
  subject: string,
): SavedBehavior {
  const saved: SavedBehavior = { type, node: writer.numberOf(node), enabled, options: writeOptions(writer, options) };
  // A list of colliders does without one of them. A fit cannot do without its target.
  const isWhole = Object.keys(saved.options).length === Object.keys(options).length;
  for (const name of writer.dropped.splice(0)) {
    const outcome = isWhole ? "It is saved without it." : "It is saved as disabled.";
    Logger.Warn(
      `${subject}: the ${type}Behavior on "${node.name}" uses ${describe(name)}, which is disposed or left out. ${outcome}`,
    );
  }
  saved.enabled &&= isWhole;
  if (fix) saved.fix = { meshes: fix.meshes.map((mesh) => writer.numberOf(mesh)), saved: fix.saved };
  if (holds.length > 0) saved.holds = holds.map((hold) => ({ ...hold, node: writer.numberOf(hold.node) }));
  return saved;
}
