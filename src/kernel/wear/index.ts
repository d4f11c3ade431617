export { fitOutfit } from "./fitOutfit.js";
export { deformationGradients } from "./gradients.js";
export * from "./wearData.js";
export { SkinPacker } from "../mesh/skinWeights.js";
