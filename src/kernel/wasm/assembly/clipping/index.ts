export { layerCast } from "./cast";
export { layerExposure } from "./exposure";
export { layerCreate, layerFromWorld, layerPose, layerReskin, layerToWorld } from "./layer";
export { layerPokes } from "./pokes";
export { layerProbe } from "./probe";
export { fitCreate, fitSpread, fitToPose } from "./poseSpaceFit";
export { wearingCreate, wearingDemands } from "./wearing";
