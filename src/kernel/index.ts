// babylon-drape/kernel: geometry and physics on typed arrays, with no Babylon and no DOM.
export { ClothSim, DrapeError, FABRICS, MeshBVH, preloadAsync, wasmBytesInUse } from "./core.js";
export type { ClothOptions, Collider, ColliderHandle, ColliderOptions, DrapeErrorCode, Fabric, FabricName } from "./core.js";
export type { Hits, MeshData, Vec3 } from "./core.js";
export * from "./fit/public.js";
