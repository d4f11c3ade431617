export type { PoorFit, WearReport, WornGarmentReport } from "./report.js";
export { wearAsync, type Worn } from "./wearAsync.js";
export type { WearOptions } from "./wearOptions.js";
