// Puts saved Behaviors on nodes that have been found already: all of them, or none.
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { checkOptions, describe, DrapeError } from "../../kernel/core.js";
import { meshesAt } from "../mesh/findMeshes.js";
import type { AnyDrapeBehavior } from "../behavior/drapeBehavior.js";
import { applyFix, withMeshes } from "./fixes.js";
import { damaged, type SavedDrape } from "./format.js";
import { putHolds, rememberHolds } from "./holds.js";
import { KINDS, type Options, parametersOf, phaseOf, PHASES } from "./kinds.js";
import { SAVED_SETTINGS, setSettings, settingsOf } from "./settings.js";
import { behaviorsIn, checkScene, type Placed, type Snapshot } from "./snapshot.js";
import { GONE, ValueReader } from "./values.js";

export interface Contents {
  settings: Options;
  snapshots: Snapshot[];
  /** The shapes among the options, each once. */
  shapes: unknown[];
}

export interface Restoring {
  /** Whether the meshes were written out and read in again, so that their bits may differ. */
  areMeshesRewritten?: boolean;
  /** Runs each burst of attaching. */
  around?(attach: () => void): void;
}

/** Decodes and checks. It leaves out the Behaviors of nodes that are undefined, and disables those that need one. */
export function readContents(
  saved: SavedDrape,
  nodes: readonly (TransformNode | undefined)[],
  subject: string,
): Contents {
  const reader = new ValueReader(nodes, saved.shapes, subject);
  const settings = reader.readOptions(saved.settings);
  checkKnown(Object.keys(settings), SAVED_SETTINGS, "scene setting", subject);
  checkOptions(SAVED_SETTINGS, settings, subject);
  const snapshots = saved.behaviors.flatMap(({ type, node, enabled, options, fix, holds = [] }): Snapshot[] => {
    checkKnown([type], Object.fromEntries(KINDS), "Behavior", subject);
    checkKnown(Object.keys(options), parametersOf(KINDS.get(type)!.make({})), `${type} option`, subject);
    if (fix && type !== "ClippingFix") throw damaged(subject, `a ${type} has a clipping fix`);
    if (!nodes[node]) return [];
    const all = Object.entries(reader.readOptions(options)),
      kept = all.filter(([, value]) => value !== GONE);
    return [
      {
        type,
        node: nodes[node],
        enabled: enabled && kept.length === all.length,
        options: Object.fromEntries(kept),
        fix:
          fix &&
          withMeshes(
            fix.saved,
            fix.meshes.map((number) => nodes[number] as AbstractMesh | undefined),
          ),
        holds: holds.flatMap(({ vertices, places, node: holder, bone }) =>
          nodes[holder] ? { vertices, places, node: nodes[holder], bone } : [],
        ),
      },
    ];
  });
  return { settings, snapshots, shapes: reader.shapes };
}

function checkKnown(names: string[], table: object, what: string, subject: string): void {
  const unknown = names.find((name) => !Object.hasOwn(table, name));
  if (unknown === undefined) return;
  const fault = `this release has no ${what} ${describe(unknown.slice(0, 80))}`;
  throw new DrapeError("INVALID_FILE", `${subject}: ${fault}. Update babylon-drape, or mend the name.`);
}

/** Each replaces any Behavior of its kind on the same meshes. If one fails, the scene gets back what it had. */
export async function restoreAsync(
  scene: Scene,
  { settings, snapshots }: Contents,
  subject: string,
  { areMeshesRewritten = false, around = (attach) => attach() }: Restoring = {},
): Promise<AnyDrapeBehavior[]> {
  const made = snapshots.map((snapshot) => ({ ...snapshot, behavior: make(snapshot) }));
  const replaced = rivalsOf(scene, snapshots);
  const settingsBefore = settingsOf(scene);
  const putHoldsBack = rememberHolds(replaced.map(({ behavior }) => behavior));
  const attachAsync = async (these: typeof made): Promise<void> => {
    const attach = (): void => {
      for (const { behavior, node, fix, holds } of these) {
        if (node.isDisposed()) {
          throw new DrapeError("DISPOSED", `${subject}: "${node.name}" was disposed meanwhile. Load it again.`);
        }
        node.addBehavior(behavior, true);
        if (fix) applyFix(node, fix, areMeshesRewritten, subject);
        if (behavior.enabled) putHolds(behavior, holds);
      }
    };
    checkScene(scene, subject);
    around(attach);
    await Promise.all(these.map(({ behavior }) => behavior.whenReadyAsync()));
  };
  try {
    for (const { behavior, node } of [...replaced].reverse()) node.removeBehavior(behavior);
    setSettings(scene, settings);
    const fits = made.filter(({ behavior }) => phaseOf(behavior) === PHASES.fit);
    if (fits.length > 0) await attachAsync(fits);
    await attachAsync(made.filter((one) => !fits.includes(one)));
    return made.map(({ behavior }) => behavior);
  } catch (error) {
    for (const { behavior, node } of made.reverse()) node.removeBehavior(behavior);
    setSettings(scene, settingsBefore);
    await putBackAsync(replaced);
    putHoldsBack();
    throw error;
  }
}

function make({ type, node, enabled, options }: Snapshot): AnyDrapeBehavior {
  try {
    return KINDS.get(type)!.make({ ...options, enabled });
  } catch (cause) {
    if (!(cause instanceof DrapeError)) throw cause;
    throw new DrapeError(
      cause.code,
      cause.message.replace(`${type}Behavior`, () => `${type}Behavior on "${node.name}"`),
      { cause },
    );
  }
}

function rivalsOf(scene: Scene, snapshots: Snapshot[]): Placed[] {
  const keysOf = (type: string, node: TransformNode): string[] =>
    meshesAt(node).map(({ uniqueId }) => `${type} ${uniqueId}`);
  const taken = new Set(snapshots.flatMap(({ type, node }) => keysOf(type, node)));
  return behaviorsIn(scene).filter(({ behavior, node }) => keysOf(behavior.name, node).some((key) => taken.has(key)));
}

async function putBackAsync(replaced: Placed[]): Promise<void> {
  for (const { behavior, node } of replaced) {
    try {
      if (node.isDisposed()) continue;
      node.addBehavior(behavior, true);
      await behavior.whenReadyAsync();
    } catch {
      // It was not running before either, and says why in its own `error`.
    }
  }
}

/** Whatever goes wrong with saved data comes out as a DrapeError that starts with `subject`. */
export function asDrapeError(error: unknown, subject: string): DrapeError {
  if (!(error instanceof DrapeError)) return damaged(subject, String(error), error);
  if (error.message.startsWith(subject)) return error;
  return new DrapeError(error.code, `${subject}: nothing was applied. ${error.message}`, { cause: error });
}
