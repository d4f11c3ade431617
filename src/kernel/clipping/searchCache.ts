import type { Work } from "../work.js";

/** Results by what they depend on. */
export type Steps = Record<string, unknown>;

/** Texts that change whenever what they stand for does. */
export interface SearchKeys {
  /** The settings, the poses and the innermost layers, on which every step depends. */
  run: string;
  layers: string[];
  morphs: string[];
}

/** Lets a search take up the steps of an earlier one, where nothing that they depend on has changed. */
export class SearchCache {
  computed = 0;
  reused = 0;
  readonly steps: Steps = {};
  private readonly keys: SearchKeys;
  private readonly earlier: Steps;

  constructor(keys: SearchKeys, earlier: Steps) {
    this.keys = keys;
    this.earlier = earlier;
  }

  /** `morph` is the one that the step looks at, or -1 for none. Morphs share the gaps, so each depends on all. */
  keyOf(what: string, layers: number[], morph: number | "all"): string {
    const { keys } = this;
    // Which layer lies over which matters, but not how many others there are between them.
    const places = layers.map((layer) => `${keys.layers[layer]} ${layers.filter((other) => other < layer).length}`);
    return `${what} ${places} ${morph} ${morph === -1 ? "" : keys.morphs} ${keys.run}`;
  }

  *recall<T>(key: string, work: () => Work<T>): Work<T> {
    if (!(key in this.steps)) {
      const isKnown = key in this.earlier;
      this.steps[key] = isKnown ? this.earlier[key] : yield* work();
      this[isKnown ? "reused" : "computed"]++;
    }
    return this.steps[key] as T;
  }
}
