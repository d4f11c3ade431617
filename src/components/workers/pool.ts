import { Logger } from "@babylonjs/core/Misc/logger.js";
import { checkOptions, numberParameter, type ParameterTable } from "../../kernel/core.js";
import { Thread, type ThreadClient, type WorkerLike } from "./thread.js";

export interface WorkerOptions {
  size?: number;
  createWorker?: (source: string) => WorkerLike;
}

/** Each worker has a kernel and a memory of its own, so more would cost more than they give. */
const LARGEST_DEFAULT_SIZE = 8;

export const WORKER_PARAMETERS: ParameterTable<WorkerOptions> = {
  size: numberParameter({
    default: undefined, min: 0, max: 32, whole: true,
    help: `The most workers at a time. Left out, one less than the cores, from 1 to ${LARGEST_DEFAULT_SIZE}. 0 keeps all work in the page.`,
  }),
  createWorker: {
    default: undefined,
    help: "Starts a worker that runs the given script. Left out, a Web Worker is started from a Blob URL.",
    expects: "a function",
    accepts: (value) => typeof value === "function",
  },
};

/** A client's place in the pool. */
export interface Seat {
  readonly thread: Thread;
  readonly id: number;
}

const threads = new Set<Thread>();
let settings: WorkerOptions = {};
/** Set once a worker has failed to start. What stopped it, such as a policy, would stop the next. */
let cannotStart = false;
let lastId = 0;

/**
 * Replaces the settings of the pool that `worker: true` uses. Running workers stop, and their work carries on in the page.
 * @example
 * configureWorkers({ size: 2 });
 */
export function configureWorkers(options: WorkerOptions = {}): void {
  checkOptions(WORKER_PARAMETERS, options, "configureWorkers");
  settings = { ...options };
  cannotStart = false;
  for (const thread of [...threads]) thread.end();
}

/** How many workers are starting or running. */
export function workerCount(): number {
  return threads.size;
}

/** Seats a client on the least busy worker, or on a new one if all are busy and there is room. */
export function takeSeat(client: ThreadClient): Seat | undefined {
  let thread: Thread | undefined;
  for (const other of threads) if (!thread || other.clients.size < thread.clients.size) thread = other;
  if (thread?.clients.size !== 0 && threads.size < poolSize() && !cannotStart) {
    threads.add((thread = new Thread(settings.createWorker, forget)));
  }
  thread?.clients.set(++lastId, client);
  return thread && { thread, id: lastId };
}

function poolSize(): number {
  const cores = globalThis.navigator?.hardwareConcurrency || 2;
  return settings.size ?? Math.min(Math.max(cores - 1, 1), LARGEST_DEFAULT_SIZE);
}

function forget(thread: Thread, fault?: string): void {
  threads.delete(thread);
  if (fault === undefined || (cannotStart && !thread.hasStarted)) return;
  cannotStart ||= !thread.hasStarted;
  Logger.Warn(`babylon-drape: a worker ${thread.hasStarted ? "was lost" : "could not start"} (${fault}). Its work carries on in the page.`);
}
