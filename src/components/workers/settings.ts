// The public face of the pool. It is apart from pool.ts so that a bundler can leave that out until a worker is wanted.
import { checkOptions, numberParameter, type ParameterTable } from "../../kernel/core.js";
import type { Thread, WorkerLike } from "./thread.js";

export interface WorkerOptions {
  size?: number;
  createWorker?: (source: string) => WorkerLike;
}

/** Each worker has a kernel and a memory of its own, so more would cost more than they give. */
export const LARGEST_DEFAULT_SIZE = 8;

export const WORKER_PARAMETERS: ParameterTable<WorkerOptions> = {
  size: numberParameter({
    default: undefined,
    min: 0,
    max: 32,
    whole: true,
    help: `The most workers at a time. Left out, one less than the cores, from 1 to ${LARGEST_DEFAULT_SIZE}. 0 keeps all work in the page.`,
  }),
  createWorker: {
    default: undefined,
    help: "Starts a worker that runs the given script. Left out, a Web Worker is started from a Blob URL.",
    expects: "a function",
    accepts: (value) => typeof value === "function",
  },
};

export const pool = {
  settings: {} as WorkerOptions,
  threads: new Set<Thread>(),
  /** Set once a worker has failed to start. What stopped it, such as a policy, would stop the next. */
  cannotStart: false,
};

/**
 * Replaces the settings of the pool that `worker: true` uses. Running workers stop, and their work carries on in the page.
 * @example
 * configureWorkers({ size: 2 });
 */
export function configureWorkers(options: WorkerOptions = {}): void {
  checkOptions(WORKER_PARAMETERS, options, "configureWorkers");
  pool.settings = { ...options };
  pool.cannotStart = false;
  for (const thread of [...pool.threads]) thread.end();
}
