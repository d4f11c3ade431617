// babylon-drape/kernel: geometry and physics on typed arrays, with no Babylon and no DOM.
export * from "./fit/public.js";
export { DrapeError, MeshBVH, preloadAsync, wasmBytesInUse } from "./core.js";
export type { DrapeErrorCode, Hits, MeshData, Vec3 } from "./core.js";
export { ClothSim, FABRICS } from "./core.js";
export type { ClothOptions, Collider, ColliderHandle, ColliderOptions, Fabric, FabricName } from "./core.js";
