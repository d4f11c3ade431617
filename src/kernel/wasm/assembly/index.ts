// What JavaScript may call. ../exports.ts declares this list and that of extension.ts.
export { deformCreate, deformEvaluate, shiftVertices } from "./fit/deform";
export { allocate, bytesInUse, heapAllocate, heapRelease, release, unpackPoints } from "./memory";
export { treeClosestPoints, treeRaycasts } from "./spatial/batch";
export { treeCreate } from "./spatial/build";
export { treeAllowSlabs } from "./spatial/slabs";
export { treeDestroy, treeRefit } from "./spatial/tree";
export { findFrames, measureVertices, shadeVertices } from "./mesh/shading";
export { skinCreate, skinPacked, skinPoints } from "./mesh/skin";
export { clothKick, clothRestart, clothSetOrigin, clothTurn } from "./cloth/frame";
export { clothArrange, clothMoveTo, clothReachPose, clothRead, clothTakePose } from "./cloth/points";
export { clothCreate, clothDestroy, clothSetList } from "./cloth/state";
export { clothReadContacts } from "./contact/solve";
export { clothTighten } from "./cloth/pose";
export { limitAttached, packAttached, placeAttached } from "./mesh/proxyDeformer";
export { swayDisplace } from "./far/displace";
export { swayStep } from "./far/sway";
export { clothStep } from "./cloth/step";
export {
  colliderBeginMove,
  colliderCreate,
  colliderDestroy,
  colliderEndMove,
  colliderMeasureRest,
  colliderPose,
  colliderRest,
  colliderSetInverseMass,
  colliderSetMesh,
} from "./contact/collider";
export { pairCreate, pairDestroy, pairForget } from "./contact/collisionPair";
