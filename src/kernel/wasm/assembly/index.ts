// What JavaScript may call. ../exports.ts declares the same list.
export * from "./clipping/index";
export * from "./fit/index";
export { allocate, bytesInUse, release } from "./memory";
export { treeClosestPoints, treeRaycasts } from "./spatial/batch";
export { treeCreate } from "./spatial/build";
export { treeAllowDiscs } from "./spatial/discs";
export { treeDestroy, treeRefit } from "./spatial/tree";
export { findFrames, measureVertices, shadeVertices } from "./mesh/shading";
export { skinPoints } from "./mesh/skin";
export { clothKick, clothRestart, clothSetOrigin, clothTransform } from "./cloth/frame";
export { clothCreate, clothDestroy, clothSetList } from "./cloth/state";
export { clothListContacts } from "./contact/solve";
export { clothStep } from "./cloth/step";
export {
  colliderBeginMove, colliderCreate, colliderDestroy, colliderEndMove, colliderPoints, colliderRest, colliderSetInverseMass,
  colliderSetMesh, colliderTravel, tieCreate, tieDestroy, tieForget,
} from "./contact/collider";
