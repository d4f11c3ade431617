export { type ClippingResult, searchClipping } from "./job.js";
export type { LayerData } from "./layer.js";
export type { SearchKeys, Steps } from "./memory.js";
export { guessOrder } from "./order.js";
export type { Region } from "./regions.js";
export { CLIPPING_SETTINGS, type ClippingSettings } from "./settings.js";
