import type { Scene } from "@babylonjs/core/scene.js";
import {
  CLOTH_PARAMETERS,
  type Fabric,
  FABRICS,
  resolveFabric,
  type SolverSettings,
  strengthAt,
} from "../../kernel/core.js";
import { componentOf } from "../scene/vectors.js";
import type { ClothBehaviorOptions } from "./clothOptions.js";
import { sceneWindOf } from "./sceneWind.js";

const { abs, max, min } = Math;

/** The height, in metres, of the figure that the default thickness suits. */
export const NOMINAL_HEIGHT = 1.7;
/** A flat face cuts into the curved body that it spans, so a coarse garment keeps this share of an edge clear. */
const CLEARANCE_PER_EDGE = 0.13;
/**
 * A mesh cannot show folds smaller than its edges, and crumples into spikes when it tries. So a garment's bending
 * length, the cube root of rigidity over weight, is at least this share of an edge.
 */
const BENDING_LENGTH_PER_EDGE = 0.5;
/**
 * The artist has modelled the folds already, and more of them read as crumpled paper. Under a full anim drive, cotton's bending
 * length is at least these shares of an edge and of the wearer's stature. The drive is at half strength at the third, in Hz.
 */
const DRIVEN_LENGTH_PER_EDGE = 0.85;
const DRIVEN_LENGTH_PER_STATURE = 0.1;
const HALF_STIFFENING = 0.3;
/** A garment is sheltered by its wearer and by its own far side, and takes about this share of the air's force. */
const EXPOSURE = 0.4;
const EARTH_GRAVITY = 9.81;

/** What a garment's defaults follow. Lengths are in metres. */
export interface GarmentSize {
  stature: number;
  edge: number;
  /** The mean anim drive, in Hz. */
  drive: number;
}

/** A cloth's gravity and total wind. Both may be vectors that their owner edits in place, so they are compared each frame. */
export class Weather {
  readonly gravity = new Float64Array(3);
  readonly wind = new Float64Array(3);
  private isInvalid = false;

  /** False once, when they go out of range. The last good values hold until they are mended. */
  follow({ gravity, wind }: Required<ClothBehaviorOptions>, scene: Scene): boolean {
    const shared = sceneWindOf(scene);
    for (let k = 0; k < 3; k++) {
      const speed = componentOf(wind, k) + componentOf(shared, k);
      if (!(
        abs(speed) <= 2 * CLOTH_PARAMETERS.wind.max! && abs(componentOf(gravity, k)) <= CLOTH_PARAMETERS.gravity.max!
      )) {
        const wasInvalid = this.isInvalid;
        this.isInvalid = true;
        return wasInvalid;
      }
    }
    this.isInvalid = false;
    for (let k = 0; k < 3; k++) {
      this.wind[k] = componentOf(wind, k) + componentOf(shared, k);
      this.gravity[k] = componentOf(gravity, k);
    }
    return true;
  }
}

/**
 * The solver's settings for a Behavior's options. `size` is missing for cloth that no one wears; `inset` is how far
 * the drawn mesh reaches under its proxy, if it has one.
 */
export function settingsOf(
  options: Required<ClothBehaviorOptions>,
  weather: Weather,
  size: GarmentSize | undefined,
  inset: number | undefined,
): SolverSettings {
  const { friction, damping, gustiness, longRangeAttachments, selfCollision, selfDistance, sleep } = options;
  const fabric = { ...resolveFabric(options.fabric) };
  let thickness = CLOTH_PARAMETERS.thickness.default!;
  if (size) {
    thickness = max((thickness * size.stature) / NOMINAL_HEIGHT, CLEARANCE_PER_EDGE * size.edge);
    fabric.bendStiffness = max(
      fabric.bendStiffness,
      fabric.density * EARTH_GRAVITY * leastBendingLength(fabric, size) ** 3,
    );
  }
  return {
    fabric,
    friction,
    damping,
    gustiness,
    longRangeAttachments,
    selfCollision,
    selfDistance,
    sleep,
    isProxy: size !== undefined && inset !== undefined,
    thickness: (inset ?? 0) + (options.thickness === "auto" ? thickness : options.thickness),
    // Where the rest lengths follow the pose, more substeps only snap the cloth to them harder.
    substeps: Math.ceil(options.substeps * (size && size.drive > HALF_STIFFENING ? 0.5 : 1)),
    airDrag: options.airDrag * (size ? EXPOSURE : 1),
    gravity: [weather.gravity[0], weather.gravity[1], weather.gravity[2]],
    wind: [weather.wind[0], weather.wind[1], weather.wind[2]],
  };
}

/** Limper and stiffer fabrics keep their places either side of cotton. */
function leastBendingLength(fabric: Fabric, { stature, edge, drive }: GarmentSize): number {
  const [own, cotton] = [fabric, FABRICS.cotton].map(({ bendStiffness, density }) =>
    Math.cbrt(bendStiffness / density),
  );
  const driven = min(own / cotton, 1.5) * max(DRIVEN_LENGTH_PER_EDGE * edge, DRIVEN_LENGTH_PER_STATURE * stature);
  return max(BENDING_LENGTH_PER_EDGE * edge, strengthAt(drive, HALF_STIFFENING) * driven);
}
