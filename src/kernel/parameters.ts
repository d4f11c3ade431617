// One table per set of options. Validation, defaults, live properties and the reference page all come from it.
import { describe, DrapeError, isList } from "./errors.js";
import type { Vec3 } from "./mesh/meshData.js";

export interface Parameter<T> {
  readonly default: T;
  readonly help: string;
  readonly unit?: string;
  readonly min?: number;
  readonly max?: number;
  readonly choices?: readonly string[];
  /** What is accepted, in words that can follow "Give". */
  readonly expects: string;
  accepts(value: unknown): boolean;
}

export type ParameterTable<Options> = { readonly [Name in keyof Options]-?: Parameter<Options[Name]> };

interface Described<T> {
  default: T;
  help: string;
  unit?: string;
}

/** Infinity is accepted only where it is given as `max`. */
export function numberParameter<T extends number | undefined>(
  spec: Described<T> & { min: number; max: number; whole?: boolean },
): Parameter<T> {
  const { min, max, whole } = spec;
  return {
    ...spec,
    expects: `a ${whole ? "whole " : ""}number from ${min} to ${max}`,
    accepts: (value) =>
      typeof value === "number" && value >= min && value <= max && (!whole || Number.isInteger(value)),
  };
}

export function flagParameter(spec: Described<boolean>): Parameter<boolean> {
  return { ...spec, expects: "true or false", accepts: (value) => typeof value === "boolean" };
}

export function choiceParameter<T extends string>(spec: Described<T> & { choices: readonly T[] }): Parameter<T> {
  return {
    ...spec,
    expects: `one of ${spec.choices.map(describe).join(", ")}`,
    accepts: (value) => spec.choices.includes(value as T),
  };
}

export function vectorParameter<T extends Vec3 | undefined>(spec: Described<T> & { max: number }): Parameter<T> {
  const { max } = spec;
  return {
    ...spec,
    min: -max,
    expects: `[x, y, z], each from ${-max} to ${max}`,
    accepts: (value) => isVector(value, 3, max),
  };
}

/** One number for the whole mesh, or one per vertex. The count is for the mesh's owner to check. */
export function perVertexParameter<T>(spec: Described<T> & { min: number; max: number }): Parameter<T> {
  const one = numberParameter({ ...spec, default: 0 });
  return {
    ...spec,
    expects: `${one.expects}, or a list with one such number per vertex`,
    accepts: (value) => (isList(value) ? Array.prototype.every.call(value, one.accepts) : one.accepts(value)),
  };
}

export function isVector(value: unknown, length: number, max: number): boolean {
  if (!isList(value) || value.length !== length) return false;
  for (let i = 0; i < length; i++) {
    const component = value[i];
    if (typeof component !== "number" || !(component >= -max && component <= max)) return false;
  }
  return true;
}

/** Refuses unknown names and bad values. `undefined` stands for the default. `subject` starts each message. */
export function checkOptions<Options>(table: ParameterTable<Options>, options: unknown, subject: string): void {
  if (typeof options !== "object" || options === null || isList(options)) {
    throw new DrapeError(
      "INVALID_OPTION",
      `${subject}: the options are ${describe(options)}. Give an object, or leave them out.`,
    );
  }
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(table, name)) {
      const known = Object.keys(table).join(", ");
      throw new DrapeError("INVALID_OPTION", `${subject}: there is no option ${describe(name)}. Choose from ${known}.`);
    }
    checkOption(table[name as keyof Options], name, value, subject);
  }
}

export function checkOption(parameter: Parameter<unknown>, name: string, value: unknown, subject: string): void {
  if (value === undefined || parameter.accepts(value)) return;
  const unit = parameter.unit ? ` (${parameter.unit})` : "";
  throw new DrapeError(
    "INVALID_OPTION",
    `${subject}: ${name} is ${describe(value)}. Give ${parameter.expects}${unit}.`,
  );
}

/** The options, with the table's default for each one that is missing. */
export function withDefaults<Options>(table: ParameterTable<Options>, options: Options): Required<Options> {
  const names = Object.keys(table) as (keyof Options)[];
  return Object.fromEntries(names.map((name) => [name, options[name] ?? table[name].default])) as Required<Options>;
}

export function checkOnePerVertex(value: unknown, vertexCount: number, subject: string, name: string): void {
  if (!isList(value) || value.length === vertexCount) return;
  throw new DrapeError(
    "INVALID_OPTION",
    `${subject}: ${name} has ${value.length} values for ${vertexCount} vertices. Give one per vertex.`,
  );
}

/** A shallow copy of a list or a plain object, of the same type; anything else as it is. */
export function copyOption<T>(value: T): T {
  if (isList(value)) return (value as unknown as unknown[]).slice() as T;
  return typeof value === "object" && value !== null ? { ...value } : value;
}
