import { numberParameter, type ParameterTable } from "../../kernel/core.js";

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
    help: "100 for a scene in centimetres. Left out, a humanoid's size tells it. Options stay in metres; places and collider shapes are in the scene's units.",
  }),
  budget: numberParameter({
    default: Infinity,
    min: 0,
    max: Infinity,
    unit: "ms",
    help: "The time that cloth may take of each frame. Past it, quality falls, for the smallest on screen first.",
  }),
};
