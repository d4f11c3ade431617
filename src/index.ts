// babylon-drape: Behaviors for Babylon.js.
export * from "./components/clipping/index.js";
export { ClothBehavior } from "./components/cloth/clothBehavior.js";
export type { ClothBehaviorOptions, ColliderEntry, Pins } from "./components/cloth/clothOptions.js";
export type { Grab, Hold } from "./components/cloth/holds.js";
export { sceneWindOf, setSceneWind } from "./components/cloth/sceneWind.js";
export { ColliderBehavior, type ColliderBehaviorOptions } from "./components/colliders/colliderBehavior.js";
export type { ColliderShape } from "./components/colliders/shapeCollider.js";
export * from "./components/fit/index.js";
export type { VectorLike } from "./components/vectors.js";
export { configureWorkers, type WorkerOptions } from "./components/workers/pool.js";
export type { WorkerLike } from "./components/workers/thread.js";
export { DrapeError, FABRICS, preloadAsync } from "./kernel/core.js";
export type { DrapeErrorCode, Fabric, FabricName, MeshData } from "./kernel/core.js";
export { DrapeBehavior } from "./components/drapeBehavior.js";
export { type AnyDrapeBehavior, type DrapeBehaviors, drapeBehaviorsOf } from "./components/registry.js";
export { configureDrape, type DrapeSettings, drapeSettingsOf } from "./components/sceneSettings.js";
export type { ClothStats, ClothView } from "./components/cloth/clothView.js";
export type { ColliderView } from "./components/colliders/sceneCollider.js";
