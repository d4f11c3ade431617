export { drapeAsCode } from "./asCode.js";
export type { SavedDrape } from "./format.js";
export { pinToPlaces } from "./holds.js";
export { parseDrapeAsync, type ParseDrapeOptions } from "./parse.js";
export { serializeDrape } from "./serialize.js";
