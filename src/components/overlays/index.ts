export { AvatarOverlay } from "./avatarOverlay.js";
export { ClippingOverlay } from "./clippingOverlay.js";
export { DrapeOverlay, type DrapeOverlayOptions, OVERLAY_PARAMETERS } from "./drapeOverlay.js";
