import type { Scene } from "@babylonjs/core/scene.js";
import { checkOptions } from "../../kernel/core.js";
import { DrapeScene } from "./drapeScene.js";
import { type DrapeSettings, SCENE_PARAMETERS } from "./sceneParameters.js";

export const drapeSettingsOf = (scene: Scene): Readonly<Required<DrapeSettings>> => DrapeScene.of(scene).settings;

/**
 * Changes the given settings of a scene; `undefined` restores a default. New units restart its Behaviors.
 * @example
 * configureDrape(scene, { unitsPerMetre: 100, budget: 4 });
 */
export function configureDrape(scene: Scene, changes: DrapeSettings): void {
  checkOptions(SCENE_PARAMETERS, changes, "configureDrape");
  DrapeScene.of(scene).configure(changes);
}
