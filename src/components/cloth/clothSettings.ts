import type { Scene } from "@babylonjs/core/scene.js";
import { CLOTH_PARAMETERS, resolveFabric, type SolverSettings } from "../../kernel/core.js";
import { componentOf } from "../vectors.js";
import type { ClothBehaviorOptions } from "./clothOptions.js";
import { sceneWindOf } from "./sceneWind.js";

const { abs, max } = Math;

/** The height, in metres, of the figure that the default thickness suits. */
export const NOMINAL_HEIGHT = 1.7;
/** A flat face cuts into the curved body that it spans, so a coarse garment keeps this share of an edge clear. */
const CLEARANCE_PER_EDGE = 0.13;
/**
 * A mesh cannot show folds smaller than its edges, and crumples into spikes when it tries. So a garment's bending
 * length, the cube root of rigidity over weight, is at least this share of an edge.
 */
const BENDING_LENGTH_PER_EDGE = 0.5;
/** A garment is sheltered by its wearer and by its own far side, and takes about this share of the air's force. */
const EXPOSURE = 0.4;
const EARTH_GRAVITY = 9.81;

/** The sizes, in metres, that a garment's defaults follow. */
export interface GarmentSize {
  height: number;
  edge: number;
}

/** A cloth's gravity and total wind. Both may be vectors that their owner edits in place, so they are compared each frame. */
export class Weather {
  readonly gravity = new Float64Array(3);
  readonly wind = new Float64Array(3);
  private isInvalid = false;

  /** "invalid" comes once, when they go out of range. The last good values hold until they are mended. */
  follow({ gravity, wind }: Required<ClothBehaviorOptions>, scene: Scene): "same" | "changed" | "invalid" {
    const shared = sceneWindOf(scene);
    let changed = false;
    for (let k = 0; k < 3; k++) {
      const speed = componentOf(wind, k) + componentOf(shared, k);
      if (!(abs(speed) <= 2 * CLOTH_PARAMETERS.wind.max! && abs(componentOf(gravity, k)) <= CLOTH_PARAMETERS.gravity.max!)) {
        if (this.isInvalid) return "same";
        this.isInvalid = true;
        return "invalid";
      }
      changed ||= speed !== this.wind[k] || componentOf(gravity, k) !== this.gravity[k];
    }
    this.isInvalid = false;
    for (let k = 0; k < 3; k++) {
      this.wind[k] = componentOf(wind, k) + componentOf(shared, k);
      this.gravity[k] = componentOf(gravity, k);
    }
    return changed ? "changed" : "same";
  }
}

/**
 * The solver's settings for a Behavior's options. `size` is missing for cloth that no one wears; `inset` is how far
 * the drawn mesh reaches under the simulated one.
 */
export function settingsOf(
  options: Required<ClothBehaviorOptions>,
  weather: Weather,
  size: GarmentSize | undefined,
  inset: number,
): SolverSettings {
  const fabric = { ...resolveFabric(options.fabric) };
  let thickness = CLOTH_PARAMETERS.thickness.default!;
  if (size) {
    thickness = max((thickness * size.height) / NOMINAL_HEIGHT, CLEARANCE_PER_EDGE * size.edge);
    fabric.bendStiffness = max(fabric.bendStiffness, fabric.density * EARTH_GRAVITY * (BENDING_LENGTH_PER_EDGE * size.edge) ** 3);
  }
  return {
    ...options,
    fabric,
    thickness: inset + (options.thickness === "auto" ? thickness : options.thickness),
    airDrag: options.airDrag * (size ? EXPOSURE : 1),
    gravity: [weather.gravity[0], weather.gravity[1], weather.gravity[2]],
    wind: [weather.wind[0], weather.wind[1], weather.wind[2]],
  };
}
