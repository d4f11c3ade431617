// babylon-drape/inspector: panels for Babylon's Inspector.
import type { Scene } from "@babylonjs/core/scene.js";
import type { InspectorOptions, InspectorToken } from "@babylonjs/inspector";
import { describe, DrapeError } from "../kernel/core.js";

export { DrapeInspectorService } from "./service.js";

/**
 * Opens Babylon's Inspector with the panels. With webpack or Vite, React and the Inspector are loaded only now.
 * @param options Those of Babylon's `ShowInspector`.
 * @returns A token whose `dispose()` closes it. It also closes with the scene.
 * @example
 * const { showDrapeInspector } = await import("babylon-drape/inspector");
 * await showDrapeInspector(scene);
 */
export async function showDrapeInspector(
  scene: Scene,
  options: Partial<InspectorOptions> = {},
): Promise<InspectorToken> {
  if (scene?.getClassName?.() !== "Scene") {
    throw new DrapeError(
      "INVALID_ARGUMENT",
      `showDrapeInspector: the scene is ${describe(scene)}. Give a Babylon Scene.`,
    );
  }
  const { show } = await import("./show.js");
  if (scene.isDisposed)
    throw new DrapeError("DISPOSED", "showDrapeInspector: the scene has been disposed. Give a live one.");
  return show(scene, options);
}
