// Runs in full the tests that CI runs in short: an hour of dancing, every model, a thousand cycles, an install from git.
import { jestPasses } from "./jest.js";

const patterns = process.argv.length > 2 ? process.argv.slice(2) : ["test/robustness", "test/package"];
process.exitCode = jestPasses(patterns, { DRAPE_LONG: "1" }) ? 0 : 1;
