import type { Scene } from "@babylonjs/core/scene.js";
import { checkOption, type Vec3 } from "../../kernel/core.js";
import type { VectorLike } from "../vectors.js";
import { CLOTH_BEHAVIOR_PARAMETERS } from "./clothOptions.js";

const CALM: Vec3 = [0, 0, 0];
const winds = new WeakMap<Scene, VectorLike>();

/**
 * Sets a wind, in m/s, that every cloth in the scene feels on top of its own. A `Vector3` is followed as it changes.
 * @example
 * setSceneWind(scene, [4, 0, 1]);
 */
export function setSceneWind(scene: Scene, wind: VectorLike | undefined): void {
  checkOption(CLOTH_BEHAVIOR_PARAMETERS.wind, "the wind", wind, "setSceneWind");
  winds.set(scene, wind ?? CALM);
}

export const sceneWindOf = (scene: Scene): VectorLike => winds.get(scene) ?? CALM;
