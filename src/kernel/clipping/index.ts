export type { LayerData } from "./layer.js";
export { guessOrder } from "./order.js";
export type { Region } from "./regions.js";
export { ClippingSearch, type Memo, type Push } from "./search.js";
export { CLIPPING_SETTINGS, type ClippingSettings } from "./settings.js";
