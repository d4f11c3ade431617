// The saved format, which docs/saving.md describes. Files of version 1 must open for ever: add, and never change a meaning.
import { decodeText, describe, DrapeError, isBytes, isVector } from "../../kernel/core.js";
import type { SavedClippingFix } from "../clipping/savedFix.js";
import { FARTHEST_PLACE, type KeptHold } from "./holds.js";

export const FORMAT = "babylon-drape/scene";
export const VERSION = 1;

/** In characters of JSON text. A map painted on the largest cloth takes 2.7 million. */
const MAX_SAVED_LENGTH = 2 ** 27;
/** Of a character as JavaScript counts them, in UTF-8 or UTF-16. */
const MOST_BYTES_PER_CHARACTER = 3;
export const MAX_SAVED_BEHAVIORS = 10_000;

/** JSON, in which an object whose one key starts with `$` stands for what JSON lacks. */
export type SavedValue = boolean | number | string | SavedValue[] | { [key: string]: SavedValue };

export type SavedOptions = Record<string, SavedValue>;

/** Enough of a mesh, as it was authored, to know it again. */
export interface SavedMesh {
  vertices: number;
  /** A hash of the triangles, whatever their winding. */
  faces: number;
  /** A weighted sum of the positions. It is left out for a mesh that the application rewrites as it runs. */
  shape?: number[];
}

export interface SavedNode {
  name: string;
  /** "namesake" is the empty node that the glTF loader leaves beside a skinned mesh. */
  kind: "mesh" | "parent" | "namesake";
  /** Their names, nearest first. */
  parents: string[];
  meshes: SavedMesh[];
  /** In the world. */
  position: number[];
  /** If others were the same in all the above but position: its place among them in order of creation, and their count. */
  twin?: number[];
}

export interface SavedBehavior {
  type: string;
  node: number;
  enabled: boolean;
  /** Those that differ from their defaults. */
  options: SavedOptions;
  /** `meshes` gives the node for each of the fix's own list. */
  fix?: { meshes: number[]; saved: SavedClippingFix };
  holds?: SavedHold[];
}

export type SavedHold = Omit<KeptHold, "node"> & { node: number };

