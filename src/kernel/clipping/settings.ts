import { DrapeError } from "../errors.js";
import { choiceParameter, flagParameter, numberParameter, type ParameterTable } from "../parameters.js";

export const MAX_LAYER_VERTICES = 500_000;

export interface ClippingSettings {
  clearance: number;
  maxDepth: number;
  move: "inner" | "outer" | "both";
  hideCovered: boolean;
}

export const CLIPPING_SETTINGS: ParameterTable<ClippingSettings> = {
  clearance: numberParameter({ default: 0.003, min: 0, max: 1000, unit: "m", help: "The gap to keep between layers." }),
  maxDepth: numberParameter({
    default: 0.08,
    min: 1e-6,
    max: 10_000,
    unit: "m",
    help: "The deepest clipping to look for, and the furthest that one garment moves a vertex.",
  }),
  move: choiceParameter<ClippingSettings["move"]>({
    default: "both",
    choices: ["inner", "outer", "both"],
    help: "Whether the inner layer moves in, or the outer layer out. With both, the outer one gives way where a dent would show.",
  }),
  hideCovered: flagParameter({
    default: false,
    help: "Also stops drawing the faces that a garment covers in every pose.",
  }),
};

export function checkClearance({ clearance, maxDepth }: ClippingSettings, subject: string): void {
  if (clearance < maxDepth) return;
  const fault = `a clearance of ${clearance} is not within the maxDepth of ${maxDepth}.`;
  throw new DrapeError("INVALID_OPTION", `${subject}: ${fault} Lower the one, or raise the other.`);
}

/** The search's other lengths. They follow `maxDepth`, so that one option suits it to a scene in other units. */
export interface Lengths {
  /** A ray starts this far from its own surface. */
  lift: number;
  /** Two sheets this close are the walls of one garment. */
  wall: number;
  /** Longer edges are probed between their ends too. */
  edge: number;
  /** A point this near a garment, and among covered ones, is under a slit in it. */
  rim: number;
  /** How far a garment may stand off what it covers. */
  standOff: number;
  /** The most that a move, times its exposure, may be. */
  unnoticed: number;
  /** A surface this little way through another only grazes it. */
  graze: number;
  /** How deep a hem may press into what it covers, though that can be seen. */
  snug: number;
  /** The furthest that a garment is inflated for what the layer under it cannot do. */
  inflation: number;
  /** About how far from where it is needed that fades out. */
  spread: number;
}

export const lengthsOf = ({ maxDepth }: ClippingSettings): Lengths => ({
  lift: maxDepth / 400,
  wall: maxDepth / 6,
  edge: maxDepth / 3,
  rim: maxDepth / 4,
  standOff: 5 * maxDepth,
  unnoticed: maxDepth / 80,
  graze: maxDepth / 5,
  snug: maxDepth / 8,
  inflation: maxDepth / 2,
  spread: 1.25 * maxDepth,
});

/** 1 if points move inward, and -1 if outward. */
export const wayOf = ({ move }: ClippingSettings): number => (move === "outer" ? -1 : 1);
