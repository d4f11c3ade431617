import { isList, type Parameter } from "../../kernel/core.js";
import { ClippingFixBehavior } from "../clipping/clippingFixBehavior.js";
import { ClothBehavior } from "../cloth/clothBehavior.js";
import { ColliderBehavior } from "../colliders/colliderBehavior.js";
import { ReprojectBehavior } from "../fit/reprojectBehavior.js";
import { ShrinkwrapBehavior } from "../fit/shrinkwrapBehavior.js";
import { SurfaceDeformBehavior } from "../fit/surfaceDeformBehavior.js";
import { SpringBoneBehavior } from "../springs/springBoneBehavior.js";
import type { AnyDrapeBehavior } from "../behavior/drapeBehavior.js";
import { belongsToOneRun } from "../scene/runInSlices.js";

export type Options = Record<string, unknown>;

/** Fits come first, since the others number the vertices that they leave; then colliders, which a cloth's list looks up. */
export const PHASES = { fit: 0, collider: 1, last: 2 } as const;

interface Kind {
  make(options: Options): AnyDrapeBehavior;
  phase: number;
}

const kind = (Class: new (options: Options) => unknown, phase: number): Kind => ({
  make: (options) => new Class(options) as AnyDrapeBehavior,
  phase,
});

/** The Behaviors that are saved, by their `name`. */
export const KINDS: ReadonlyMap<string, Kind> = /* @__PURE__ */ new Map([
  ["Reproject", kind(ReprojectBehavior, PHASES.fit)],
  ["Shrinkwrap", kind(ShrinkwrapBehavior, PHASES.fit)],
  ["SurfaceDeform", kind(SurfaceDeformBehavior, PHASES.fit)],
  ["Collider", kind(ColliderBehavior, PHASES.collider)],
  ["ClippingFix", kind(ClippingFixBehavior, PHASES.last)],
  ["SpringBone", kind(SpringBoneBehavior, PHASES.last)],
  ["Cloth", kind(ClothBehavior, PHASES.last)],
]);

export const phaseOf = ({ name }: AnyDrapeBehavior): number => KINDS.get(name)!.phase;

export const parametersOf = (behavior: AnyDrapeBehavior): Record<string, Parameter<unknown>> => behavior.parameters;

/** What a parameter means by a list of numbers, which its table tells by what it accepts. */
export function listMeaningOf({ accepts }: Parameter<unknown>): "perVertex" | "vertices" | "vector" | undefined {
  if (accepts([1])) return accepts(1) ? "perVertex" : "vertices";
  return accepts([0, 1, 0]) ? "vector" : undefined;
}

export function changedOptions(table: Record<string, Parameter<unknown>>, values: Options): Options {
  const names = Object.keys(table).filter(
    (name) => !belongsToOneRun(name) && !isSame(values[name], table[name].default),
  );
  return Object.fromEntries(names.map((name) => [name, values[name]]));
}

function isSame(value: unknown, other: unknown): boolean {
  if (!isList(value) || !isList(other)) return value === other;
  return value.length === other.length && Array.from(other).every((item, i) => item === value[i]);
}
