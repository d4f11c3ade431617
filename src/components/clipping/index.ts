export { ClippingFixBehavior, type ClippingFixBehaviorOptions } from "./clippingFixBehavior.js";
export { findClippingAsync, fixClippingAsync, guessLayerOrder } from "./fixClipping.js";
export { authoredVerticesData } from "./mendedWeights.js";
export type { ClippingLayer, ClippingPart } from "./layers.js";
export {
  CLIPPING_PARAMETERS,
  type ClippingExclusion,
  type ClippingOptions,
  type ClippingSearchArguments,
} from "./options.js";
export type { ClippingPose, ClippingRegion, ClippingReport } from "./report.js";
export { applyClippingFix, saveClippingFix, type SavedClippingFix } from "./savedFix.js";
export { showClippingPose } from "./showPose.js";
export { snapshotClippingFix } from "./snapshot.js";
