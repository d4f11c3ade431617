// What JavaScript may call. ../exports.ts declares the same list.
export { allocate, bytesInUse, release } from "./memory";
export { treeClosestPoints, treeRaycasts } from "./spatial/batch";
export { treeCreate } from "./spatial/build";
export { treeDestroy, treeRefit } from "./spatial/tree";
