// A whole search, from plain data to plain data, so that it runs on a worker as it does in the page.
import { stage, type Work } from "../fit/work.js";
import type { LayerData } from "./layer.js";
import { type SearchKeys, SearchMemory, type Steps } from "./memory.js";
import type { Region } from "./regions.js";
import { ClippingSearch, type Push } from "./search.js";
import type { ClippingSettings } from "./settings.js";

export interface ClippingJob {
  /** Innermost first. */
  layers: LayerData[];
  settings: ClippingSettings;
  /** Otherwise it only finds. */
  fixing: boolean;
  keys: SearchKeys;
  earlier: Steps;
}

export interface ClippingResult {
  found: Region[];
  left: Region[];
  /** Pushes and let-outs alike, with what each adds to its layer's points. */
  moves: (Pick<Push, "layer" | "worn" | "slider" | "key"> & { outward: boolean; offsets: Float32Array })[];
  /** With 1 for each point of `inner` that `outer` hides. */
  hidings: { inner: number; outer: number; hidden: Uint8Array }[];
  steps: Steps;
  computed: number;
  reused: number;
}

export function* searchClipping({ layers, settings, fixing, keys, earlier }: ClippingJob): Work<ClippingResult> {
  const memory = new SearchMemory(keys, earlier);
  const search = new ClippingSearch(settings, memory);
  try {
    for (const layer of layers) yield* stage(search.add(layer), 0, 0.02);
    const found = yield* stage(search.findRegions(), 0.02, fixing ? 0.2 : 1);
    const end = settings.hideCovered ? 0.85 : 1;
    if (fixing) yield* stage(search.solve(), 0.2, end - 0.15);
    const left = fixing ? yield* stage(search.findRegions(), end - 0.15, end) : [];
    const moves = [
      ...[...search.letOuts].map(([layer, { key, offsets }]) => ({ layer, worn: [0], slider: -1, key, outward: true, offsets })),
      ...search.pushes.map(({ layer, worn, slider, key, total }) =>
        ({ layer, worn, slider, key, outward: false, offsets: search.offsetsOf(layer, total) })),
    ];
    const hidings: ClippingResult["hidings"] = [];
    const couples = fixing && settings.hideCovered ? search.couples() : [];
    for (const [i, couple] of couples.entries()) {
      const [inner, outer] = [Math.min(...couple), Math.max(...couple)];
      const [from, to] = [i, i + 1].map((step) => end + ((1 - end) * step) / couples.length);
      hidings.push({ inner, outer, hidden: yield* stage(search.findHidden(inner, outer), from, to) });
    }
    return { found, left, moves, hidings, steps: memory.steps, computed: memory.computed, reused: memory.reused };
  } finally {
    search.dispose();
  }
}
