// ../../fitExports.ts declares the same list.
export { deformCreate, deformEvaluate, shiftVertices } from "./deform";
export { wrapMendFaces, wrapStartMending } from "./mend";
export { surfaceSearch } from "./search";
export { angleWeightedNormals, surfaceCreate, surfaceListCorners, surfaceSignedDistances } from "./surface";
export { wrapConfigure, wrapCreate, wrapFinish, wrapProject, wrapSettle, wrapSmooth } from "./wrap";
