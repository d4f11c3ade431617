export {
  MultiresSculpt, readObj, recoverQuads, reproject, ReprojectionReport, shrinkwrap, solidify, subdivide, SurfaceDeform,
  transferSkinWeights, writeObj,
} from "../core.js";
export type {
  AttributedMesh, ReprojectOptions, ReprojectResult, SavedSculpt, ShrinkwrapOptions, ShrinkwrapResult, SkinTransferOptions,
  SkinTransferResult, SkinWeights as Skin, SolidifyOptions, SurfaceDeformOptions,
} from "../core.js";
