// A whole search, from plain data to plain data, so that it runs on a worker as it does in the page.
import { stage, type Work } from "../work.js";
import type { LayerData } from "./layer.js";
import { type SearchKeys, SearchCache, type Steps } from "./searchCache.js";
import type { Motion } from "./motion.js";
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
  /** Pushes and inflations alike, with what each adds to its layer's points. */
  moves: (Pick<Push, "layer" | "worn" | "morph" | "key"> & { outward: boolean; offsets: Float32Array })[];
  /** For each skinned garment. `over` numbers the layers. */
  motions: (Motion & { layer: number; key: string })[];
  /** With 1 for each point of `inner` that `outer` hides. */
  hidings: { inner: number; outer: number; hidden: Uint8Array }[];
  steps: Steps;
  computed: number;
  reused: number;
}

export function* searchClipping({ layers, settings, fixing, keys, earlier }: ClippingJob): Work<ClippingResult> {
  const cache = new SearchCache(keys, earlier);
  const search = new ClippingSearch(settings, cache);
  try {
    for (const layer of layers) yield* stage(search.add(layer), 0, 0.02);
    const found = yield* stage(search.findRegions(), 0.02, fixing ? 0.2 : 1);
    const end = settings.hideCovered ? 0.85 : 1;
    if (fixing) yield* stage(search.solve(), 0.2, end - 0.45);
    if (fixing) yield* stage(search.solveMotions(), end - 0.45, end - 0.15);
    const left = fixing ? yield* stage(search.findRegions(), end - 0.15, end) : [];
    const moves = [
      ...[...search.inflations].map(([layer, { key, offsets }]) => ({
        layer,
        worn: [0],
        morph: -1,
        key,
        outward: true,
        offsets,
      })),
      ...search.pushes.map(({ layer, worn, morph, key, total }) => ({
        layer,
        worn,
        morph,
        key,
        outward: false,
        offsets: search.offsetsOf(layer, total),
      })),
    ];
    const motions = [...search.motions].map(([layer, motion]) => ({ ...motion, layer }));
    const hidings: ClippingResult["hidings"] = [];
    const couples = fixing && settings.hideCovered ? search.couples() : [];
    for (const [i, couple] of couples.entries()) {
      const [inner, outer] = [Math.min(...couple), Math.max(...couple)];
      const [from, to] = [i, i + 1].map((step) => end + ((1 - end) * step) / couples.length);
      hidings.push({ inner, outer, hidden: yield* stage(search.findHidden(inner, outer), from, to) });
    }
    return { found, left, moves, motions, hidings, steps: cache.steps, computed: cache.computed, reused: cache.reused };
  } finally {
    search.dispose();
  }
}
