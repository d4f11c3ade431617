import type { Scene } from "@babylonjs/core/scene.js";
import type { Parameter } from "../../kernel/core.js";
import { CLOTH_BEHAVIOR_PARAMETERS } from "../cloth/clothOptions.js";
import { sceneWindOf, setSceneWind } from "../cloth/sceneWind.js";
import { drapeBehaviorsOf } from "../behavior/drapeBehavior.js";
import { DrapeScene } from "../scene/drapeScene.js";
import { SCENE_PARAMETERS } from "../scene/sceneParameters.js";
import { configureDrape } from "../scene/sceneSettings.js";
import type { VectorLike } from "../scene/vectors.js";
import { changedOptions, type Options } from "./kinds.js";

/** What is saved of the scene itself. */
export const SAVED_SETTINGS: Record<string, Parameter<unknown>> = {
  ...SCENE_PARAMETERS,
  wind: CLOTH_BEHAVIOR_PARAMETERS.wind,
};

/** Those that differ from their defaults. Units that were chosen are kept even so, since they overrule a figure's size. */
export function settingsOf(scene: Scene): Options {
  const { settings, chosen } = DrapeScene.of(scene);
  const changed = changedOptions(SAVED_SETTINGS, { ...settings, unitsPerMetre: 1, wind: sceneWindOf(scene) });
  return chosen.unitsPerMetre === undefined ? changed : { unitsPerMetre: chosen.unitsPerMetre, ...changed };
}

/** Those that are missing go back to their defaults. */
export function setSettings(scene: Scene, settings: Options): void {
  configureDrape(scene, Object.fromEntries(Object.keys(SCENE_PARAMETERS).map((name) => [name, settings[name]])));
  setSceneWind(scene, settings.wind as VectorLike | undefined);
}

/** One model among many must not undo what the application has chosen, nor change what is running already. */
export function settingsForOneModel(scene: Scene, saved: Options): Options {
  return { ...(drapeBehaviorsOf(scene).all.length === 0 && saved), ...settingsOf(scene) };
}
