import { choiceParameter, flagParameter, numberParameter, type ParameterTable } from "../parameters.js";

export interface ClippingSettings {
  clearance: number;
  maxDepth: number;
  move: "inner" | "outer";
  hideCovered: boolean;
}

export const CLIPPING_SETTINGS: ParameterTable<ClippingSettings> = {
  clearance: numberParameter({ default: 0.003, min: 0, max: 1000, unit: "m", help: "The gap to keep between layers." }),
  maxDepth: numberParameter({
    default: 0.08, min: 1e-6, max: 10_000, unit: "m",
    help: "The deepest clipping to look for, and the furthest that one garment moves a vertex.",
  }),
  move: choiceParameter<ClippingSettings["move"]>({
    default: "inner", choices: ["inner", "outer"], help: "Whether the inner layer moves in, or the outer layer out.",
  }),
  hideCovered: flagParameter({ default: false, help: "Also stops drawing the faces that a garment covers in every pose." }),
};

/** The search's other lengths. They follow `maxDepth`, so that one option suits it to a scene in other units. */
export interface Lengths {
  /** A ray starts this far from its own surface. */
  lift: number;
  /** Two sheets this close are the walls of one garment. */
  wall: number;
  /** Longer edges are probed between their ends too. */
  edge: number;
  /** How far from a garment's border a face that it partly covers may still move. */
  rim: number;
  /** How far a garment may stand off what it covers. */
  standOff: number;
}

export const lengthsOf = ({ maxDepth }: ClippingSettings): Lengths =>
  ({ lift: maxDepth / 400, wall: maxDepth / 6, edge: maxDepth / 3, rim: maxDepth / 4, standOff: 5 * maxDepth });

/** 1 if points move inward, and -1 if outward. */
export const wayOf = ({ move }: ClippingSettings): number => (move === "inner" ? 1 : -1);
