export * from "../io/readObj.js";
export * from "../io/recoverQuads.js";
export { objText } from "../io/objText.js";
export * from "../io/reshapeObj.js";
export { writeObj } from "../io/writeObj.js";
export {
  type AttributedMesh,
  pickAttributes,
  pickRows,
  type Skin as SkinWeights,
  type VertexAttributes,
} from "../mesh/attributes.js";
export { checkLevels, Level } from "./level.js";
export * from "../mesh/limits.js";
export { levelsOf, MultiresSculpt } from "./multiresSculpt.js";
export * from "./reproject.js";
export * from "./reprojectionReport.js";
export type { SavedSculpt } from "./sculptFormat.js";
export * from "./shrinkwrap.js";
export * from "./shrinkwrapOptions.js";
export * from "./shrinkwrapper.js";
export * from "./solidify.js";
export * from "./subdivide.js";
export * from "./surfaceBinding.js";
export * from "./surfaceDeform.js";
export * from "./transferSkinWeights.js";
export { triangulateInSteps } from "./weldInSteps.js";
export { finish as finishWork, inSlices as workInSlices, stage as stageOfWork, type Work } from "../work.js";
