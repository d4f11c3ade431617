export { bakeToMesh, type BakeToMeshOptions } from "./bakeToMesh.js";
export { bakeToMorphTarget } from "./bakeToMorphTarget.js";
export { recordClothAsync, type RecordClothOptions } from "./recordCloth.js";
export { type BakedBones, bakeToBonesAsync, type BakeToBonesOptions } from "./bakeToBones.js";
