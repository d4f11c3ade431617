// All that the components use of the kernel. It is built once, as dist/core.js, and is not a public entry point.
export * from "./errors.js";
export * from "./mesh/geodesic.js";
export * from "./mesh/measure.js";
export * from "./mesh/meshData.js";
export * from "./mesh/topology.js";
export * from "./mesh/weld.js";
export * from "./parameters.js";
export * from "./spatial/meshBVH.js";
export { preloadAsync, wasmBytesInUse } from "./wasm/runtime.js";