/** Plain JSON. Nodes and shapes are referred to by their place in their lists. */
export interface SavedDrape {
  format: typeof FORMAT;
  version: typeof VERSION;
  settings: SavedOptions;
  nodes: SavedNode[];
  shapes: SavedValue[];
  behaviors: SavedBehavior[];
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const isIndexBelow = (value: unknown, count: number): value is number =>
  Number.isInteger(value) && (value as number) >= 0 && (value as number) < count;

export function damaged(subject: string, fault: string, cause?: unknown): DrapeError {
  return new DrapeError("INVALID_FILE", `${subject}: the saved data is damaged: ${fault}. Save it again.`, { cause });
}

/** Takes a saved value, its text or its file's bytes. Gives a copy, checked in all but the options' values and the fixes. */
export function readSaved(input: unknown, subject: string): SavedDrape {
  const saved = parseJson(input, subject) as SavedDrape;
  if (!isRecord(saved) || saved.format !== FORMAT) {
    const what = (typeof saved?.format === "string" ? `the format ${describe(saved.format)}` : describe(saved)).slice(
      0,
      80,
    );
    throw new DrapeError(
      "INVALID_FILE",
      `${subject}: ${what} is not a saved scene. Give what serializeDrape returned.`,
    );
  }
  if (Number.isInteger(saved.version) && saved.version > VERSION) {
    throw new DrapeError(
      "INVALID_FILE",
      `${subject}: the data has version ${saved.version}, and this release reads ${VERSION}. Update babylon-drape.`,
    );
  }
  const check = (isRight: unknown, what: string): void => {
    if (!isRight) throw damaged(subject, `${what} is missing or malformed`);
  };
  const { version, settings, nodes, shapes, behaviors } = saved;
  check(version === VERSION, "version");
  check(isRecord(settings), "settings");
  for (const [name, list] of Object.entries({ nodes, shapes, behaviors })) check(Array.isArray(list), name);
  if (behaviors.length > MAX_SAVED_BEHAVIORS) throw tooManyBehaviors(behaviors.length, subject);
  const checkEach = <T>(name: string, list: T[], checksOf: (item: T) => Record<string, boolean>): void => {
    for (const [i, item] of list.entries()) {
      check(isRecord(item), `${name}[${i}]`);
      for (const [field, isRight] of Object.entries(checksOf(item))) check(isRight, `${name}[${i}].${field}`);
    }
  };
  checkEach("nodes", nodes, nodeChecks);
  checkEach("behaviors", behaviors, (behavior) => behaviorChecks(behavior, nodes.length));
  return saved;
}

export function tooManyBehaviors(count: number, subject: string): DrapeError {
  const message = `${subject}: ${count} Behaviors are past the limit of ${MAX_SAVED_BEHAVIORS}. Save each model by itself.`;
  return new DrapeError("LIMIT_EXCEEDED", message);
}

export function checkLength(length: number, subject: string): void {
  if (length <= MAX_SAVED_LENGTH) return;
  const message = `${subject}: ${length} characters are past the limit of ${MAX_SAVED_LENGTH}. Save each model by itself.`;
  throw new DrapeError("LIMIT_EXCEEDED", message);
}

function parseJson(input: unknown, subject: string): unknown {
  try {
    const text = textOf(input, subject);
    checkLength(text.length, subject);
    return JSON.parse(text.trimStart()); // which takes a byte order mark too
  } catch (cause) {
    if (cause instanceof DrapeError) throw cause;
    const message = `${subject}: the data is not JSON (${(cause as Error).message}). Give what serializeDrape returned, or its text.`;
    throw new DrapeError("INVALID_FILE", message, { cause });
  }
}

function textOf(input: unknown, subject: string): string {
  if (typeof input === "string") return input;
  if (!isBytes(input)) return JSON.stringify(input) ?? "null";
  checkLength(Math.floor(input.byteLength / MOST_BYTES_PER_CHARACTER), subject);
  return decodeText(input);
}

export const isListOf = <T>(value: T[] | undefined, test: (item: T) => unknown): boolean =>
  Array.isArray(value) && value.every(test);

const isPoint = (value: unknown): boolean => isVector(value, 3, Number.MAX_VALUE);

const isMesh = (mesh: SavedMesh): boolean =>
  isRecord(mesh) &&
  Number.isInteger(mesh.vertices) &&
  Number.isInteger(mesh.faces) &&
  (mesh.shape === undefined || isPoint(mesh.shape));

const nodeChecks = ({ name, kind, parents, meshes, position, twin }: SavedNode): Record<keyof SavedNode, boolean> => ({
  name: typeof name === "string",
  kind: ["mesh", "parent", "namesake"].includes(kind),
  parents: isListOf(parents, (parent) => typeof parent === "string"),
  meshes: isListOf(meshes, isMesh),
  position: isPoint(position),
  twin: twin === undefined || (isListOf(twin, Number.isInteger) && isIndexBelow(twin[0], twin[1])),
});

function behaviorChecks(
  { type, node, enabled, options, fix, holds }: SavedBehavior,
  nodeCount: number,
): Record<keyof SavedBehavior, boolean> {
  const isNodeNumber = (value: unknown): boolean => isIndexBelow(value, nodeCount);
  const isHold = (hold: SavedHold): boolean =>
    isRecord(hold) &&
    isNodeNumber(hold.node) &&
    (hold.bone === undefined || isIndexBelow(hold.bone, Infinity)) &&
    isListOf(hold.vertices, Number.isInteger) &&
    isVector(hold.places, 3 * hold.vertices.length, FARTHEST_PLACE);
  return {
    type: typeof type === "string",
    node: isNodeNumber(node),
    enabled: typeof enabled === "boolean",
    options: isRecord(options),
    fix:
      fix === undefined ||
      (isListOf(fix?.meshes, isNodeNumber) &&
        isListOf(fix.saved?.meshes, isRecord) &&
        fix.meshes.length === fix.saved.meshes.length &&
        isListOf(fix.saved.fixes, isRecord)),
    holds: holds === undefined || (type === "Cloth" && isListOf(holds, isHold)),
  };
}
