// How a parameter table becomes rows. What a row edits is found by asking the parameter, so a new option needs nothing here.
import type { Parameter } from "../../kernel/core.js";
import { spaced } from "./editor.js";
import { formatNumber, type SliderRange } from "./numbers.js";

export type AnyParameter = Parameter<unknown>;

/** Headings, in order, for a table that is long enough to need them. Other options come under "More". */
const GROUPS: Record<string, RegExp> = {
  Fabric: /^(fabric|damping)$/,
  "Pins and limits": /^(pins|maxDistance|backstop|animDrive|longRangeAttachments)$/,
  Collision: /^(colliders|thickness|friction|self)/,
  Forces: /^(gravity|wind|gustiness|airDrag)$/,
  Motion: /^(inertia|turnInertia|max\w*Speed|blend|settleTime)$/,
  Performance: /^(substeps|sleep|proxy|worker|lod)/,
};
const LONG_TABLE = 20;

/** The useful part of a range that is mostly there to refuse nonsense. Anything valid can still be typed. */
const SLIDERS: Record<string, SliderRange> = {
  density: [0.02, 2, "log"],
  stretchStiffness: [10, 1e5, "log"],
  shearStiffness: [1, 1e4, "log"],
  bendStiffness: [1e-7, 1e-2, "log"],
  friction: [0, 1.5],
  damping: [0, 20],
  maxDistance: [0, 1],
  backstop: [0, 0.2],
  animDrive: [0, 8],
  thickness: [0, 0.05],
  selfDistance: [1e-3, 0.05, "log"],
  airDrag: [0, 4],
  substeps: [1, 64],
  maxSpeed: [0, 20],
  maxTurnSpeed: [0, 40],
  settleTime: [0, 5],
  stiffness: [0, 6],
  gravity: [0, 2],
  radius: [0, 0.1],
  mass: [0.01, 100, "log"],
  offset: [-0.05, 0.05],
  clearance: [0, 0.02],
  maxDepth: [0.005, 0.3],
  poses: [0, 200],
  budget: [0, 16],
  hottestStrain: [0.01, 1, "log"],
  lodSize: [0, 1],
  solidify: [0, 0.02],
  duration: [0.5, 10],
  frameRate: [5, 60],
};
const WIDEST_SLIDER = 100;

export const labelOf = (name: string): string =>
  spaced(name)
    .replace(/^lod\b/, "LOD")
    .replace(/^./, (first) => first.toUpperCase());

export function sliderOf(name: string, { min, max }: AnyParameter): SliderRange | undefined {
  if (SLIDERS[name]?.[1] > max!) return [min!, max!];
  return SLIDERS[name] ?? (max! - min! <= WIDEST_SLIDER ? [min!, max!] : undefined);
}

export type Control = "switch" | "vector" | "number" | "choice" | "node";

/** Each value with its text. A flag whose default is neither true nor false has three. */
export function choicesOf({ accepts, choices, default: usual }: AnyParameter): [unknown, string][] | undefined {
  if (choices || typeof usual === "boolean" || !accepts(true))
    return choices?.map((choice) => [choice, labelOf(choice)]);
  return [
    [usual, labelOf(String(usual ?? "default"))],
    [true, "On"],
    [false, "Off"],
  ];
}

/** Undefined for what only code can give, such as a callback. `node` is any node of the scene. */
export function controlOf(parameter: AnyParameter, node: unknown): Control | undefined {
  const { accepts, min } = parameter;
  if (choicesOf(parameter)) return "choice";
  if (accepts(true) && accepts(false)) return "switch";
  if (min !== undefined) return accepts(min) ? "number" : "vector";
  return node && accepts(node) ? "node" : undefined;
}

export function groupsOf(names: readonly string[]): { title: string | undefined; names: string[] }[] {
  if (names.length < LONG_TABLE) return [{ title: undefined, names: [...names] }];
  const groupOf = (name: string): string => Object.keys(GROUPS).find((title) => GROUPS[title].test(name)) ?? "More";
  return [...Object.keys(GROUPS), "More"]
    .map((title) => ({ title, names: names.filter((name) => groupOf(name) === title) }))
    .filter((group) => group.names.length > 0);
}

/** The help, the range and the default. */
export function tooltipOf({ help, expects, unit, min, max, default: usual }: AnyParameter): string {
  const units = unit ? ` ${unit}` : "";
  const range = min === undefined ? `Takes ${expects}.` : `From ${formatNumber(min)} to ${formatNumber(max!)}${units}.`;
  const shown =
    typeof usual === "number" ? `${formatNumber(usual)}${units}` : Array.isArray(usual) ? usual.join(", ") : usual;
  return `${help} ${range}${usual === undefined || shown === "" ? "" : ` Default: ${shown}.`}`;
}
