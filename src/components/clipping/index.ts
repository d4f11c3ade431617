export { ClippingFixBehavior, type ClippingFixBehaviorOptions } from "./clippingFixBehavior.js";
export { findClippingAsync, fixClippingAsync, guessLayerOrder } from "./fixClipping.js";
export type { ClippingLayer } from "./layers.js";
export type { ClippingExclusion, ClippingOptions } from "./options.js";
export type { ClippingPose, ClippingRegion, ClippingReport } from "./report.js";
export { applyClippingFix, saveClippingFix, type SavedClippingFix } from "./savedFix.js";
