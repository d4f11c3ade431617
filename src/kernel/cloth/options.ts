import { isList } from "../errors.js";
import type { Vec3 } from "../mesh/meshData.js";
import {
  checkOptions,
  flagParameter,
  numberParameter,
  type ParameterTable,
  perVertexParameter,
  vectorParameter,
} from "../parameters.js";
import { type Fabric, type FabricName, FABRICS } from "./fabric.js";

export const MAX_CLOTH_VERTICES = 500_000;

/** What can change while the cloth runs. {@link CLOTH_PARAMETERS} gives units, ranges and defaults. */
export interface ClothSettings {
  fabric?: FabricName | Partial<Fabric>;
  thickness?: number;
  friction?: number;
  damping?: number;
  gravity?: Vec3;
  wind?: Vec3;
  gustiness?: number;
  airDrag?: number;
  substeps?: number;
  longRangeAttachments?: boolean;
  selfCollision?: boolean;
  selfDistance?: number;
  sleep?: boolean;
}

export interface ClothOptions extends ClothSettings {
  pins?: ArrayLike<number>;
  maxDistance?: number | ArrayLike<number>;
  backstop?: number | ArrayLike<number>;
}

const cotton = FABRICS.cotton;

export const FABRIC_PARAMETERS: ParameterTable<Fabric> = {
  density: numberParameter({ default: cotton.density, min: 1e-3, max: 1e3, unit: "kg/m²", help: "Mass per area." }),
  stretchStiffness: numberParameter({
    default: cotton.stretchStiffness,
    min: 1e-3,
    max: Infinity,
    unit: "N/m",
    help: "Resistance to stretching along the warp and weft.",
  }),
  shearStiffness: numberParameter({
    default: cotton.shearStiffness,
    min: 0,
    max: Infinity,
    unit: "N/m",
    help: "Resistance to skewing the weave.",
  }),
  bendStiffness: numberParameter({
    default: cotton.bendStiffness,
    min: 0,
    max: Infinity,
    unit: "N·m",
    help: "Bending rigidity per width.",
  }),
  friction: numberParameter({ default: cotton.friction, min: 0, max: 100, help: "Coulomb coefficient." }),
};

const FABRIC_NAMES = Object.keys(FABRICS);

export const CLOTH_PARAMETERS: ParameterTable<ClothOptions> = {
  fabric: {
    default: "cotton",
    choices: FABRIC_NAMES,
    help: "A preset, or measured values. Missing values are cotton's.",
    expects: `one of ${FABRIC_NAMES.map((name) => `"${name}"`).join(", ")}, or an object of measured values`,
    accepts: (value) =>
      FABRIC_NAMES.includes(value as string) || (typeof value === "object" && value !== null && !isList(value)),
  },
  pins: {
    default: [],
    help: "Vertices that follow the animated pose exactly.",
    expects: "a list of vertex indices",
    accepts: isList,
  },
  maxDistance: perVertexParameter({
    default: Infinity,
    min: 0,
    max: Infinity,
    unit: "m",
    help: "How far a vertex may leave the animated pose. 0 pins it.",
  }),
  backstop: perVertexParameter({
    default: Infinity,
    min: 0,
    max: Infinity,
    unit: "m",
    help: "How far a vertex may sink behind the animated pose, against its normal.",
  }),
  thickness: numberParameter({
    default: 0.008,
    min: 0,
    max: 10,
    unit: "m",
    help: "The gap kept to colliders. Raise it if skin shows.",
  }),
  friction: numberParameter({
    default: undefined,
    min: 0,
    max: 100,
    help: "Coulomb coefficient against colliders. Overrides the fabric's.",
  }),
  damping: numberParameter({
    default: 2.5,
    min: 0,
    max: 1e4,
    unit: "1/s",
    help: "Velocity relative to the animated pose decays as exp(-damping × t).",
  }),
  gravity: vectorParameter({ default: [0, -9.81, 0], max: 1e4, unit: "m/s²", help: "Acceleration of free fall." }),
  wind: vectorParameter({ default: [0, 0, 0], max: 1e3, unit: "m/s", help: "Mean velocity of the air." }),
  gustiness: numberParameter({
    default: 0.35,
    min: 0,
    max: 2,
    help: "Strength of gusts, as a share of the wind's speed.",
  }),
  airDrag: numberParameter({
    default: 1.28,
    min: 0,
    max: 100,
    help: "Drag coefficient across the cloth; 1.28 is a flat plate's, 0 a vacuum.",
  }),
  substeps: numberParameter({
    default: 16,
    min: 1,
    max: 10_000,
    whole: true,
    help: "Solver steps per 1/60 s. More are stiffer and cost more.",
  }),
  longRangeAttachments: flagParameter({ default: true, help: "Stops long cloth from stretching away from its pins." }),
  selfCollision: flagParameter({
    default: false,
    help: "The cloth collides with itself, at several times the cost.",
  }),
  selfDistance: numberParameter({
    default: undefined,
    min: 1e-5,
    max: 10,
    unit: "m",
    help: "The gap that the cloth keeps to itself. By default, 0.3 of an edge, up to 10 mm and to half the faces' mean shortest side.",
  }),
  sleep: flagParameter({ default: true, help: "Skips the solver while the cloth is at rest and nothing changes." }),
};

export interface ColliderOptions {
  mass?: number;
}

export const COLLIDER_BODY_PARAMETERS: ParameterTable<ColliderOptions> = {
  mass: numberParameter({
    default: Infinity,
    min: 1e-6,
    max: Infinity,
    unit: "kg",
    help: "With a mass, cloth pushes back: see impulse.",
  }),
};

/** Checks options against `table`, and a fabric's own values too. */
export function checkClothOptions<Options>(table: ParameterTable<Options>, options: Options, subject: string): void {
  checkOptions(table, options, subject);
  const { fabric } = options as ClothSettings;
  if (typeof fabric === "object") checkOptions(FABRIC_PARAMETERS, fabric, `${subject}, fabric`);
}
