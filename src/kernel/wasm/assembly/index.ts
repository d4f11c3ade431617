// What JavaScript may call. ../exports.ts declares the same list.
export { allocate, bytesInUse, release } from "./memory";
export { treeClosestPoints, treeRaycasts } from "./spatial/batch";
export { treeCreate } from "./spatial/build";
export { treeDestroy, treeRefit } from "./spatial/tree";
export { skinPoints } from "./mesh/skin";
export { clothRestart, clothSetOrigin } from "./cloth/frame";
export { clothCreate, clothDestroy, clothSetList } from "./cloth/state";
export { clothStep } from "./cloth/step";
export {
  colliderBeginMove, colliderCreate, colliderDestroy, colliderEndMove, colliderHasMoved, colliderPoints, colliderRest, colliderSetMesh,
  tieCreate, tieDestroy, tieForget,
} from "./contact/collider";
