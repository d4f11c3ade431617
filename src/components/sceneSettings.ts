import type { Scene } from "@babylonjs/core/scene.js";
import { checkOptions, numberParameter, type ParameterTable, withDefaults } from "../kernel/core.js";
import { drapeBehaviorsOf } from "./registry.js";

/** {@link SCENE_PARAMETERS} gives units, ranges and defaults. */
export interface DrapeSettings {
  unitsPerMetre?: number;
  budget?: number;
}

export const SCENE_PARAMETERS: ParameterTable<DrapeSettings> = {
  unitsPerMetre: numberParameter({
    default: 1,
    min: 1e-6,
    max: 1e6,
    help: "100 for a scene in centimetres. Options stay in metres; places and collider shapes are in the scene's units.",
  }),
  budget: numberParameter({
    default: Infinity,
    min: 0,
    max: Infinity,
    unit: "ms",
    help: "The time that cloth may take of each frame. Past it, quality falls, for the smallest on screen first.",
  }),
};

const DEFAULTS = Object.freeze(withDefaults(SCENE_PARAMETERS, {}));
const settings = new WeakMap<Scene, Readonly<Required<DrapeSettings>>>();

export const drapeSettingsOf = (scene: Scene): Readonly<Required<DrapeSettings>> => settings.get(scene) ?? DEFAULTS;

/**
 * Changes the given settings of a scene; `undefined` restores a default. New units restart its Behaviors.
 * @example
 * configureDrape(scene, { unitsPerMetre: 100, budget: 4 });
 */
export function configureDrape(scene: Scene, changes: DrapeSettings): void {
  checkOptions(SCENE_PARAMETERS, changes, "configureDrape");
  const before = drapeSettingsOf(scene);
  const after = Object.freeze(withDefaults(SCENE_PARAMETERS, { ...before, ...changes }));
  const stale = after.unitsPerMetre === before.unitsPerMetre ? [] : drapeBehaviorsOf(scene).all.filter(({ enabled }) => enabled);
  for (const behavior of [...stale].reverse()) behavior.enabled = false;
  settings.set(scene, after);
  for (const behavior of stale) behavior.enabled = true;
}
