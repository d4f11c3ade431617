// babylon-drape: Behaviors for Babylon.js.
export * from "./components/clipping/index.js";
export { ClothBehavior } from "./components/cloth/clothBehavior.js";
export type { ClothBehaviorOptions, ColliderEntry, Pins } from "./components/cloth/clothOptions.js";
export type { Grab, Hold } from "./components/cloth/holds.js";
export { setSceneWind } from "./components/cloth/sceneWind.js";
export { ColliderBehavior, type ColliderBehaviorOptions } from "./components/colliders/colliderBehavior.js";
export type { ColliderShape } from "./components/colliders/shapeCollider.js";
export * from "./components/fit/index.js";
export type { VectorLike } from "./components/vectors.js";
export { configureWorkers, type WorkerOptions } from "./components/workers/pool.js";
export type { WorkerLike } from "./components/workers/thread.js";
export { DrapeError, FABRICS, preloadAsync } from "./kernel/core.js";
export type { DrapeErrorCode, Fabric, FabricName, MeshData } from "./kernel/core.js";
