export { DrapeError, preloadAsync } from "./kernel/core.js";
