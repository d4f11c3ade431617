export { ReprojectionReport } from "../../kernel/core.js";
export type { FitPose } from "./fitOptions.js";
export { ReprojectBehavior, type ReprojectBehaviorOptions } from "./reprojectBehavior.js";
export { ShrinkwrapBehavior } from "./shrinkwrapBehavior.js";
export type { ShrinkwrapBehaviorOptions } from "./shrinkwrapOptions.js";
export { SurfaceDeformBehavior, type SurfaceDeformBehaviorOptions } from "./surfaceDeformBehavior.js";
export { transferSkinWeightsAsync, type TransferSkinWeightsOptions } from "./transferSkinWeightsAsync.js";
