// A worker's whole program. scripts/build-worker.js bundles it into a string.
import { serve, type WorkerScope } from "./serve.js";
import { HOSTED, JOBS } from "./tables.js";

serve(globalThis as unknown as WorkerScope, JOBS, HOSTED);
