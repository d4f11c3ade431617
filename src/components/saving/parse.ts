import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { checkOptions, type ParameterTable } from "../../kernel/core.js";
import { nodeParameter } from "../fit/fitOptions.js";
import type { AnyDrapeBehavior } from "../behavior/drapeBehavior.js";
import { readSaved, type SavedDrape } from "./format.js";
import { NodeFinder } from "./nodeFinder.js";
import { asDrapeError, readContents, restoreAsync } from "./restore.js";
import { settingsForOneModel } from "./settings.js";
import { checkScene } from "./snapshot.js";

export interface ParseDrapeOptions {
  root?: TransformNode;
}

export const PARSE_PARAMETERS: ParameterTable<ParseDrapeOptions> = {
  root: /* @__PURE__ */ nodeParameter("Where the scene has several copies of the model, the root of the one to dress."),
};

/** The latest parse of each scene. The next waits for it, so that neither undoes the other's work. */
const queues = new WeakMap<Scene, Promise<unknown>>();

/**
 * Puts what {@link serializeDrape} saved on the same model, loaded afresh, and resolves to the Behaviors once they are
 * ready. Each replaces any of its kind on the same meshes. If anything is wrong, it rejects and nothing is applied.
 * @param saved The value, its JSON text, or the bytes of a file of that.
 * @example
 * await parseDrapeAsync(scene, await (await fetch("avatar.drape.json")).text());
 */
export async function parseDrapeAsync(
  scene: Scene,
  saved: SavedDrape | string | ArrayBuffer | ArrayBufferView,
  options: ParseDrapeOptions = {},
): Promise<AnyDrapeBehavior[]> {
  const subject = "parseDrapeAsync";
  checkScene(scene, subject);
  checkOptions(PARSE_PARAMETERS, options, subject);
  const checked = readSaved(saved, subject);
  const applyAsync = async (): Promise<AnyDrapeBehavior[]> => {
    try {
      checkScene(scene, subject);
      const nodes = new NodeFinder(scene, subject, options.root).find(checked.nodes);
      const contents = readContents(checked, nodes, subject);
      if (options.root) contents.settings = settingsForOneModel(scene, contents.settings);
      return await restoreAsync(scene, contents, subject);
    } catch (error) {
      throw asDrapeError(error, subject);
    }
  };
  const done = queues.get(scene)?.then(applyAsync) ?? applyAsync();
  const settled: Promise<unknown> = done
    .catch(() => undefined)
    .then(() => queues.get(scene) === settled && queues.delete(scene));
  queues.set(scene, settled);
  return done;
}
