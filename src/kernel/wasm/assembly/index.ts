// What JavaScript may call. ../exports.ts declares the same list.
export * from "./clipping/index";
export * from "./fit/index";
export { allocate, bytesInUse, release, unpackPoints } from "./memory";
export { treeClosestPoints, treeClosestPointsWithDiscs, treeRaycasts } from "./spatial/batch";
export { treeCreate } from "./spatial/build";
export { treeAllowDiscs } from "./spatial/discs";
export { treeDestroy, treeRefit } from "./spatial/tree";
export { findFrames, measureVertices, shadeVertices } from "./mesh/shading";
export { skinCreate, skinPacked, skinPoints } from "./mesh/skin";
export { clothKick, clothRestart, clothSetOrigin, clothTurn } from "./cloth/frame";
export { clothArrange, clothMoveTo, clothReachPose, clothRead, clothTakePose } from "./cloth/points";
export { clothCreate, clothDestroy, clothSetList } from "./cloth/state";
export { clothReadContacts } from "./contact/solve";
export { clothTighten } from "./cloth/pose";
export { limitRiders, packRiders, placeRiders } from "./mesh/ride";
export { clothStep } from "./cloth/step";
export {
  colliderBeginMove, colliderCreate, colliderDestroy, colliderEndMove, colliderMeasureRest, colliderPose, colliderRest,
  colliderSetInverseMass, colliderSetMesh,
} from "./contact/collider";
export { tieCreate, tieDestroy, tieForget } from "./contact/tie";
