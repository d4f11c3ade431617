export type { Articulation, Corrective } from "./articulation.js";
export { type ClippingResult, searchClipping } from "./job.js";
export type { LayerData } from "./layer.js";
export type { SearchKeys, Steps } from "./searchCache.js";
export { guessOrder } from "./order.js";
export type { Region } from "./regions.js";
export { checkClearance, CLIPPING_SETTINGS, type ClippingSettings, MAX_LAYER_VERTICES } from "./settings.js";
