import type { Skeleton } from "@babylonjs/core/Bones/skeleton.js";
import type { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import {
  CLOTH_PARAMETERS,
  type ClothOptions,
  flagParameter,
  isList,
  numberParameter,
  type Parameter,
  type ParameterTable,
  perVertexParameter,
} from "../../kernel/core.js";
import type { ColliderShape } from "../colliders/shapeCollider.js";
import { componentOf, orVector3, type VectorLike } from "../scene/vectors.js";

export const SIDES = ["top", "bottom", "left", "right", "front", "back"] as const;

export type Side = (typeof SIDES)[number];

/** A predicate gets each vertex's position in the mesh's own space; the vector is reused between calls. */
export type ExplicitPins = Side | ArrayLike<number> | ((position: Vector3, index: number) => boolean);

export type Pins = "auto" | ExplicitPins;

export type Limit = "auto" | number | ArrayLike<number>;

export type ColliderEntry = TransformNode | Skeleton | ColliderShape | { kind: "mesh"; mesh: TransformNode };

export type Colliders = "auto" | readonly (ColliderEntry | "auto")[];

/** {@link CLOTH_BEHAVIOR_PARAMETERS} gives units, ranges and defaults. */
export interface ClothBehaviorOptions extends Omit<
  ClothOptions,
  "pins" | "maxDistance" | "backstop" | "thickness" | "gravity" | "wind"
> {
  pins?: Pins;
  maxDistance?: Limit;
  backstop?: Limit;
  animDrive?: Limit;
  thickness?: "auto" | number;
  colliders?: Colliders;
  proxy?: "auto" | false | number | TransformNode;
  inertia?: number;
  turnInertia?: number;
  maxSpeed?: number;
  maxTurnSpeed?: number;
  blend?: number;
  settleTime?: number;
  lod?: "auto" | boolean;
  lodSize?: number;
  worker?: boolean;
  gravity?: VectorLike;
  wind?: VectorLike;
}

function orAuto<T>(parameter: Parameter<T>, help: string): Parameter<T | "auto"> {
  return {
    ...parameter,
    default: "auto",
    help: `${parameter.help} ${help}`,
    expects: `"auto", ${parameter.expects}`,
    accepts: (value) => value === "auto" || parameter.accepts(value),
  };
}

export const CLOTH_BEHAVIOR_PARAMETERS: ParameterTable<ClothBehaviorOptions> = {
  ...CLOTH_PARAMETERS,
  pins: {
    default: "auto",
    choices: ["auto", ...SIDES],
    help: `${CLOTH_PARAMETERS.pins.help} "auto" pins what carries a garment, and nothing on a mesh that no one wears.`,
    expects: `"auto", ${SIDES.map((side) => `"${side}"`).join(", ")}, a list of vertex indices, or a function of position and index`,
    accepts: (value) =>
      value === "auto" || SIDES.includes(value as Side) || isList(value) || typeof value === "function",
  },
  maxDistance: orAuto(
    CLOTH_PARAMETERS.maxDistance,
    '"auto" grows towards what hangs loose; with automatic pins, one number sets its largest value.',
  ),
  backstop: orAuto(CLOTH_PARAMETERS.backstop, '"auto" keeps a garment from falling into its wearer.'),
  animDrive: orAuto(
    perVertexParameter({
      default: 0,
      min: 0,
      max: Infinity,
      unit: "Hz",
      help: "Keeps the modelled shape, as a spring of this frequency towards the animated pose. 0 is free fabric, Infinity the skinned shape.",
    }),
    '"auto" is 0 on cloth that no one wears. On a garment it keeps the silhouette and leaves the swing.',
  ),
  substeps: {
    ...CLOTH_PARAMETERS.substeps,
    help: `${CLOTH_PARAMETERS.substeps.help} A garment with an anim drive takes half as many.`,
  },
  thickness: orAuto(
    CLOTH_PARAMETERS.thickness,
    '"auto" is 8 mm; on a garment it grows with the wearer\'s size and with coarse faces.',
  ),
  colliders: {
    default: "auto",
    help: '"auto" is the wearer, the garments under this one, every ColliderBehavior, meshes with checkCollisions and any physics bodies. A list replaces all that, unless "auto" is in it.',
    expects: '"auto", or a list of meshes, skeletons and shapes',
    accepts: (value) =>
      value === "auto" ||
      (Array.isArray(value) && value.every((entry) => entry === "auto" || (entry && typeof entry === "object"))),
  },
  proxy: {
    default: "auto",
    help: 'A simpler mesh to simulate, which the drawn one follows. "auto" makes one for a dense, thick or many-piece garment.',
    expects: '"auto", false, an edge length in metres, or a mesh',
    accepts: (value) =>
      value === "auto" ||
      value === false ||
      (typeof value === "number" ? value > 0 && value < Infinity : "getScene" in Object(value)),
  },
  inertia: numberParameter({
    default: 1,
    min: 0,
    max: 1,
    help: "The share of the wearer's travel through the world that the cloth feels.",
  }),
  turnInertia: numberParameter({
    default: 1,
    min: 0,
    max: 1,
    help: "The share of the wearer's turning that the cloth feels.",
  }),
  maxSpeed: numberParameter({
    default: 6,
    min: 0,
    max: Infinity,
    unit: "m/s",
    help: "Faster travel is felt as this fast.",
  }),
  maxTurnSpeed: numberParameter({
    default: 12,
    min: 0,
    max: Infinity,
    unit: "rad/s",
    help: "Faster turning is felt as this fast.",
  }),
  blend: numberParameter({
    default: 1,
    min: 0,
    max: 1,
    help: "Fades what is drawn from the skinned shape, at 0, to the simulated one.",
  }),
  settleTime: numberParameter({
    default: 0,
    min: 0,
    max: 30,
    unit: "s",
    help: "Time simulated before the first drawn frame, and after reset().",
  }),
  lod: orAuto(
    flagParameter({
      default: true,
      help: "Pauses off screen, and loses quality when small on screen or in a crowd. With false, the budget spares it too.",
    }),
    '"auto" is on, but off in lockstep, and only for crowds with no canvas.',
  ),
  lodSize: numberParameter({
    default: 0.15,
    min: 0,
    max: 10,
    help: "Quality falls when the cloth or its wearer is under this share of the view's height. At a fifth of it, a garment is skinned.",
  }),
  worker: flagParameter({
    default: false,
    help: "Simulates on a Web Worker, one frame behind. Pins still meet their bones.",
  }),
  gravity: orVector3(CLOTH_PARAMETERS.gravity),
  wind: orVector3(CLOTH_PARAMETERS.wind),
};

/** The options that are not at their defaults. */
export function keysSetIn(options: Required<ClothBehaviorOptions>): (keyof ClothBehaviorOptions)[] {
  return (Object.keys(CLOTH_BEHAVIOR_PARAMETERS) as (keyof ClothBehaviorOptions)[]).filter((key) => {
    const usual: unknown = CLOTH_BEHAVIOR_PARAMETERS[key].default;
    return Array.isArray(usual)
      ? usual.some((value, k) => componentOf(options[key] as VectorLike, k) !== value)
      : options[key] !== usual;
  });
}

/** Of several Behaviors on one garment, the last that sets an option decides it. Values per vertex are each one's own. */
export function mergeOptions(all: readonly Required<ClothBehaviorOptions>[]): Required<ClothBehaviorOptions> {
  return {
    ...all[0],
    ...Object.fromEntries(all.flatMap((options) => keysSetIn(options).map((key) => [key, options[key]]))),
  };
}
