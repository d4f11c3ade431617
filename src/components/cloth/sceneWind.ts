import type { Scene } from "@babylonjs/core/scene.js";
import { checkOption } from "../../kernel/core.js";
import { DrapeScene } from "../scene/drapeScene.js";
import type { VectorLike } from "../scene/vectors.js";
import { CLOTH_BEHAVIOR_PARAMETERS } from "./clothOptions.js";

/**
 * Sets a wind, in m/s, that every cloth in the scene feels on top of its own. A `Vector3` is followed as it changes.
 * @example
 * setSceneWind(scene, [4, 0, 1]);
 */
export function setSceneWind(scene: Scene, wind: VectorLike | undefined): void {
  checkOption(CLOTH_BEHAVIOR_PARAMETERS.wind, "the wind", wind, "setSceneWind");
  DrapeScene.of(scene).wind = wind ?? [0, 0, 0];
}

export const sceneWindOf = (scene: Scene): VectorLike => DrapeScene.of(scene).wind;
