export { layerCast } from "./cast";
export { layerExposure } from "./exposure";
export { layerCreate, layerFromWorld, layerPose, layerToWorld } from "./layer";
export { layerPokes } from "./pokes";
export { layerProbe } from "./probe";
