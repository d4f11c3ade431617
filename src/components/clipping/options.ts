import type { AnimationGroup } from "@babylonjs/core/Animations/animationGroup.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import {
  CLIPPING_SETTINGS,
  type ClippingSettings,
  flagParameter,
  isList,
  numberParameter,
  type ParameterTable,
} from "../../kernel/core.js";
import type { SliceOptions } from "../scene/runInSlices.js";
import type { ClippingLayer } from "./layers.js";

/** Vertices to leave alone. A region of a report is one. */
export interface ClippingExclusion {
  mesh: AbstractMesh;
  vertices: ArrayLike<number>;
}

export interface ClippingOptions extends Partial<ClippingSettings>, SliceOptions {
  animationGroups?: readonly AnimationGroup[];
  poses?: number;
  minMorphWeight?: number;
  maxMorphWeight?: number;
  exclude?: readonly ClippingExclusion[];
  worker?: boolean;
}

/** What a fix was called with: enough to run it again. Exclusions are not among them, since the Behaviors keep those. */
export interface ClippingSearchArguments {
  layers: readonly ClippingLayer[];
  options: Omit<ClippingOptions, keyof SliceOptions | "exclude">;
}

const isListOf = <T>(value: unknown, test: (item: Partial<T> | undefined) => unknown): boolean =>
  Array.isArray(value) && value.every(test);

const isListOfVertices = (value: unknown): boolean =>
  isListOf<ClippingExclusion>(value, (item) => item?.mesh?.getTotalVertices && isList(item.vertices));

export const CLIPPING_PARAMETERS: ParameterTable<ClippingOptions> = {
  animationGroups: {
    default: [],
    help: "The clips to take poses from. Without any, the joints are bent through plausible ranges.",
    expects: "a list of AnimationGroups",
    accepts: (value) => isListOf<AnimationGroup>(value, (clip) => Array.isArray(clip?.targetedAnimations)),
  },
  poses: numberParameter({
    default: 48,
    min: 0,
    max: 1000,
    whole: true,
    help: "How many poses to look at besides the rest pose. With 0, the morph targets are left out too. Left out, a fix of skinned garments takes 24, and reports on 8 of them.",
  }),
  minMorphWeight: numberParameter({
    default: -1,
    min: -10,
    max: 0,
    help: "The lowest influence that a morph target is given.",
  }),
  maxMorphWeight: numberParameter({
    default: 1,
    min: 0,
    max: 10,
    help: "The highest influence that a morph target is given.",
  }),
  ...CLIPPING_SETTINGS,
  exclude: {
    default: [],
    help: "Vertices or regions to leave alone. A fix adds them to its Behaviors' `excluded`, so they hold for later runs.",
    expects: "a list of regions, or of { mesh, vertices }",
    accepts: isListOfVertices,
  },
  worker: flagParameter({ default: false, help: "Searches on a Web Worker, or in the page if none can be started." }),
  onProgress: {
    default: undefined,
    help: "Called with the share done, from 0 to 1.",
    expects: "a function",
    accepts: (value) => typeof value === "function",
  },
  signal: {
    default: undefined,
    help: "Aborts the search, leaving every mesh as it was.",
    expects: "an AbortSignal",
    accepts: (value) => typeof (value as AbortSignal | null)?.aborted === "boolean",
  },
};

/** A copy, so that the caller may go on changing its own lists. */
export function argumentsOf(layers: readonly ClippingLayer[], given: ClippingOptions): ClippingSearchArguments {
  const copy = <T>(value: T): T => (Array.isArray(value) ? (value.map(copy) as T) : value);
  const kept = Object.entries(given).filter(
    ([key, value]) => value !== undefined && !["exclude", "onProgress", "signal"].includes(key),
  );
  return { layers: copy(layers), options: Object.fromEntries(kept.map(([key, value]) => [key, copy(value)])) };
}
