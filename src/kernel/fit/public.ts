export { SurfaceDeform } from "../core.js";
export type { SurfaceDeformOptions } from "../core.js";
