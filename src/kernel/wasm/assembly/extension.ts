// What only fitting and the clipping search call. ../extension.ts loads it, into the memory of index.ts.
export * from "./clipping/index";
export { wrapMendFaces, wrapStartMending } from "./fit/mend";
export { surfaceSearch } from "./fit/search";
export { angleWeightedNormals, surfaceCreate, surfaceListCorners, surfaceSignedDistances } from "./fit/surface";
export { wrapConfigure, wrapCreate, wrapFinish, wrapProject, wrapSettle, wrapSmooth } from "./fit/wrap";
export { treeClosestPointsWithDiscs, treeRaycastsTogether } from "./spatial/batch";
export { treeAllowDiscs } from "./spatial/discs";
