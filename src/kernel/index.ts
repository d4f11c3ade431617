// babylon-drape/kernel: geometry and physics on typed arrays, with no Babylon and no DOM.
export { ClothSim, DrapeError, FABRICS, MeshBVH, preloadAsync, wasmBytesInUse } from "./core.js";
export type {
  ClothOptions,
  Collider,
  ColliderHandle,
  ColliderOptions,
  DrapeErrorCode,
  Fabric,
  FabricName,
} from "./core.js";
export type { Hits, MeshData, Vec3 } from "./core.js";
export {
  MultiresSculpt,
  readObj,
  recoverQuads,
  reproject,
  ReprojectionReport,
  shrinkwrap,
  solidify,
  subdivide,
  SurfaceDeform,
  transferSkinWeights,
  writeObj,
} from "./core.js";
export type {
  AttributedMesh,
  ReprojectOptions,
  ReprojectResult,
  SavedSculpt,
  ShrinkwrapOptions,
  ShrinkwrapResult,
  SkinTransferOptions,
  SkinTransferResult,
  SkinWeights as Skin,
  SolidifyOptions,
  SurfaceDeformOptions,
} from "./core.js";
export { findClipping, fixClipping } from "./clipping/fixClipping.js";
export type { ClippedRegion, ClippingSearchOptions, FixClippingResult } from "./clipping/fixClipping.js";
export type { PosedMesh } from "./clipping/posedMesh.js";
