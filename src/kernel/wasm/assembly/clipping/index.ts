export { layerCast } from "./cast";
export { layerExposure } from "./exposure";
export { layerAim, layerCreate, layerPose } from "./layer";
export { layerProbe } from "./probe";
