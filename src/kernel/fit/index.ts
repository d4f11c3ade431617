export * from "./surfaceBinding.js";
export * from "./surfaceDeform.js";
export * from "./work.js";
